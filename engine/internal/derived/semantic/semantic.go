// Package semantic makes the vectors of what people and agents said, and of notes.
// Package lifecycle keeps them.
package semantic

import (
	"errors"
	"iter"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/derived/lifecycle"
	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
	"ctx/vector"
)

// ErrDamaged marks vectors that must be rebuilt.
var ErrDamaged = errors.New("the vectors cannot be used")

// Set is one published state of the vectors.
type Set = lifecycle.Set[*vector.File]

// Index returns the vectors that the model with that id makes in a data root.
func Index(files vfs.FS, root, model string) lifecycle.Index[*vector.File] {
	on := shelf.Shelf{FS: files, Dir: rootfiles.IndexDir(root, rootfiles.Semantic)}
	return lifecycle.Index[*vector.File]{
		Shelf:      on,
		Format:     vector.Format,
		Model:      model,
		Tiers:      shelf.Tiers{Fanout: 4, Floor: 256 << 10, Sealed: 512 << 20},
		ErrDamaged: ErrDamaged,
		OpenFile:   vector.Open,
		Wanted:     embeddable,
		Merge: func(files []*vector.File, keep func(uint32) bool) (blob.Draft, error) {
			return merge(on, files[0].Centre(), files, keep)
		},
		Entries: docsOf,
	}
}

// Guard is blob.Guard for reading vectors. Damage in them becomes ErrDamaged.
func Guard(read func() error) error {
	return lifecycle.Index[*vector.File]{Format: vector.Format, ErrDamaged: ErrDamaged}.Guard(read)
}

func merge(on shelf.Shelf, centre []float32, files []*vector.File, keep func(doc uint32) bool) (blob.Draft, error) {
	return vector.Merge(on.FS, on.Dir, centre, files, func(row vector.Row) bool { return keep(row.Doc) })
}

func docsOf(f *vector.File) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i := range f.Len() {
			if !yield(f.Row(i).Doc) {
				return
			}
		}
	}
}

// embeddable returns what people and agents said or summed up, and notes. Tool traffic
// is nine tenths of the text and is found better by its exact words.
func embeddable(g *archive.Generation) *roaring.Bitmap {
	return g.WithTags(schema.TagProse, schema.TagChunk)
}
