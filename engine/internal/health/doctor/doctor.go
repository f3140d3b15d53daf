// Package doctor checks a data root and its surroundings. No check changes
// anything, and each that does not pass says what to do.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/backup/snapshot"
	"ctx/engine/internal/daemon"
	"ctx/engine/provider"
	"ctx/engine/remedy"
	"ctx/segment/storage/blob"
)

// Status is how a check ended.
type Status string

// The values of Status.
const (
	OK     Status = "ok"
	Advice Status = "advice" // nothing is damaged or lost
	Failed Status = "failed"
)

// Check is one finding.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Steps is what to do about it, in order. A check that passed has none.
	Steps []remedy.Remedy `json:"-"`
}

// Pass returns a check that found nothing wrong.
func Pass(name, detail string) Check { return Check{name, OK, detail, nil} }

// Advise returns a check that found a risk.
func Advise(name, detail string, steps ...remedy.Remedy) Check {
	return Check{name, Advice, detail, steps}
}

// Fail returns a check that found damage or loss.
func Fail(name, detail string, steps ...remedy.Remedy) Check {
	return Check{name, Failed, detail, steps}
}

// Damage returns the failed check for an error from Core.
func Damage(name string, err error) Check {
	action := remedy.CheckDisk
	switch {
	case errors.Is(err, archive.ErrIndex):
		action = remedy.Rebuild
	case errors.Is(err, archive.ErrNewer):
		action = remedy.Upgrade
	case errors.Is(err, blob.ErrCorrupt):
		action = remedy.Repair
	}
	return Fail(name, err.Error(), action.Remedy())
}

// Exam is one examination of a root.
type Exam struct {
	snapshot.Manager
	Env   provider.Env
	Depth pack.Depth
}

// Core checks the manifest, the packs and the ledger. A deep exam checks the keyword index too.
func (x Exam) Core(ctx context.Context) Check {
	const name = "store"
	m, err := x.Store.Manifest()
	switch {
	case errors.Is(err, archive.ErrNoStore):
		return Fail(name, err.Error(), remedy.SetUp.Remedy())
	case errors.Is(err, archive.ErrLost):
		if _, alive := daemon.Probe(x.Root); alive { // a repair or a restore refuses while it runs
			return Fail(name, err.Error(), remedy.StopDaemon.Remedy(), x.afterLoss(ctx))
		}
		return Fail(name, err.Error(), x.afterLoss(ctx))
	case err != nil:
		return Damage(name, err)
	}
	if damage := x.Store.Verify(ctx, x.Depth); len(damage) > 0 { // packs come first, and their repair covers the index
		check := Damage(name, damage[0])
		if len(damage) > 1 {
			check.Detail += fmt.Sprintf(" (and %d more)", len(damage)-1)
		}
		return check
	}
	l, err := x.Store.Ledger(&m)
	switch {
	case err != nil:
		return Damage(name, err)
	case l.Len() != m.Forgets.Erased:
		return Advise(name, "a forget has not finished, so its bytes may still be on disk", remedy.FinishForget.Remedy())
	case x.Depth == pack.Deep:
		return Pass(name, humanize.Comma(int64(m.Records()))+" records, every checksum verified")
	}
	return Pass(name, humanize.Comma(int64(m.Records()))+" records")
}

// afterLoss returns what to do when the store's manifest is gone.
func (x Exam) afterLoss(ctx context.Context) remedy.Remedy {
	if x.Store.HasFiles() {
		return remedy.RepairLost.Remedy()
	}
	entries, _ := x.List() // then there is none to offer
	for _, e := range entries {
		if c, err := x.Open(e); err == nil && c.Records() > 0 && c.Verify(ctx, pack.Shallow) == nil {
			return remedy.Restore.On(e.Name)
		}
	}
	return remedy.RestoreOutside.Remedy()
}

// Snapshots checks that the snapshots are whole, and that one is recent.
func (x Exam) Snapshots(ctx context.Context) Check {
	const name = "backup"
	const oldest = 24 * time.Hour
	entries, err := snapshot.ListIn(x.Dir())
	if err != nil {
		return Damage(name, err)
	}
	var whole []fs.FileInfo // snapshots share files, and each needs checking only once
	for _, e := range entries {
		c, err := x.Open(e)
		if err == nil {
			c.Packs = slices.DeleteFunc(c.Packs, func(p pack.Part) bool { return seen(&whole, filepath.Join(e.Path, p.Name)) })
			err = c.Verify(ctx, x.Depth)
		}
		if _, gone := os.Lstat(e.Path); err != nil && gone == nil { // unless it was rotated away just now
			return Fail(name, err.Error(), remedy.ReplaceBackup.On(e.Path))
		}
	}
	m, err := x.Store.Manifest()
	if err != nil {
		return Pass(name, fmt.Sprintf("%d to restore from", len(entries)))
	}
	latest, current, ok := x.Latest(m)
	switch {
	case current && !ok:
		return Pass(name, "there is nothing to back up yet")
	case current:
		return Pass(name, "nothing is new since the snapshot of "+humanize.Time(latest.Taken))
	case !ok:
		return Advise(name, "no snapshot holds this history", remedy.BackUp.Remedy())
	case time.Since(latest.Taken).Abs() > oldest:
		return Advise(name, "there is new history, and no backup newer than 24 hours: the last was "+humanize.Time(latest.Taken), remedy.BackUp.Remedy())
	default:
		return Pass(name, "the last snapshot was "+humanize.Time(latest.Taken))
	}
}

// seen reports whether the file at path is among files, and adds it.
func seen(files *[]fs.FileInfo, path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	if slices.ContainsFunc(*files, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return true
	}
	*files = append(*files, info)
	return false
}

// Files verifies, in a deep exam, every immutable file under dir.
func (x Exam) Files(ctx context.Context, dir string) error {
	if x.Depth != pack.Deep {
		return nil
	}
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if ctx.Err() != nil || entry == nil || !blob.IsName(entry.Name()) {
			return ctx.Err()
		}
		if err := blob.Check(path, blob.Format{}); !errors.Is(err, fs.ErrNotExist) { // a merge may remove one
			return err
		}
		return nil
	})
}
