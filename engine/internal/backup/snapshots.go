// Package backup makes copies of a data root's history, and brings history back from them.
package backup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/backup/snapshot"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/forget"
	"ctx/engine/internal/forget/erase"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/root"
	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

// Copies makes, lists, restores and merges the copies of one data root's history.
type Copies struct {
	*root.Root
	Products  *derived.Products
	Eraser    *erase.Eraser
	Importer  *ingest.Importer
	Forgetter *forget.Forgetter
}

// SnapshotPolicy returns how often snapshots are taken, and how many stay.
func (bk *Copies) SnapshotPolicy() snapshot.Policy {
	policy, _ := snapshot.PolicyOf(bk.Env.Getenv) // doctor reports a bad value
	return policy
}

// Snapshot takes a rolling snapshot and rotates old ones away.
func (bk *Copies) Snapshot(ctx context.Context) (err error) {
	return bk.snapshotIf(ctx, func() (bool, error) { return true, bk.Store.Check() })
}

// SnapshotIfDue takes a snapshot if the interval has passed since the last one
// and Core has changed. Otherwise it costs two small reads.
func (bk *Copies) SnapshotIfDue(ctx context.Context) (err error) {
	interval := bk.SnapshotPolicy().Interval
	if interval == 0 {
		return nil
	}
	return bk.snapshotIf(ctx, func() (bool, error) { return bk.SnapshotManager().Due(interval) })
}

func (bk *Copies) snapshotIf(ctx context.Context, wanted func() (bool, error)) error {
	if yes, err := wanted(); err != nil || !yes {
		return err
	}
	return bk.WithCopies(ctx, func() error {
		if err := bk.Eraser.Finish(ctx); err != nil {
			return err
		}
		if yes, err := wanted(); err != nil || !yes { // another process may just have taken it
			return err
		}
		if _, err := bk.SnapshotManager().Take(ctx, snapshot.Rolling); err != nil {
			return err
		}
		return bk.SnapshotManager().Rotate(ctx, bk.SnapshotPolicy().Keep)
	})
}

// Backup is a snapshot, a backup or a store that a restore replaced.
type Backup struct {
	snapshot.Entry
	Records uint32 `json:"records"`
	Bytes   int64  `json:"bytes"` // some of which other snapshots share
	Problem string `json:"problem,omitempty"`
}

func backupOf(entry snapshot.Entry, c *archive.Copy) Backup {
	return Backup{Entry: entry, Records: c.Records(), Bytes: c.Size()}
}

// Backups lists the root's copies of Core, newest first. It works when Core is damaged or lost.
func (bk *Copies) Backups(ctx context.Context) (all []Backup, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := bk.Store.Check(); errors.Is(err, archive.ErrForeign) || errors.Is(err, archive.ErrNoStore) {
		return nil, err
	}
	entries, err := bk.SnapshotManager().List()
	all = []Backup{}
	for _, entry := range entries {
		c, damage := bk.SnapshotManager().Open(entry)
		if damage == nil {
			damage = c.Verify(ctx, pack.Shallow)
		}
		if !vfs.Exists(entry.Path) { // rotated away since it was listed
			continue
		}
		b := backupOf(entry, c)
		b.Problem = fault.Text(damage)
		all = append(all, b)
	}
	return all, err
}

// Backup makes a verified backup and returns its path: in the root if out is
// empty, inside out if that is a folder, and otherwise at out. It is never rotated away.
func (bk *Copies) Backup(ctx context.Context, out string) (path string, err error) {
	if err := bk.Store.Check(); err != nil {
		return "", err
	}
	if out != "" {
		return bk.backUpTo(ctx, bk.Abs(out))
	}
	err = bk.WithCopies(ctx, func() error {
		if err := bk.Eraser.Finish(ctx); err != nil {
			return err
		}
		path, err = bk.SnapshotManager().Take(ctx, snapshot.Backup)
		return err
	})
	return path, err
}

// backUpTo writes a backup to a path that the user chose. It works even if the root's disk is full or read-only.
func (bk *Copies) backUpTo(ctx context.Context, out string) (string, error) {
	path, err := bk.backupPath(out)
	if err != nil {
		return "", err
	}
	locked := false
	err = bk.WithCopies(ctx, func() error {
		locked = true
		_ = bk.Eraser.Finish(ctx) // if a forget cannot be finished here, it is finished in the backup
		return bk.SnapshotManager().Export(ctx, path)
	})
	outside := bk.SnapshotManager().Inside(path) == path
	if !locked && outside && !errors.Is(err, shelf.ErrBusy) {
		err = bk.SnapshotManager().Export(ctx, path)
	}
	return path, err
}

// backupPath returns where the backup goes: at out, or under a new name inside it if out is a folder.
func (bk *Copies) backupPath(out string) (string, error) {
	info, err := os.Stat(out)
	inRoot := bk.SnapshotManager().Inside(filepath.Join(out, "backup"))
	top, _, _ := strings.Cut(inRoot, string(filepath.Separator))
	switch {
	case top == rootfiles.Search:
		return "", fault.New(fault.ErrInvalid, "%s is inside the store itself; name another place, or none", out)
	case errors.Is(err, fs.ErrNotExist):
		return out, bk.FS.MkdirAll(filepath.Dir(out))
	case err != nil:
		return "", err
	}
	if _, err := archive.OpenCopy(bk.FS, out); !info.IsDir() || !errors.Is(err, archive.ErrNoCopy) {
		return "", fault.New(fs.ErrExist, "%s already exists, and a backup replaces nothing; name a new path, or a folder to put it in", out)
	}
	return snapshot.NewPath(out, snapshot.Backup), nil
}
