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

// addExtras adds to a copy of Core the other files that a new machine would need: the usage
// counts, the settings and the ledger.
func (rt *Root) addExtras(dir string) error {
	_ = usage.CopyTo(rt.Path, usage.Path(dir)) // counts are not worth failing a snapshot for
	if err := vfs.CopyFile(rt.FS, config.Path(rt.Path), config.Path(dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	forgotten, _ := ledger.Load(rt.Path) // a damaged root may have lost it; the next forget gives the copy one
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
