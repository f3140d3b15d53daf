// Package lifecycle is what every derived index does, whatever it holds. Such an index
// is a folder of immutable files, made from the store's records and allowed to trail them.
//
//   - Open binds it to a generation of the store, and says which records it covers.
//   - CatchUp has the missing records turned into files, publishes each, and merges small ones.
//   - Purge erases what was made from forgotten records, and Clear drops everything.
//
// To add one, fill in an Index, write the Build function that CatchUp calls, and list it in
// derived.Products.All. "Where to add" in docs/architecture.md has the remaining steps.
package lifecycle

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

// File is an open file of an index.
type File interface {
	Size() int64
	Close()
}

// Index is one derived index of one data root: where it is, and all that differs from one index to another.
type Index[F File] struct {
	Shelf  shelf.Shelf
	Format blob.Format // an index of another version opens empty
	Model  string      // the model that makes its entries, if any; with another, it opens empty
	Tiers  shelf.Tiers // when its files are merged
	// ErrDamaged marks damage in this index, which Clear and CatchUp repair.
	ErrDamaged error

	// OpenFile opens one of its files.
	OpenFile func(path string) (F, error)
	// Wanted returns the records that it should cover. The caller may change the result.
	Wanted func(g *archive.Generation) *roaring.Bitmap
	// Merge writes one file with the entries of several, less those made from a record that keep refuses.
	Merge func(files []F, keep func(doc uint32) bool) (blob.Draft, error)
	// Entries yields, for each entry of a file, the record that it was made from. An index
	// that is quick to build leaves it nil, and Purge then drops all its files.
	Entries func(file F) iter.Seq[uint32]
}

// binding is the JSON of an index's manifest, whose attachment is Set.Covered in roaring's portable form.
type binding struct {
	Store      string `json:"store"`
	Model      string `json:"model"`
	Format     uint32 `json:"format"`
	Generation uint64 `json:"generation"` // of the store, at the last publication
}

// Set is one published state of an index, open for reading inside Index.Guard.
type Set[F File] struct {
	// Covered holds the records that the index has taken in. It may be ahead of the reader's generation.
	Covered *roaring.Bitmap
	Files   []F

	index   Index[F]
	binding binding
	number  uint64 // of its manifest
	names   []string
}

// Name is that of the index's folder, by which users know it too.
func (x Index[F]) Name() string { return filepath.Base(x.Shelf.Dir) }

// Open returns what the index holds of g's store. An index that is missing, or that
// was made from another store or model, opens empty, and the next publication replaces it.
func (x Index[F]) Open(g *archive.Generation) (*Set[F], error) {
	return x.open(binding{Store: g.Store, Model: x.Model, Format: x.Format.Version, Generation: g.Number})
}

func (x Index[F]) open(want binding) (set *Set[F], err error) {
	err = x.Shelf.Read(func(m shelf.Manifest) error {
		set = &Set[F]{Covered: roaring.New(), index: x, binding: want, number: m.Generation}
		var stored binding
		if json.Unmarshal(m.Meta, &stored) != nil ||
			stored.Store != want.Store ||
			stored.Model != want.Model ||
			stored.Format != want.Format {
			return nil
		}
		if _, err := set.Covered.FromBuffer(m.Attachment); err != nil {
			return err
		}
		for _, name := range m.Files {
			f, err := x.OpenFile(x.Shelf.Path(name))
			if err != nil {
				set.Close()
				return err
			}
			set.Files = append(set.Files, f)
			set.names = append(set.names, name)
		}
		return nil
	})
	if errors.Is(err, blob.ErrCorrupt) || errors.Is(err, fs.ErrNotExist) {
		return nil, x.damaged(err)
	}
	return set, err
}

// damaged returns ErrDamaged with the cause's message. It does not wrap the cause, which callers
// would take for damage in the store itself.
func (x Index[F]) damaged(cause error) error {
	return fmt.Errorf("%w: %s", x.ErrDamaged, cause.Error())
}

// IsDamage reports whether err says that the index must be built again.
func (x Index[F]) IsDamage(err error) bool { return errors.Is(err, x.ErrDamaged) }

// Guard is blob.Guard for reading the index. Damage in its files becomes ErrDamaged.
func (x Index[F]) Guard(read func() error) error {
	err := blob.Guard(read)
	if damage, ok := errors.AsType[*blob.CorruptError](err); ok && filepath.Ext(damage.Path) == "."+x.Format.Kind {
		return x.damaged(err)
	}
	return err
}

// View opens the index, runs read inside Guard, and closes it.
func (x Index[F]) View(g *archive.Generation, read func(*Set[F]) error) error {
	set, err := x.Open(g)
	if err != nil {
		return err
	}
	defer set.Close()
	return x.Guard(func() error { return read(set) })
}

// Close releases the set's files.
func (s *Set[F]) Close() {
	for _, f := range s.Files {
		f.Close()
	}
}

// Pending returns the records of g that the set still lacks, and how many it should cover in all.
func (s *Set[F]) Pending(g *archive.Generation) (pending *roaring.Bitmap, total uint64) {
	pending = s.index.Wanted(g)
	total = pending.GetCardinality()
	pending.AndNot(s.Covered)
	return pending, total
}

// publish writes the index's next manifest, in which the drafts replace s.Files[from:to]. The caller holds the lock.
func (s *Set[F]) publish(from, to int, drafts ...blob.Draft) error {
	m := shelf.Manifest{Generation: s.number + 1, Files: slices.Delete(slices.Clone(s.names), from, to)}
	for i, d := range drafts {
		m.Files = slices.Insert(m.Files, from+i, d.Name)
	}
	var err error
	if m.Meta, err = json.Marshal(s.binding); err != nil {
		return err
	}
	s.Covered.RunOptimize()
	if m.Attachment, err = s.Covered.ToBytes(); err != nil {
		return err
	}
	return s.index.Shelf.Publish(m, drafts...)
}
