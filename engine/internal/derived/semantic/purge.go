package semantic

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/vector"
)

// Purge erases the vectors of some of a store's records and keeps the rest,
// which would take long to make again. Vectors of another store, or damaged ones, all go.
func Purge(ctx context.Context, s shelf.Shelf, store string, docs *roaring.Bitmap) error {
	return s.Erase(ctx, func() error {
		var stored binding
		_ = s.Read(func(m shelf.Manifest) error { return json.Unmarshal(m.Meta, &stored) }) // Open finds the same fault
		set, err := Open(s, &archive.Generation{Manifest: archive.Manifest{Store: store, Number: stored.Generation}}, stored.Model)
		if err == nil {
			defer set.Close()
			err = Guard(func() error { return set.purge(s, docs) })
		}
		if errors.Is(err, ErrDamaged) {
			return s.PublishNone()
		}
		return err
	})
}

func (s *Set) purge(on shelf.Shelf, docs *roaring.Bitmap) error {
	var drafts []blob.Draft
	defer func() { on.Discard(drafts...) }()
	names := slices.Clone(s.names)
	s.names = nil
	for i, f := range s.Files {
		kept := 0
		for row := range f.Len() {
			if !docs.Contains(f.Row(row).Doc) {
				kept++
			}
		}
		if kept == f.Len() {
			s.names = append(s.names, names[i])
		} else if kept > 0 {
			draft, err := vector.Merge(on.FS, on.Dir, f.Centre(), []*vector.File{f}, func(row vector.Row) bool { return !docs.Contains(row.Doc) })
			if err != nil {
				return err
			}
			drafts = append(drafts, draft)
		}
	}
	s.Covered.AndNot(docs)
	return s.publish(on, 0, 0, drafts...)
}
