package attribution

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"sort"

	"ctx/segment/blob"
	"ctx/segment/shelf"
)

// The index is a shelf of blobs of kind "fact", each for a run of records:
//
//	facts    the stored facts, one after another
//	ends     u32 for each fact: where it ends in facts
//	keys     u64, sorted; a fact has one to five
//	owners   u32 for each key: the number of its fact
//
// The version also changes with the way that facts are drawn from activity.
var format = blob.Format{Kind: "fact", Version: 2}

// tiers also bounds memory: no file is built from much more than twice Sealed.
var tiers = shelf.Tiers{Fanout: 4, Floor: 64 << 10, Sealed: 4 << 20}

// ErrOvertaken means that another writer published first. Opening the index again and going on is safe.
var ErrOvertaken = errors.New("another process updated the attribution index")

// Coverage says which records the index was made from.
type Coverage struct {
	Store      string `json:"store"`
	Generation uint64 `json:"generation"`
	Records    uint32 `json:"records"` // all those with lower numbers
}

// Store is where an index is kept.
type Store struct {
	shelf.Shelf
	// Admit, if set, may refuse a publication. It runs under the lock.
	Admit func() error
	Conventions
}

// Index is one generation of facts. It is read inside a blob.Guard.
type Index struct {
	Coverage
	store    Store
	manifest shelf.Manifest
	files    []*blob.File
}

// Open opens the index of the named store of records. One that is missing, or
// was made from another store or by another version, opens empty.
func (s Store) Open(records string) (*Index, error) {
	var x *Index
	err := s.Read(func(m shelf.Manifest) error {
		x = &Index{Coverage: Coverage{Store: records}, store: s, manifest: shelf.Manifest{Generation: m.Generation}}
		var covered Coverage
		if json.Unmarshal(m.Meta, &covered) != nil || covered.Store != records {
			return nil
		}
		for _, name := range m.Files {
			f, err := blob.Open(s.Path(name), format)
			if err != nil {
				x.Close()
				if errors.Is(err, blob.ErrVersion) {
					return nil
				}
				return err
			}
			x.files = append(x.files, f)
		}
		x.Coverage, x.manifest = covered, m
		return nil
	})
	return x, err
}

// IsDamage reports whether err says that the index has to be rebuilt.
func IsDamage(err error) bool {
	return errors.Is(err, blob.ErrCorrupt) || errors.Is(err, fs.ErrNotExist)
}

// Close releases the index's files.
func (x *Index) Close() {
	for _, f := range x.files {
		f.Close()
	}
	x.files = nil
}

// Size is the index's size in bytes.
func (x *Index) Size() (size int64) {
	for _, f := range x.files {
		size += f.Size()
	}
	return size
}

// Verify checks every byte.
func (x *Index) Verify() (err error) {
	for _, f := range x.files {
		err = errors.Join(err, f.Verify())
	}
	return err
}

func readFact(file *blob.File, n int) *fact {
	ends, start := file.Section("ends"), 0
	if n > 0 {
		start = int(blob.At[uint32](ends, n-1))
	}
	f, ok := decodeFact(file.Section("facts").Bytes(start, int(blob.At[uint32](ends, n))-start))
	if !ok {
		file.Fail("a fact is malformed")
	}
	return f
}

// find returns the facts with that key, oldest record first.
func (x *Index) find(k key) (facts []*fact) {
	for _, file := range x.files {
		keys := file.Section("keys")
		count := keys.Len() / 8
		i := sort.Search(count, func(i int) bool { return blob.At[key](keys, i) >= k })
		for ; i < count && blob.At[key](keys, i) == k; i++ {
			facts = append(facts, readFact(file, int(blob.At[uint32](file.Section("owners"), i))))
		}
	}
	return facts
}

// A batch is the facts of one file, being gathered.
type batch struct {
	facts   []byte
	ends    []uint32
	entries []entry
}

type entry struct {
	key   key
	owner uint32
}

func (b *batch) add(f *fact) {
	for _, k := range slices.Compact(f.keys()) {
		b.entries = append(b.entries, entry{k, uint32(len(b.ends))})
	}
	b.facts = f.append(b.facts)
	b.ends = append(b.ends, uint32(len(b.facts)))
}

func (b *batch) write(s Store) (blob.Draft, error) {
	slices.SortFunc(b.entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.owner, b.owner)) })
	keys, owners := make([]key, len(b.entries)), make([]uint32, len(b.entries))
	for i, e := range b.entries {
		keys[i], owners[i] = e.key, e.owner
	}
	w := blob.Create(s.FS, s.Dir, format)
	w.Put("facts", b.facts)
	w.Put("ends", blob.AsBytes(b.ends))
	w.Put("keys", blob.AsBytes(keys))
	w.Put("owners", blob.AsBytes(owners))
	return w.Finish()
}

// Writer gathers the facts of the records that follow an index.
type Writer struct {
	index *Index
	facts []*fact
	size  int
}

// Writer starts the next generation. The index stays open until it is published.
func (x *Index) Writer() *Writer { return &Writer{index: x} }

func (w *Writer) add(f *fact) {
	w.facts = append(w.facts, f)
	w.size += 200 + len(f.lines) + len(f.removed)
}

// Full reports whether it is time to publish.
func (w *Writer) Full() bool { return int64(w.size) >= tiers.Sealed }

// Publish adds the facts to the store, which then has that coverage. Small
// files before them are merged in, less the facts whose records are no longer
// current. It runs inside a blob.Guard.
func (w *Writer) Publish(ctx context.Context, covered Coverage, current func(Citation) bool) error {
	s, before := w.index.store, w.index.manifest
	next := shelf.Manifest{Generation: before.Generation + 1, Files: before.Files}
	next.Meta, _ = json.Marshal(covered) // plain fields cannot fail
	if err := s.FS.MkdirAll(s.Dir); err != nil {
		return err
	}
	var drafts []blob.Draft
	if len(w.facts) > 0 {
		kept := w.unmerged()
		draft, err := w.gather(w.index.files[kept:], current).write(s)
		if err != nil {
			return err
		}
		defer s.Discard(draft)
		drafts, next.Files = append(drafts, draft), append(slices.Clone(before.Files[:kept]), draft.Name)
	}
	return s.Locked(ctx, func() error {
		if latest, err := s.Latest(); err != nil || latest != before.Generation {
			return cmp.Or(err, ErrOvertaken)
		}
		if s.Admit != nil {
			if err := s.Admit(); err != nil {
				return err
			}
		}
		return s.Publish(next, drafts...)
	})
}

// unmerged returns how many of the index's files stay as they are.
func (w *Writer) unmerged() int {
	var sizes []int64
	for _, f := range w.index.files {
		sizes = append(sizes, f.Size())
	}
	if from, to := tiers.Pick(append(sizes, int64(w.size))); to >= len(sizes) && from < to {
		return from
	}
	return len(sizes)
}

func (w *Writer) gather(files []*blob.File, current func(Citation) bool) *batch {
	b := new(batch)
	for _, file := range files {
		for n := range file.Section("ends").Len() / 4 {
			if f := readFact(file, n); current(f.Citation) {
				b.add(f)
			}
		}
	}
	for _, f := range w.facts {
		b.add(f)
	}
	return b
}
