package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/project"
	"ctx/engine/internal/syncer/bundle"
	"ctx/engine/internal/syncer/remote"
	"ctx/engine/record"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

// link is one sync, or one look, between a root and one remote.
type link struct {
	*Syncer
	Request
	address remote.Address
	name    string // that the user gave this machine
	key     *bundle.Key
	state   *state
	open    connections

	remote     remote.Remote
	listed     map[string]stamp // the bundles there, kept in step with what the link does
	unfinished []remote.Object
	met        map[record.ID]project.Machine // from bundles that were read and not merged
	isMarked   bool
	isShared   bool // it also has the mark of another key
	wrote      bool
	isReady    bool // see prepareStore

	report Exchange
	err    error // that ended the work
}

// errUnreachable marks a failure to list the remote.
var errUnreachable = errors.New("unreachable")

// attempt runs a step, unless an earlier one has failed.
func (l *link) attempt(ctx context.Context, step func(context.Context) error) {
	if l.err != nil {
		return
	}
	l.err = step(ctx)
	if l.err != nil {
		l.open.drop(l.address)
	}
}

// tend is the second half of a sync, in which the remote changes.
func (l *link) tend(ctx context.Context) error {
	for _, step := range []func(context.Context) error{l.restoreMark, l.prepareWriteOff, l.push, l.scrub, l.fold, l.sweep, l.noteStamps} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	// An idle daemon is not to write the state on every round.
	if !l.unattended || time.Since(l.state.Synced).Abs() > patience || l.report.Sent.Bundles+l.report.Fetched.Bundles > 0 {
		l.state.Synced = time.Now()
	}
	l.state.Failure = ""
	return nil
}

// finish completes the report, and saves the state.
func (l *link) finish() error {
	if l.err != nil && !errors.Is(l.err, context.Canceled) {
		l.state.Failure = l.err.Error()
	}
	l.report.Problems = l.problems(true)
	return l.save()
}

func (l *link) save() error { return l.state.save(l.FS, l.statePath(l.address.URL)) }

// connect lists the remote. That is the only request of a sync that has nothing to do.
func (l *link) connect(ctx context.Context) (err error) {
	l.remote = l.open[l.address]
	if l.remote == nil {
		if l.remote, err = remote.Open(ctx, l.address, l.surroundings(l.unattended)); err != nil {
			return fault.New(errUnreachable, "it cannot be reached: %v", err)
		}
		l.open[l.address] = l.remote
	}
	if err := l.list(ctx); err != nil {
		return cmp.Or(ctx.Err(), fault.New(errUnreachable, "it cannot be reached: %v", err))
	}
	isOurs := func(name string) bool { return l.state.Bundles[name] != nil }
	if !l.isMarked && !slices.ContainsFunc(slices.Collect(maps.Keys(l.listed)), isOurs) {
		return fault.New(errUnreachable, "it holds nothing of this key's: its disk is not mounted, or it was emptied and must be set up again")
	}
	return nil
}

func (l *link) list(ctx context.Context) error {
	objects, err := l.remote.List(ctx)
	l.listed, l.unfinished = map[string]stamp{}, nil
	for _, o := range objects {
		switch name, isDraft := strings.CutSuffix(o.Name, remote.Unfinished); {
		case o.Name == l.key.Mark():
			l.isMarked = true
		case bundle.IsMark(o.Name):
			l.isShared = true
		case !bundle.IsName(name):
		case isDraft:
			l.unfinished = append(l.unfinished, o)
		default:
			l.listed[name] = stamp{o.Size, o.Modified.UnixNano()}
		}
	}
	return err
}

func (l *link) restoreMark(ctx context.Context) error {
	if l.isMarked {
		return nil
	}
	return putMark(ctx, l.remote, l.key)
}

// noteStamps lists the remote again after a write, so that any later change to the new bundles shows.
func (l *link) noteStamps(ctx context.Context) error {
	if !l.wrote {
		return nil
	}
	objects, err := l.remote.List(ctx)
	for _, o := range objects {
		if b := l.state.Bundles[o.Name]; b != nil && b.Modified == 0 {
			b.Modified = o.Modified.UnixNano()
		}
	}
	return err
}

