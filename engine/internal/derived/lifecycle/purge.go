package lifecycle

import (
	"context"
	"encoding/json"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

// Clear drops the index without opening it.
func (x Index[F]) Clear(ctx context.Context) error { return x.Shelf.Clear(ctx) }

// Purge erases what was made from some of a store's records, whichever model made it,
// and leaves those to be taken in again. An index that is damaged, or of another store, goes whole.
func (x Index[F]) Purge(ctx context.Context, store string, docs *roaring.Bitmap) error {
	return x.Shelf.Erase(ctx, func() error {
		if x.Entries == nil {
			return x.Shelf.PublishNone()
		}
		var stored binding
		_ = x.Shelf.Read(func(m shelf.Manifest) error { return json.Unmarshal(m.Meta, &stored) }) // open finds the same fault
		stored.Store, stored.Format = store, x.Format.Version
		set, err := x.open(stored)
		if err == nil {
			defer set.Close()
			err = x.Guard(func() error { return set.purge(docs) })
		}
		if x.IsDamage(err) {
			return x.Shelf.PublishNone()
		}
		return err
	})
}

// purge rewrites only the files that have an entry to erase.
func (s *Set[F]) purge(docs *roaring.Bitmap) error {
	var drafts []blob.Draft
	defer func() { s.index.Shelf.Discard(drafts...) }()
	var untouched []string
	for i, f := range s.Files {
		erased, kept := 0, 0
		for doc := range s.index.Entries(f) {
			if docs.Contains(doc) {
				erased++
			} else {
				kept++
			}
		}
		if erased == 0 {
			untouched = append(untouched, s.names[i])
		} else if kept > 0 {
			draft, err := s.index.Merge([]F{f}, func(doc uint32) bool { return !docs.Contains(doc) })
			if err != nil {
				return err
			}
			drafts = append(drafts, draft)
		}
	}
	s.names = untouched
	s.Covered.AndNot(docs)
	return s.publish(0, 0, drafts...)
}
