package engine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"ctx/engine/config"
	"ctx/engine/core"
	"ctx/engine/ledger"
	"ctx/engine/snapshot"
	"ctx/engine/usage"
	"ctx/segment/vfs"
)

func (e *Engine) keeper() snapshot.Keeper {
	return snapshot.Keeper{FS: e.opts.FS, Root: e.root, Store: e.store, Extras: e.addExtras}
}

// addExtras puts in a copy of Core what else a new machine would miss.
func (e *Engine) addExtras(dir string) error {
	_ = usage.CopyTo(e.root, usage.Path(dir)) // counts are not worth failing a snapshot for
	if err := vfs.CopyFile(e.opts.FS, config.Path(e.root), config.Path(dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	forgotten, _ := ledger.Load(e.root) // a store that is set aside may have lost it, and the next forget gives it one
	if forgotten == nil {
		return nil
	}
	return forgotten.Save(e.opts.FS, dir)
}

func (e *Engine) snapshotPolicy() snapshot.Policy {
	policy, _ := snapshot.PolicyOf(e.opts.Getenv) // doctor reports a bad value
	return policy
}

// Snapshot takes a rolling snapshot and rotates old ones away.
func (e *Engine) Snapshot(ctx context.Context) (err error) {
	defer e.exit(&err)
	return e.snapshotIf(ctx, func() (bool, error) { return true, e.store.Check() })
}

// SnapshotIfDue takes a snapshot if the interval has passed since the last one
// and Core has changed. Otherwise it costs two small reads.
func (e *Engine) SnapshotIfDue(ctx context.Context) (err error) {
	defer e.exit(&err)
	interval := e.snapshotPolicy().Interval
	if interval == 0 {
		return nil
	}
	return e.snapshotIf(ctx, func() (bool, error) { return e.keeper().Due(interval) })
}

func (e *Engine) snapshotIf(ctx context.Context, wanted func() (bool, error)) error {
	if yes, err := wanted(); err != nil || !yes {
		return err
	}
	return e.withCopies(ctx, func() error {
		if err := e.settle(ctx); err != nil {
			return err
		}
		if yes, err := wanted(); err != nil || !yes { // another process may just have taken it
			return err
		}
		if _, err := e.keeper().Take(ctx, snapshot.Rolling); err != nil {
			return err
		}
		return e.keeper().Rotate(ctx, e.snapshotPolicy().Keep)
	})
}

// Backup is a snapshot, a backup or a store that a restore replaced.
type Backup struct {
	snapshot.Entry
	Records uint32 `json:"records"`
	Bytes   int64  `json:"bytes"` // some of which other snapshots share
	Problem string `json:"problem,omitempty"`
}

func backupOf(entry snapshot.Entry, c *core.Copy) Backup {
	return Backup{Entry: entry, Records: c.Records(), Bytes: c.Size()}
}

// Backups lists the root's copies of Core, newest first. It works when Core is damaged or lost.
func (e *Engine) Backups(ctx context.Context) (all []Backup, err error) {
	defer e.exit(&all, &err)
	if err := e.store.Check(); errors.Is(err, ErrForeign) || errors.Is(err, ErrNoStore) {
		return nil, err
	}
	entries, err := e.keeper().List()
	all = []Backup{}
	for _, entry := range entries {
		c, damage := e.keeper().Open(entry)
		if damage == nil {
			damage = c.Verify(ctx, core.Shallow)
		}
		if !vfs.Exists(entry.Path) { // rotated away since it was listed
			continue
		}
		b := backupOf(entry, c)
		b.Problem = problemOf(damage)
		all = append(all, b)
	}
	return all, err
}

// Backup makes a verified backup and returns its path: in the root if out is
// empty, inside out if that is a folder, and otherwise at out. It is never rotated away.
func (e *Engine) Backup(ctx context.Context, out string) (path string, err error) {
	defer e.exit(&path, &err)
	if err := e.store.Check(); err != nil {
		return "", err
	}
	if out != "" {
		return e.backUpTo(ctx, e.abs(out))
	}
	err = e.withCopies(ctx, func() error {
		if err := e.settle(ctx); err != nil {
			return err
		}
		path, err = e.keeper().Take(ctx, snapshot.Backup)
		return err
	})
	return path, err
}

// backUpTo needs only to read the root, whose disk may be full or read-only.
func (e *Engine) backUpTo(ctx context.Context, out string) (string, error) {
	path, err := e.backupPath(out)
	if err != nil {
		return "", err
	}
	locked := false
	err = e.withCopies(ctx, func() error {
		locked = true
		_ = e.settle(ctx) // if a forget cannot be finished here, it is finished in the backup
		return e.keeper().Export(ctx, path)
	})
	outside := e.keeper().Inside(path) == path
	if !locked && outside && !errors.Is(err, ErrBusy) {
		err = e.keeper().Export(ctx, path)
	}
	return path, err
}

func (e *Engine) backupPath(out string) (string, error) {
	info, err := os.Stat(out)
	switch top, _, _ := strings.Cut(e.keeper().Inside(filepath.Join(out, "backup")), string(filepath.Separator)); {
	case top == "search":
		return "", errorOf(ErrInvalid, "%s is inside the store itself; name another place, or none", out)
	case errors.Is(err, fs.ErrNotExist):
		return out, e.opts.FS.MkdirAll(filepath.Dir(out))
	case err != nil:
		return "", err
	}
	if _, err := core.OpenCopy(e.opts.FS, out); !info.IsDir() || !errors.Is(err, core.ErrNoCopy) {
		return "", errorOf(fs.ErrExist, "%s already exists, and a backup replaces nothing; name a new path, or a folder to put it in", out)
	}
	return snapshot.NewPath(out, snapshot.Backup), nil
}
