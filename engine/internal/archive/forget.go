package archive

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/redact"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/forget/ledger"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

// Forgetting has three steps, each safe to repeat:
//
//  1. BeginForget makes the entries durable in the ledger. From then on writers keep
//     out what they name, and merges and derived products wait.
//  2. Erase rewrites the packs and segments that hold any of it. Records keep
//     their numbers. The caller then does the same for each Copy.
//  3. FinishForget records that it is done.
//
// A process that finds ForgetPending goes on from step 2. Each step raises Forgets.Version, and a file
// that was built under an earlier Version cannot be published, since it may hold what was forgotten.

// Forgets says how far a store has followed its ledger.
type Forgets struct {
	Entered int    `json:"entered"` // the least number of entries that the ledger must have
	Erased  int    `json:"settled"` // how many are erased everywhere
	Version uint64 `json:"version"`
}

// Erasing reports a forget that has begun and not ended.
func (m *Manifest) Erasing() bool { return m.Forgets.Entered != m.Forgets.Erased }

// Ledger returns the root's ledger, which must have all the entries that m knows of.
func (s *Store) Ledger(m *Manifest) (*ledger.Ledger, error) {
	l, err := ledger.Load(s.root)
	if err == nil && l.Len() < m.Forgets.Entered {
		return nil, &blob.CorruptError{Path: ledger.Path(s.root), Reason: "it is missing or has lost entries"}
	}
	return l, err
}

// ForgetPending reports whether the ledger has entries that are still to be erased.
func (s *Store) ForgetPending() (bool, error) {
	if _, err := os.Lstat(ledger.Path(s.root)); err != nil { // nearly every store; a Writer notices one that was lost
		return false, nil
	}
	m, err := s.Manifest()
	if err != nil {
		return false, err
	}
	l, err := s.Ledger(&m)
	return err == nil && l.Len() != m.Forgets.Erased, err
}

// BeginForget adds entries to the root's ledger and returns it.
func (s *Store) BeginForget(ctx context.Context, more *ledger.Ledger) (all *ledger.Ledger, err error) {
	err = s.amend(ctx, nil, nil, func(next *Manifest) error {
		if all, err = s.Ledger(next); err != nil {
			return err
		}
		all = all.Unite(more)
		next.Forgets.Entered = all.Len()
		next.Forgets.Version++
		return all.Save(s.shelf.FS, s.root)
	})
	return all, err
}

// ReplaceLedger puts l in the place of a ledger that was damaged, and leaves its entries still to be erased.
func (s *Store) ReplaceLedger(ctx context.Context, l *ledger.Ledger) error {
	return s.amend(ctx, nil, nil, func(next *Manifest) error {
		next.Forgets = Forgets{Entered: l.Len(), Version: next.Forgets.Version + 1}
		return l.Save(s.shelf.FS, s.root)
	})
}

// Erase rids the store of what the redactor's ledger names. Before any records
// change, purge is given their numbers, to drop what was derived from them.
func (s *Store) Erase(ctx context.Context, x *redact.Redactor, purge func(store string, changed *roaring.Bitmap) error) error {
	// A later pass looks only at the packs that writers added during the one before.
	for again := true; again; {
		err := Retry(ctx, func() error {
			return s.ReadManifest(func(m Manifest) (err error) {
				again, err = s.eraseOnce(ctx, &m, x, purge)
				return err
			})
		})
		if err != nil {
			return err
		}
	}
	return s.shelf.Locked(ctx, s.shelf.Scrub)
}

