package segment

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"sort"

	"ctx/segment/storage/blob"
)

// A dictionary maps sorted keys to a count and a value. It has five sections:
//
//	NAME        groups of up to 32 keys, then 8 zero bytes. A group is:
//	              the values longer than 32 bytes, one after another
//	              uvarint  their total length            <- the group's table starts here
//	              for each key:
//	                uvarint  bytes shared with the key before it in the group
//	                uvarint  length of the rest, then the rest
//	                uvarint  count
//	                uvarint  length of the value, then the value if it is short
//	NAME top    for each group: u64 offset and u32 length of its table,
//	            u32 end of its first key in the next section
//	NAME keys   the groups' first keys
//	NAME heads  for each group: u64 the first 8 bytes of that key, the first highest
//	NAME sketch for each group: 64 bytes (trigrams.go); empty for the tags
//
// A look-up searches the heads, and the keys only among equal heads, then
// reads one table. Values lie beside their table, so that the same page fault
// usually brings both.
type dictionary struct{ data, top, keys, heads, sketches blob.Section }

const (
	groupSize = 32
	maxInline = 32
	topSize   = 16
	// slack is how far past a value's end it is safe to load a machine word.
	slack = 8
)

func openDictionary(file *blob.File, name string) dictionary {
	return dictionary{file.Section(name), file.Section(name + " top"), file.Section(name + " keys"), file.Section(name + " heads"), file.Section(name + " sketch")}
}

// entry is what a dictionary holds for a key. A missing key has count 0.
type entry struct{ count, at, size int }

func (d *dictionary) value(e entry) []byte { return d.data.Bytes(e.at, e.size) }

func (d *dictionary) groups() int { return d.top.Len() / topSize }

// groupOf returns the last group that starts at or before key, or the first.
func (d *dictionary) groupOf(key []byte) int {
	want := orderedHead(key)
	return sort.Search(d.groups()-1, func(i int) bool {
		if head := le.Uint64(d.heads.Bytes(8*(i+1), 8)); head != want {
			return head > want
		}
		pair := d.top.Bytes(i*topSize, 2*topSize)
		start, end := int(le.Uint32(pair[12:])), int(le.Uint32(pair[topSize+12:]))
		return bytes.Compare(d.keys.Bytes(start, end-start), key) > 0
	})
}

// lookup finds a key without rebuilding the keys before it. It tracks how many bytes the previous
// key shared with the one sought: a key that shares more than that with its predecessor is still
// too low, and one that shares fewer is already too high.
func (d *dictionary) lookup(key []byte) entry {
	r := dictionaryReader{dictionary: d, group: d.groupOf(key)}
	if !r.load() {
		return entry{}
	}
	for matched := 0; len(r.table) > 0; {
		shared, rest := r.step()
		if shared < matched {
			break
		} else if shared == matched {
			n := commonPrefix(rest, key[matched:])
			matched += n
			if n == len(rest) && matched == len(key) {
				return r.entry
			} else if n < len(rest) && (matched == len(key) || rest[n] > key[matched]) {
				break
			}
		}
	}
	return entry{}
}

func commonPrefix(a, b []byte) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// dictionaryReader reads entries in order.
type dictionaryReader struct {
	*dictionary
	entry
	group    int    // the next to load
	table    []byte // the unread part
	tableEnd int
	spill    int // where the next long value is
}

// next reads an entry. It takes the key before it and returns the entry's own,
// in the same buffer.
func (r *dictionaryReader) next(key []byte) ([]byte, bool) {
	if len(r.table) == 0 && !r.load() {
		return key, false
	}
	shared, rest := r.step()
	return append(key[:shared], rest...), true
}

// load starts on the next group, if there is one.
func (r *dictionaryReader) load() bool {
	if r.group >= r.groups() {
		return false
	}
	top := r.top.Bytes(r.group*topSize, topSize)
	at, size := int(le.Uint64(top)), int(le.Uint32(top[8:]))
	spilled, table := uvarint(r.data.Bytes(at, size))
	r.group, r.table, r.tableEnd, r.spill = r.group+1, table, at+size, at-spilled
	return true
}

// step reads an entry of the group, and returns its key as it is stored.
func (r *dictionaryReader) step() (shared int, rest []byte) {
	shared, b := uvarint(r.table)
	n, b := uvarint(b)
	rest = b[:n]
	r.count, b = uvarint(b[n:])
	r.size, b = uvarint(b)
	if r.size <= maxInline {
		r.at, r.table = r.tableEnd-len(b), b[r.size:]
	} else {
		r.at, r.table = r.spill, b
		r.spill += r.size
	}
	return shared, rest
}

// uvarint decodes the number that b starts with and returns what follows.
func uvarint(b []byte) (int, []byte) {
	if b[0] < 0x80 {
		return int(b[0]), b[1:]
	}
	value := 0
	for i := 0; ; i++ {
		value |= int(b[i]&0x7f) << (7 * i & 63)
		if b[i] < 0x80 {
			return value, b[i+1:]
		}
	}
}

