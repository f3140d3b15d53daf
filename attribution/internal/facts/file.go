package facts

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

// Format is that of a file of facts. It has these sections:
//
//	facts    the stored facts, one after another
//	ends     u32 for each fact: where it ends in facts
//	keys     u64, sorted; a fact has one to five
//	owners   u32 for each key: the number of its fact
//
// The version also changes with the way that facts are extracted from activity.
var Format = blob.Format{Kind: "fact", Version: 4}

// Batch collects the facts for one file.
type Batch struct {
	facts   []byte
	ends    []uint32
	entries []entry
}

type entry struct {
	key   Key
	owner uint32
}

// Add appends a fact.
func (b *Batch) Add(f *Fact) {
	for _, k := range slices.Compact(f.keys()) {
		b.entries = append(b.entries, entry{k, uint32(len(b.ends))})
	}
	b.facts = f.append(b.facts)
	b.ends = append(b.ends, uint32(len(b.facts)))
}

// Write writes the file in dir.
func (b *Batch) Write(fs vfs.FS, dir string) (blob.Draft, error) {
	slices.SortFunc(b.entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.owner, b.owner)) })
	keys, owners := make([]Key, len(b.entries)), make([]uint32, len(b.entries))
	for i, e := range b.entries {
		keys[i], owners[i] = e.key, e.owner
	}
	w := blob.Create(fs, dir, Format)
	w.Put("facts", b.facts)
	w.Put("ends", blob.AsBytes(b.ends))
	w.Put("keys", blob.AsBytes(keys))
	w.Put("owners", blob.AsBytes(owners))
	return w.Finish()
}

func readFact(file *blob.File, n int) *Fact {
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

// All yields a file's facts in the order that they were added. It runs inside a blob.Guard.
func All(file *blob.File) iter.Seq[*Fact] {
	return func(yield func(*Fact) bool) {
		for n := range file.Section("ends").Len() / 4 {
			if !yield(readFact(file, n)) {
				return
			}
		}
	}
}

// Find is All for the facts with one key.
func Find(file *blob.File, k Key) iter.Seq[*Fact] {
	return func(yield func(*Fact) bool) {
		keys := file.Section("keys")
		count := keys.Len() / 8
		i := sort.Search(count, func(i int) bool { return blob.At[Key](keys, i) >= k })
		for ; i < count && blob.At[Key](keys, i) == k; i++ {
			if !yield(readFact(file, int(blob.At[uint32](file.Section("owners"), i)))) {
				return
			}
		}
	}
}
