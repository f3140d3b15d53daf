package segment

import (
	"bytes"
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/segment/storage/blob"
)

// A tag's value in its dictionary is its documents, and its count their number.
// Up to 16 are uvarints, each less the one before. More are a roaring bitmap in
// the portable format, run containers included.
const maxShortTag = 16

func addTag(to *dictionaryWriter, tag []byte, docs []uint32) {
	var value []byte
	if len(docs) <= maxShortTag {
		var previous uint32
		for _, doc := range docs {
			value, previous = appendUvarints(value, int(doc-previous)), doc
		}
	} else {
		bitmap := roaring.BitmapOf(docs...)
		bitmap.RunOptimize()
		value, _ = bitmap.ToBytes() // writing to memory cannot fail
	}
	to.add(tag, len(docs), value)
}

// addTagged takes the documents of a tag's entry.
func (u *union) addTagged(segment int, e entry) {
	value, doc := u.index.segments[segment].tags.value(e), u.index.bases[segment]
	if e.count > maxShortTag {
		u.add(segment, value)
		return
	}
	for step := 0; len(value) > 0; u.sparse.Add(doc) {
		step, value = uvarint(value)
		doc += uint32(step)
	}
}

// Tagged returns the documents that have any of the tags. The caller owns it.
func (ix *Index) Tagged(tags ...string) *roaring.Bitmap {
	docs := ix.newUnion()
	for i, s := range ix.segments {
		for _, tag := range tags {
			if e := s.tags.lookup([]byte(tag)); e.count > 0 {
				docs.addTagged(i, e)
			}
		}
	}
	return docs.result()
}

// Tags yields the distinct tags that start with prefix, in order.
func (ix *Index) Tags(prefix string) iter.Seq[string] {
	return func(yield func(string) bool) {
		first := []byte(prefix)
		for tag := range ix.unite(tagsOf, first) {
			if !bytes.HasPrefix(tag, first) || !yield(string(tag)) {
				return
			}
		}
	}
}

func tagsOf(s *Segment) *dictionary { return &s.tags }

// tagBuilder collects the documents of each tag.
type tagBuilder struct {
	names interner
	last  []uint32 // each tag's newest use
	uses  []tagUse
	name  []byte
}

// tagUse is a link in a tag's chain of documents. The oldest links to itself.
type tagUse struct{ doc, previous uint32 }

func (t *tagBuilder) size() int { return t.names.size() + 4*len(t.last) + 10*len(t.uses) }

func (t *tagBuilder) reset() {
	t.names.reset()
	t.last, t.uses = t.last[:0], t.uses[:0]
}

func (t *tagBuilder) add(tag string, doc uint32) {
	t.name = append(t.name[:0], tag...)
	id, isNew := t.names.intern(t.name)
	use := uint32(len(t.uses))
	if isNew {
		t.last = append(t.last, use)
	} else if t.uses[t.last[id]].doc == doc {
		return
	}
	t.uses = append(t.uses, tagUse{doc, t.last[id]})
	t.last[id] = use
}

func (t *tagBuilder) write(out *blob.Writer) {
	dictionary := newDictionaryWriter(out, "tags")
	var docs []uint32
	for _, id := range t.names.sorted(nil) {
		use := t.last[id]
		for docs = append(docs[:0], t.uses[use].doc); t.uses[use].previous != use; {
			use = t.uses[use].previous
			docs = append(docs, t.uses[use].doc)
		}
		slices.Reverse(docs)
		addTag(dictionary, t.names.key(id), docs)
	}
	dictionary.finish()
}
