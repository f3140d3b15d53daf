package lifecycle

import (
	"context"
	"errors"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/segment/storage/blob"
)

// Batch is what one step of catching up adds to an index.
type Batch struct {
	Covered *roaring.Bitmap // the records that were taken in; at least one
	Files   []blob.Draft    // in the index's folder; none if those records gave no entry
}

// Build turns some of the pending records of g into files. It should stop after a few seconds'
// work, which is then the most that a crash can lose.
type Build[F File] func(g *archive.Generation, set *Set[F], pending *roaring.Bitmap) (Batch, error)

// CatchUp brings the index up to date with the store, publishing a batch at a time.
// Several processes may do so at once. While a forget is under way it does nothing.
func (x Index[F]) CatchUp(ctx context.Context, store *archive.Store, build Build[F]) error {
	// step runs work on the latest state of both, and reports whether it found anything to do.
	step := func(work func(*archive.Generation, *Set[F]) (bool, error)) (worked bool, err error) {
		err = store.View(func(g *archive.Generation) error {
			worked = false
			if g.Erasing() {
				return nil
			}
			return x.View(g, func(set *Set[F]) (err error) {
				worked, err = work(g, set)
				return err
			})
		})
		if errors.Is(err, archive.ErrConflict) { // someone else has moved on, so look again
			return true, ctx.Err()
		}
		return worked, err
	}
	for {
		added, err := step(func(g *archive.Generation, set *Set[F]) (bool, error) { return set.addBatch(ctx, store, g, build) })
		for merged := added; merged && err == nil; {
			merged, err = step(func(g *archive.Generation, set *Set[F]) (bool, error) { return set.mergeOnce(ctx, store, g) })
		}
		if err != nil || !added {
			return err
		}
	}
}

func (s *Set[F]) addBatch(ctx context.Context, store *archive.Store, g *archive.Generation, build Build[F]) (added bool, err error) {
	pending, _ := s.Pending(g)
	if pending.IsEmpty() {
		return false, nil
	}
	if err := s.index.Shelf.FS.MkdirAll(s.index.Shelf.Dir); err != nil {
		return false, err
	}
	batch, err := build(g, s, pending)
	if err != nil {
		return false, err
	}
	s.Covered.Or(batch.Covered)
	return true, s.commit(ctx, store, g, len(s.names), len(s.names), batch.Files...)
}

// mergeOnce merges one run of files of like size, if there is one, and drops what superseded records gave.
func (s *Set[F]) mergeOnce(ctx context.Context, store *archive.Store, g *archive.Generation) (merged bool, err error) {
	sizes := make([]int64, len(s.Files))
	for i, f := range s.Files {
		sizes[i] = f.Size()
	}
	from, to := s.index.Tiers.Pick(sizes)
	if from == to {
		return false, nil
	}
	draft, err := s.index.Merge(s.Files[from:to], func(doc uint32) bool { return !g.Dead.Contains(doc) })
	if err != nil {
		return false, err
	}
	return true, s.commit(ctx, store, g, from, to, draft)
}

// commit is publish under the lock. It fails with archive.ErrConflict if another
// process has published since s was opened, or a forget or a restore has followed g.
func (s *Set[F]) commit(ctx context.Context, store *archive.Store, g *archive.Generation, from, to int, drafts ...blob.Draft) error {
	on := s.index.Shelf
	defer on.Discard(drafts...)
	return on.Locked(ctx, func() error {
		latest, err := on.Latest()
		if err != nil {
			return err
		}
		if latest != s.number {
			return archive.ErrConflict
		}
		if err := store.Unchanged(&g.Manifest); err != nil {
			return err
		}
		return s.publish(from, to, drafts...)
	})
}