// withPrefix yields the entries whose keys start with prefix. A key is valid
// until the next.
func (d *dictionary) withPrefix(prefix []byte) iter.Seq2[[]byte, entry] {
	return func(yield func([]byte, entry) bool) {
		r := dictionaryReader{dictionary: d, group: d.groupOf(prefix)}
		for key, ok := r.next(nil); ok; key, ok = r.next(key) {
			if bytes.HasPrefix(key, prefix) {
				if !yield(key, r.entry) {
					return
				}
			} else if bytes.Compare(key, prefix) > 0 {
				return
			}
		}
	}
}

// unite yields the distinct keys from first on of one dictionary of each
// segment, in order, with each segment's entry. Both are valid until the next.
func (ix *Index) unite(pick func(*Segment) *dictionary, first []byte) iter.Seq2[[]byte, []entry] {
	return func(yield func([]byte, []entry) bool) {
		n := len(ix.segments)
		readers, keys, live := make([]dictionaryReader, n), make([][]byte, n), make([]bool, n)
		heads := make([]uint64, n) // of the keys, which spares most comparisons
		advance := func(i int) {
			keys[i], live[i] = readers[i].next(keys[i])
			heads[i] = math.MaxUint64
			if live[i] {
				heads[i] = orderedHead(keys[i])
			}
		}
		for i, s := range ix.segments {
			readers[i] = dictionaryReader{dictionary: pick(s), group: pick(s).groupOf(first)}
			advance(i)
		}
		var least []byte
		for entries := make([]entry, n); n > 0; clear(entries) {
			found, lowest := false, slices.Min(heads)
			for i, head := range heads {
				if head == lowest && live[i] && (!found || bytes.Compare(keys[i], least) < 0) {
					least, found = append(least[:0], keys[i]...), true
				}
			}
			for i, head := range heads {
				if head == lowest && live[i] && bytes.Equal(keys[i], least) {
					entries[i] = readers[i].entry
					advance(i)
				}
			}
			if !found || bytes.Compare(least, first) >= 0 && !yield(least, entries) {
				return
			}
		}
	}
}

// dictionaryWriter writes a dictionary whose keys arrive in order.
type dictionaryWriter struct {
	out              *blob.Writer
	name             string
	inGroup, spilled int
	previous         []byte
	table, top, keys []byte
	heads, sketches  []byte
	sketch           *sketch // of the group; nil if the dictionary has none
}

func newDictionaryWriter(out *blob.Writer, name string) *dictionaryWriter {
	out.Section(name)
	w := &dictionaryWriter{out: out, name: name}
	if name != "tags" { // nothing is sought inside a tag
		w.sketch = new(sketch)
	}
	return w
}

func (w *dictionaryWriter) add(key []byte, count int, value []byte) {
	if w.inGroup == 0 {
		w.keys, w.heads = append(w.keys, key...), le.AppendUint64(w.heads, orderedHead(key))
	}
	shared := commonPrefix(key, w.previous)
	if w.sketch != nil {
		w.sketch.add(key[max(0, shared-2):])
	}
	w.previous = append(w.previous[:shared], key[shared:]...)
	w.table = append(appendUvarints(w.table, shared, len(key)-shared), key[shared:]...)
	w.table = appendUvarints(w.table, count, len(value))
	if len(value) <= maxInline {
		w.table = append(w.table, value...)
	} else {
		w.out.Append(value)
		w.spilled += len(value)
	}
	w.inGroup++
	if w.inGroup == groupSize {
		w.endGroup()
	}
}

func (w *dictionaryWriter) endGroup() {
	at := w.out.Len()
	w.out.Append(appendUvarints(w.previous[:0], w.spilled))
	w.out.Append(w.table)
	w.top = le.AppendUint64(w.top, uint64(at))
	w.top = le.AppendUint32(le.AppendUint32(w.top, uint32(w.out.Len()-at)), uint32(len(w.keys)))
	if w.sketch != nil {
		w.sketches = w.sketch.append(w.sketches)
		*w.sketch = sketch{}
	}
	w.inGroup, w.spilled, w.table, w.previous = 0, 0, w.table[:0], w.previous[:0]
}

func (w *dictionaryWriter) finish() {
	if w.inGroup > 0 {
		w.endGroup()
	}
	w.out.Append(make([]byte, slack))
	w.out.Put(w.name+" top", w.top)
	w.out.Put(w.name+" keys", w.keys)
	w.out.Put(w.name+" heads", w.heads)
	w.out.Put(w.name+" sketch", w.sketches)
}

func appendUvarints(out []byte, values ...int) []byte {
	for _, v := range values {
		out = binary.AppendUvarint(out, uint64(v))
	}
	return out
}
