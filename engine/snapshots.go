package engine

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"ctx/engine/config"
	"ctx/engine/snapshot"
	"ctx/segment/vfs"
)

func (e *Engine) keeper() snapshot.Keeper {
	return snapshot.Keeper{FS: e.opts.FS, Root: e.root, Store: e.store, Extras: e.addExtras}
}

// addExtras puts in a copy of Core what else a new machine would miss.
func (e *Engine) addExtras(dir string) error {
	err := vfs.CopyFile(e.opts.FS, config.Path(e.root), config.Path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (e *Engine) snapshotPolicy() snapshot.Policy {
	policy, _ := snapshot.PolicyOf(e.opts.Getenv) // doctor reports a bad value
	return policy
}

// SnapshotInterval is the time between rolling snapshots, or 0 if they are off.
func (e *Engine) SnapshotInterval() time.Duration { return e.snapshotPolicy().Interval }

// Snapshot takes a rolling snapshot and rotates old ones away.
func (e *Engine) Snapshot(ctx context.Context) error {
	return e.snapshotIf(ctx, func() (bool, error) { return true, e.store.Check() })
}

// SnapshotIfDue takes a snapshot if the interval has passed since the last one
// and Core has changed. Otherwise it costs two small reads.
func (e *Engine) SnapshotIfDue(ctx context.Context) error {
	interval := e.SnapshotInterval()
	if interval == 0 {
		return nil
	}
	return e.snapshotIf(ctx, func() (bool, error) { return e.keeper().Due(interval) })
}

func (e *Engine) snapshotIf(ctx context.Context, wanted func() (bool, error)) error {
	if yes, err := wanted(); err != nil || !yes {
		return err
	}
	k := e.keeper()
	return k.Locked(ctx, func() error {
		if yes, err := wanted(); err != nil || !yes { // another process may just have taken it
			return err
		}
		if _, err := k.Take(ctx, snapshot.Rolling); err != nil {
			return err
		}
		return k.Rotate(ctx, e.snapshotPolicy().Keep)
	})
}
