package root

import (
	"context"
	"errors"
	"io/fs"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/backup/snapshot"
	"ctx/engine/internal/config"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/health/usage"
	"ctx/segment/storage/vfs"
)

// SnapshotManager returns what looks after the root's snapshots and backups.
func (rt *Root) SnapshotManager() snapshot.Manager {
	return snapshot.Manager{FS: rt.FS, Root: rt.Path, Store: rt.Store, Extras: rt.addExtras}
}

// addExtras puts in a copy of Core what else a new machine would miss.
func (rt *Root) addExtras(dir string) error {
	_ = usage.CopyTo(rt.Path, usage.Path(dir)) // counts are not worth failing a snapshot for
	if err := vfs.CopyFile(rt.FS, config.Path(rt.Path), config.Path(dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	forgotten, _ := ledger.Load(rt.Path) // a store that is set aside may have lost it, and the next forget gives it one
	if forgotten == nil {
		return nil
	}
	return forgotten.Save(rt.FS, dir)
}

// WithCopies runs change under the lock on the root's copies, which a forget also holds.
func (rt *Root) WithCopies(ctx context.Context, change func() error) error {
	if err := rt.Store.Check(); errors.Is(err, archive.ErrForeign) || errors.Is(err, archive.ErrNoStore) {
		return err
	}
	return rt.SnapshotManager().Locked(ctx, change)
}
