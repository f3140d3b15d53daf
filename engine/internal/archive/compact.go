package archive

import (
	"context"
	"errors"
	"slices"

	"ctx/engine/internal/archive/pack"
	"ctx/segment"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

var (
	// A pack of 4 MB is never merged again, so a snapshot has only the newest few packs to copy.
	packTiers = shelf.Tiers{Fanout: 6, Floor: 32 << 10, Sealed: 4 << 20}
	// Each segment costs every search a little, so small ones, which merge in
	// milliseconds, are merged eagerly.
	smallSegmentTiers = shelf.Tiers{Fanout: 4, Floor: 64 << 10, Sealed: 2 << 20}
	segmentTiers      = shelf.Tiers{Fanout: 8, Floor: 64 << 10, Sealed: 512 << 20}
)

// Effort bounds a compaction.
type Effort bool

// The efforts.
const (
	Quick    Effort = false // only merges that take milliseconds
	Thorough Effort = true
)

// Compact merges neighbouring packs and segments until no merge is due. No
// record changes its bytes or its number.
func (s *Store) Compact(ctx context.Context, effort Effort) error {
	merged := false
	for {
		var due bool
		err := s.View(func(g *Generation) (err error) {
			due, err = s.compactOnce(ctx, g, effort)
			return err
		})
		if err != nil && !errors.Is(err, ErrConflict) {
			return err
		}
		if !due {
			break
		}
		merged = true
	}
	if merged { // a merge still has its inputs open when it publishes
		_, _ = s.shelf.Tidy(ctx, shelf.AbandonedAfter) // the next publication tries again
	}
	return nil
}

// pick returns the range of parts to merge next, which is empty if no merge is due.
func pick(tiers shelf.Tiers, parts []pack.Part) (from, to int) {
	sizes := make([]int64, len(parts))
	for i, p := range parts {
		sizes[i] = p.Size
	}
	return tiers.Pick(sizes)
}

// compactOnce publishes at most one merge of packs and one of segments.
func (s *Store) compactOnce(ctx context.Context, g *Generation, effort Effort) (due bool, err error) {
	if g.Erasing() {
		return false, nil
	}
	packFrom, packTo := pick(packTiers, g.Packs)
	from, to := pick(smallSegmentTiers, g.Segments)
	if from == to && effort == Thorough {
		from, to = pick(segmentTiers, g.Segments)
	}
	var drafts []blob.Draft
	defer func() { s.shelf.Discard(drafts...) }()
	var packed, index blob.Draft
	if packFrom < packTo {
		if packed, err = g.packs.Merge(s.shelf.FS, packFrom, packTo); err != nil {
			return false, err
		}
		drafts = append(drafts, packed)
	}
	if from < to {
		if index, err = segment.Merge(s.shelf.FS, s.shelf.Dir, g.segments[from:to]); err != nil {
			return false, err
		}
		drafts = append(drafts, index)
	}
	if len(drafts) == 0 {
		return false, nil
	}
	return true, s.update(ctx, &g.Manifest, drafts, func(_ *Generation, next *Manifest) error {
		return errors.Join(
			replace(&next.Packs, g.Packs[packFrom:packTo], packed),
			replace(&next.Segments, g.Segments[from:to], index),
		)
	})
}

// replace puts a draft in the place of a run of parts, if they are still there.
func replace(parts *[]pack.Part, run []pack.Part, draft blob.Draft) error {
	if len(run) == 0 {
		return nil
	}
	for at := 0; at+len(run) <= len(*parts); at++ {
		if slices.Equal((*parts)[at:at+len(run)], run) {
			*parts = slices.Replace(*parts, at, at+len(run), pack.PartOf(draft, pack.CountRecords(run)))
			return nil
		}
	}
	return ErrConflict
}
