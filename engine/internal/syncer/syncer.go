// Package syncer keeps one history on all of a person's machines, through remotes
// that are dumb storage and may be hostile. docs/sync.md has the format.
//
// Each data root writes bundles to a remote, and merges those of the others. For
// each bundle it remembers which of its own records that bundle holds. All else
// follows from that:
//
//   - What is to be sent is every record that no bundle on the remote holds. So a record
//     is not sent back to where it came from, and does pass from one remote to another.
//   - When a bundle is lost or damaged, its records are held by none, and are sent again.
//   - A root that was restored reads every bundle again, and sends what it then has left.
//
// A merge only adds. The one thing from a remote that erases is a ledger entry, in a
// bundle that the key authenticates. A bundle is deleted only when another that names
// it has been read back.
package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"ctx/engine/internal/fault"
	"ctx/engine/internal/forget/erase"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/root"
	"ctx/engine/internal/syncer/remote"
	"ctx/engine/remedy"
	"ctx/segment/storage/shelf"
)

// Syncer syncs one data root.
type Syncer struct {
	*root.Root
	Eraser   *erase.Eraser
	Importer *ingest.Importer
}

// Request says how to sync. The zero value sends and fetches what is new.
type Request struct {
	// Verify reads every bundle again, to find damage that no listing shows.
	Verify bool
	// WriteOff gives up the missing and damaged bundles that this machine cannot mend, and deletes the damaged ones.
	// It also stops naming the machines that have gone quiet, until they write again.
	WriteOff bool

	onlyFetch bool
	// unattended is the daemon's. It asks nothing, and gives other machines and
	// slow folders some time before it does work that may turn out needless.
	unattended bool
}

// patience is the time that an unattended sync gives.
const patience = 10 * time.Minute

// Report says what a sync did.
type Report struct {
	Remotes []Exchange `json:"remotes"`
}

// Exchange is what a sync did with one remote.
type Exchange struct {
	Remote  string  `json:"remote"`
	Sent    Traffic `json:"sent"`
	Fetched Traffic `json:"fetched"`
	Added   int     `json:"events_added"`
	Revised int     `json:"events_revised"`
	// Forgets counts the ledger entries that came from other machines, and were applied here.
	Forgets   int       `json:"forgets_adopted"`
	Mended    int       `json:"bundles_mended"`
	Rewritten int       `json:"bundles_rewritten"` // without what was forgotten
	Problems  []Problem `json:"problems"`
}

// Traffic counts bundles.
type Traffic struct {
	Bundles int   `json:"bundles"`
	Bytes   int64 `json:"bytes"`
}

func (t *Traffic) add(sealed []byte) {
	t.Bundles++
	t.Bytes += int64(len(sealed))
}

// Err returns the first problem with any remote, or nil.
func (r Report) Err() error {
	for _, x := range r.Remotes {
		if len(x.Problems) > 0 {
			return fmt.Errorf("%s: %s", x.Remote, x.Problems[0].Detail)
		}
	}
	return nil
}

var errNotSetUp = remedy.SetUpSync.For(fault.New(fault.ErrNotFound, "sync is not set up"))

// Sync fetches what is new on each remote, and sends what each lacks. Trouble
// with a remote is no error: it is in the report, and the others go on.
func (sy *Syncer) Sync(ctx context.Context, req Request) (Report, error) {
	open := connections{}
	defer open.close()
	return sy.sync(ctx, req, open)
}

// Fetch is the first half of Sync.
func (sy *Syncer) Fetch(ctx context.Context) (Report, error) {
	return sy.Sync(ctx, Request{onlyFetch: true})
}

// Background returns the daemon's task, and a way to tell whether it has anything to do. It keeps its connections between runs.
func (sy *Syncer) Background() (enabled func() bool, run func(context.Context) error) {
	open := connections{}
	enabled = func() bool { return len(open) > 0 || sy.IsSetUp() }
	return enabled, func(ctx context.Context) error {
		if !sy.IsSetUp() {
			open.close()
			return nil
		}
		if shelf.IsLocked(sy.path(lockFile)) {
			return nil
		}
		report, err := sy.sync(ctx, Request{unattended: true}, open)
		if ctx.Err() != nil {
			open.close()
		}
		return cmp.Or(err, report.Err())
	}
}

func (sy *Syncer) sync(ctx context.Context, req Request, open connections) (report Report, err error) {
	if err := cmp.Or(ctx.Err(), sy.Store.Check()); err != nil {
		return report, err
	}
	if !sy.IsSetUp() {
		return report, errNotSetUp
	}
	err = sy.locked(ctx, func() error {
		links, err := sy.links(req, open)
		if err != nil || len(links) == 0 {
			return err
		}
		for address := range open {
			if !slices.ContainsFunc(links, func(l *link) bool { return l.address == address }) { // it was removed
				open.drop(address)
			}
		}
		if err := sy.Store.NameMachine(ctx, links[0].name); err != nil {
			return err
		}
		// All fetching comes first, so that one run relays between remotes and sends nothing forgotten.
		for _, l := range links {
			l.attempt(ctx, l.fetch)
		}
		for _, l := range links {
			if !req.onlyFetch {
				l.attempt(ctx, l.tend)
			}
			err = cmp.Or(err, l.finish())
			report.Remotes = append(report.Remotes, l.report)
		}
		return cmp.Or(ctx.Err(), err)
	})
	return report, err
}

// locked runs work as the root's only sync, however long it must wait for that.
// The scratch folder has decrypted history, so it lasts no longer than the lock.
func (sy *Syncer) locked(ctx context.Context, work func() error) error {
	for began := false; ; {
		err := shelf.Locked(ctx, sy.path(lockFile), func() error {
			began = true
			if err := os.RemoveAll(sy.path(scratchFolder)); err != nil {
				return err
			}
			defer os.RemoveAll(sy.path(scratchFolder))
			return work()
		})
		if began || !errors.Is(err, shelf.ErrBusy) {
			return err
		}
	}
}

// ready makes the store fit to send from and merge into: its index is current, it
// follows the exclusions in the settings, and no forget is half done.
func (sy *Syncer) ready(ctx context.Context) error {
	if pending, err := sy.Store.ForgetPending(); err != nil {
		return err
	} else if pending {
		if err := sy.WithCopies(ctx, func() error { return sy.Eraser.Finish(ctx) }); err != nil {
			return err
		}
	}
	return sy.Importer.Prepare(ctx)
}

func (sy *Syncer) surroundings(unattended bool) remote.Surroundings {
	return remote.Surroundings{Getenv: sy.Env.Getenv, Home: sy.Env.Home, Unattended: unattended}
}

// connections are the remotes that are open.
type connections map[remote.Address]remote.Remote

func (c connections) drop(address remote.Address) {
	if r := c[address]; r != nil {
		r.Close()
		delete(c, address)
	}
}

func (c connections) close() {
	for address := range c {
		c.drop(address)
	}
}
