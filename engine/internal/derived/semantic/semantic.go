// Package semantic keeps the vectors of what people and agents said, and of
// notes, on a shelf in search/semantic.
//
// The shelf's manifest names the store and the model that its vectors belong
// to, and the records that they cover. Vectors of another store or model count
// as none, and are replaced by the first publication. They may trail Core.
package semantic

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
	"ctx/vector"
)

// ErrDamaged marks vectors that must be rebuilt.
var ErrDamaged = errors.New("the vectors cannot be used")

// Shelf returns where a root keeps its vectors.
func Shelf(fs vfs.FS, root string) shelf.Shelf {
	return shelf.Shelf{FS: fs, Dir: rootfiles.IndexDir(root, rootfiles.Semantic)}
}

// binding is the manifest's JSON. Its attachment is the covered records, as a roaring bitmap.
type binding struct {
	Store      string `json:"store"`
	Model      string `json:"model"`
	Format     uint32 `json:"format"`
	Generation uint64 `json:"generation"` // of Core, at the last publication
}

// Set is one generation of vectors, open for reading inside a blob.Guard.
type Set struct {
	// Covered holds the records that have been embedded.
	Covered *roaring.Bitmap
	Files   []*vector.File

	binding binding
	forgets archive.Forgets // of the generation that it was opened for
	number  uint64
	names   []string
}

// Open returns the vectors that a model has made of g's store.
func Open(s shelf.Shelf, g *archive.Generation, model string) (set *Set, err error) {
	err = s.Read(func(m shelf.Manifest) error {
		set = empty(g, model, m.Generation)
		var stored binding
		if json.Unmarshal(m.Meta, &stored) != nil || stored.Store != g.Store || stored.Model != model || stored.Format != vector.Format.Version {
			return nil
		}
		if _, err := set.Covered.FromBuffer(m.Attachment); err != nil {
			return err
		}
		for _, name := range m.Files {
			f, err := vector.Open(s.Path(name))
			if err != nil {
				set.Close()
				return err
			}
			set.Files, set.names = append(set.Files, f), append(set.names, name)
		}
		return nil
	})
	if errors.Is(err, blob.ErrCorrupt) || errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return set, err
}

func empty(g *archive.Generation, model string, number uint64) *Set {
	return &Set{Covered: roaring.New(), binding: binding{g.Store, model, vector.Format.Version, g.Number}, forgets: g.Forgets, number: number}
}

// Close releases the set's files.
func (s *Set) Close() {
	for _, f := range s.Files {
		f.Close()
	}
}

// Guard is blob.Guard for reading vectors: it adds ErrDamaged to damage in them.
func Guard(read func() error) error {
	err := blob.Guard(read)
	if damage, ok := errors.AsType[*blob.CorruptError](err); ok && filepath.Ext(damage.Path) == "."+vector.Format.Kind {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return err
}

// publish makes the set, with files from..to replaced by drafts, the shelf's next generation.
func (s *Set) publish(on shelf.Shelf, from, to int, drafts ...blob.Draft) error {
	m := shelf.Manifest{Generation: s.number + 1, Files: slices.Delete(slices.Clone(s.names), from, to)}
	for i, d := range drafts {
		m.Files = slices.Insert(m.Files, from+i, d.Name)
	}
	var err error
	if m.Meta, err = json.Marshal(s.binding); err != nil {
		return err
	}
	if m.Attachment, err = s.Covered.ToBytes(); err != nil {
		return err
	}
	return on.Publish(m, drafts...)
}

// embeds reports whether records of a class get vectors. Tool traffic is nine
// tenths of the text and is found better by its exact words.
func embeds(c schema.Class) bool {
	return c.IsEvent() && (c.IsSaid() || c.Type() == record.Summary || c.IsChunk())
}

// Pending returns the records of g that still lack vectors, and how many should have them.
func (s *Set) Pending(g *archive.Generation) (pending *roaring.Bitmap, total uint64) {
	pending = g.Where(embeds)
	total = pending.GetCardinality()
	pending.AndNot(s.Covered)
	return pending, total
}