func (s *Store) eraseOnce(ctx context.Context, m *Manifest, x *redact.Redactor, purge func(string, *roaring.Bitmap) error) (changed bool, err error) {
	out, err := x.Rewrite(ctx, s.shelf, s.shelf, m.Packs)
	defer s.shelf.Discard(out.Drafts...)
	if err == nil {
		err = out.Damage
	}
	if err == nil {
		err = purge(m.Store, out.Changed)
	}
	if err != nil || out.Changed.IsEmpty() {
		return false, err
	}
	index, err := s.reindex(ctx, m, out)
	defer s.shelf.Discard(index.drafts...)
	if err != nil {
		return false, err
	}
	return true, s.amend(ctx, m, slices.Concat(out.Drafts, index.drafts), func(next *Manifest) error {
		startsWith := func(all, start []pack.Part) bool {
			return len(all) >= len(start) && slices.Equal(all[:len(start)], start)
		}
		if !startsWith(next.Packs, m.Packs) || !startsWith(next.Segments, m.Segments) {
			return ErrConflict
		}
		next.Packs = slices.Concat(out.Packs, next.Packs[len(m.Packs):])
		next.Segments = slices.Concat(index.parts, next.Segments[len(m.Segments):])
		next.Forgets.Version++
		if next.Indexer != schema.Version {
			next.dropIndex()
		}
		return nil
	})
}

// reindex returns m's segments, with those that cover a changed record built anew.
func (s *Store) reindex(ctx context.Context, m *Manifest, out redact.Result) (index rebuilt, err error) {
	staged, err := s.stage(out.Packs, out.Drafts)
	if err != nil {
		return index, err
	}
	defer staged.Close()
	err = blob.Guard(func() error {
		for i, part := range m.Segments {
			from := pack.CountRecords(m.Segments[:i])
			if !out.Changed.IntersectsWithInterval(uint64(from), uint64(from+part.Records)) {
				index.parts = append(index.parts, part)
			} else if err := s.index(ctx, staged, from, from+part.Records, &index, func() {}); err != nil {
				return err
			}
		}
		return nil
	})
	return index, err
}

// FinishForget records that l's entries are erased from the store and from its copies.
func (s *Store) FinishForget(ctx context.Context, l *ledger.Ledger) error {
	return s.amend(ctx, nil, nil, func(next *Manifest) error {
		next.Forgets.Erased = l.Len()
		next.Forgets.Version++
		return nil
	})
}

// Unchanged returns ErrConflict if a restore or a forget has followed base, so that files derived
// from base must not be published. The caller holds the lock of the shelf that it publishes to.
func (s *Store) Unchanged(base *Manifest) error {
	latest, err := s.Manifest()
	if err == nil && (latest.Store != base.Store || latest.Forgets != base.Forgets) {
		return ErrConflict
	}
	return err
}

// Erase applies the ledger to a copy, in place, and saves that ledger in the copy. In a damaged
// copy it also erases the records that cannot be read, and marks the copy Partial.
func (c *Copy) Erase(ctx context.Context, x *redact.Redactor) error {
	if err := x.Ledger().Save(c.shelf.FS, c.Dir()); err != nil {
		return err
	}
	x.Learn(c.shelf, c.Packs)
	next := c.successor()
	for i, part := range c.Packs {
		if done, ok := x.Rewritten[part.Name]; ok && (holds(c.shelf, done.Part) || share(c.shelf, done.Part, []string{done.Dir})) {
			next.Packs[i] = done.Part
		}
	}
	out, err := x.Rewrite(ctx, c.shelf, c.shelf, next.Packs)
	defer c.shelf.Discard(out.Drafts...)
	if err != nil {
		return err
	}
	// Such as a lack of permission, which may be temporary.
	if out.Damage != nil && !errors.Is(out.Damage, blob.ErrCorrupt) {
		return out.Damage
	}
	next.Packs = out.Packs
	next.Partial = c.Partial || out.Damage != nil
	if err := c.shelf.FS.SyncDir(c.Dir()); err != nil { // the links
		return err
	}
	if err := next.publish(c.shelf, out.Drafts); err != nil {
		return err
	}
	for i, part := range c.Packs {
		if next.Packs[i] != part && out.Damage == nil {
			x.Rewritten[part.Name] = redact.Replacement{Part: next.Packs[i], Dir: c.Dir()}
		}
	}
	c.Manifest = next
	return c.shelf.Scrub()
}

// holds reports whether a shelf has a file of that pack's name.
func holds(on shelf.Shelf, part pack.Part) bool {
	_, err := os.Lstat(on.Path(part.Name))
	return !errors.Is(err, fs.ErrNotExist)
}
