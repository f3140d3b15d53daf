// Package erase applies the ledger to everything in a data root: Core, what is derived, and the copies.
package erase

import (
	"context"
	"errors"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/redact"
	"ctx/engine/internal/daemon"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/ingest/unread"
	"ctx/engine/internal/root"
)

// Eraser erases in one data root.
type Eraser struct {
	*root.Root
	Products *derived.Products
}

// Erase adds to the ledger and applies all of it. The caller holds the lock on the copies.
func (er *Eraser) Erase(ctx context.Context, more *ledger.Ledger) error {
	defer daemon.PauseBuilds(er.Path)()
	all, err := er.Store.BeginForget(ctx, more)
	if err != nil {
		return err
	}
	x := redact.New(all)
	err = er.Store.Erase(ctx, x, func(store string, changed *roaring.Bitmap) error {
		for _, p := range er.Products.All() {
			if err := p.Purge(ctx, store, changed); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = er.SnapshotManager().Erase(ctx, x)
	}
	if err == nil {
		err = unread.Save(er.FS, er.Path, nil) // its paths may name what was erased
	}
	if err == nil {
		err = errors.Join(er.removeRereading(), er.removeSyncScratch())
	}
	if err == nil {
		err = er.removeOldFiles(ctx)
	}
	if err != nil {
		return err
	}
	return er.Store.FinishForget(ctx, all)
}

// Finish finishes a forget that was interrupted. The caller holds the lock on the copies.
func (er *Eraser) Finish(ctx context.Context) error {
	if pending, err := er.Store.ForgetPending(); err != nil || !pending {
		return err
	}
	return er.Erase(ctx, ledger.New())
}

// Resume is like Finish, but takes the lock itself. If another process holds the lock, Resume
// does not wait: that process finishes the forget.
func (er *Eraser) Resume(ctx context.Context) error {
	er.retryOldFiles(ctx)
	if pending, err := er.Store.ForgetPending(); err != nil || !pending || er.SnapshotManager().Busy() {
		return err
	}
	return er.WithCopies(ctx, func() error { return er.Finish(ctx) })
}