// prepareStore comes before the link's first use of the store. A sync that has nothing to do never opens it.
func (l *link) prepareStore(ctx context.Context) error {
	if l.isReady {
		return nil
	}
	if err := l.ready(ctx); err != nil {
		return err
	}
	forgotten, err := ledger.Load(l.Path)
	if err != nil {
		return err
	}
	l.isReady, l.state.Ledger = true, sumOf(forgotten)
	return l.followStore(ctx)
}

func (l *link) followStore(ctx context.Context) error {
	return l.View(ctx, func(g *archive.Generation) error {
		l.state.follow(g)
		return nil
	})
}

// isSent reports that the store is as it was when the remote last held all of it.
func (l *link) isSent() (bool, error) {
	m, err := l.Store.Manifest()
	return m.Store == l.state.Store && m.Number == l.state.Sent && m.Records() == l.state.Records, err
}

// inOrder returns some names by rank, in which order a bundle follows all that its writer had read.
func (l *link) inOrder(names []string) []string {
	ranks := map[string]uint64{}
	for _, name := range names {
		ranks[name] = l.key.Rank(name)
	}
	return slices.SortedFunc(slices.Values(names), func(a, b string) int { return cmp.Or(cmp.Compare(ranks[a], ranks[b]), strings.Compare(a, b)) })
}

// isSound reports a bundle that is there, and not known to be damaged.
func (l *link) isSound(name string) bool {
	_, isListed := l.listed[name]
	return isListed && l.state.Damaged[name] == nil
}

// sound returns the known bundles that are sound and pass a test, in order.
func (l *link) sound(wanted func(*known) bool) (names []string) {
	for name, b := range l.state.Bundles {
		if wanted(b) && l.isSound(name) {
			names = append(names, name)
		}
	}
	return l.inOrder(names)
}

// opened is a bundle that has been read and checked.
type opened struct {
	bundle.Header
	sum    string
	packed []byte
}

// read returns nil for a bundle that is gone or damaged, and notes which.
func (l *link) read(ctx context.Context, name string) (*opened, error) {
	b := new(opened)
	sealed, err := l.remote.Get(ctx, name)
	if err == nil {
		l.report.Fetched.add(sealed)
		b.sum = bundle.Sum(sealed)
		b.Header, b.packed, err = l.key.Open(name, sealed)
	}
	switch {
	case err == nil:
		delete(l.state.Damaged, name)
		return b, nil
	case errors.Is(err, fs.ErrNotExist): // another machine has just replaced it
		delete(l.listed, name)
		return nil, nil
	case errors.Is(err, bundle.ErrDamaged), errors.Is(err, remote.ErrTooLarge), errors.Is(err, fs.ErrPermission):
		before := l.state.Damaged[name]
		l.state.Damaged[name] = &damaged{stamp: l.listed[name], Cause: err.Error(), Asked: before != nil && before.Asked}
		l.state.Damaged[name].Denied = errors.Is(err, fs.ErrPermission)
		return nil, nil
	}
	return nil, fmt.Errorf("reading %s: %w", name, err)
}

// scratch returns the folder for decrypted packs.
func (l *link) scratch() (shelf.Shelf, error) {
	s := shelf.Shelf{FS: unsynced{}, Dir: l.path(scratchFolder)}
	return s, s.FS.MkdirAll(s.Dir)
}

// unpack writes a bundle's pack to the scratch folder. It is named after the bundle: a pack's own name proves nothing.
func (l *link) unpack(b *opened) (archive.Parcel, error) {
	scratch, err := l.scratch()
	p := archive.Parcel{Dir: scratch.Dir, Part: pack.Part{Name: b.Name, Records: b.Records, Size: int64(len(b.packed))}}
	if err == nil {
		err = os.WriteFile(p.Path(), b.packed, 0o600)
	}
	b.packed = nil
	return p, err
}

// unsynced is the filesystem for files that need not outlive a crash.
type unsynced struct{ vfs.OS }

func (u unsynced) Create(path string) (vfs.File, error) {
	f, err := u.OS.Create(path)
	return unsyncedFile{f}, err
}

type unsyncedFile struct{ vfs.File }

func (unsyncedFile) Sync() error { return nil }
