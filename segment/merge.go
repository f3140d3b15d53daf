package segment

import (
	"errors"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

// releaseEvery is how many bytes a merge reads before it releases their pages.
const releaseEvery = 8 << 20

// Merge writes the documents of segments, in order, as one segment in dir: the
// same bytes that one Builder would have written. It needs no Guard.
//
// Dictionaries are merged key by key. Documents and frequencies are decoded and
// put in new blocks; positions and columns are copied. Memory holds one term's
// postings and a byte for each document.
func Merge(fs vfs.FS, dir string, segments []*Segment) (blob.Draft, error) {
	if len(segments) == 0 {
		return blob.Draft{}, errors.New("no segments to merge")
	}
	m := merger{Index: NewIndex(segments), out: blob.Create(fs, dir, Format)}
	defer m.out.Abort()
	err := blob.Guard(func() error {
		lengths := make([]byte, 0, m.Len())
		for _, s := range segments {
			lengths = append(lengths, s.lengths.All()...)
		}
		m.mergeTerms(lengths)
		m.mergeTags()
		m.mergeWords()
		for i, c := range segments[0].schema {
			m.mergeValues(i)
			if c.Sorted {
				writeOrder(m.out, i, m.walkOrder(i, make([]int, len(segments)), 1))
				m.didRead(releaseEvery)
			}
		}
		m.out.Put("lengths", lengths)
		m.out.Put("meta", encodeMeta(m.totals, segments[0].schema))
		m.didRead(releaseEvery)
		return nil
	})
	if err != nil {
		return blob.Draft{}, err
	}
	return m.out.Finish()
}

type merger struct {
	*Index
	out      *blob.Writer
	resident int
}

func (m *merger) didRead(bytes int) {
	m.resident += bytes
	if m.resident >= releaseEvery {
		m.resident = 0
		for _, s := range m.segments {
			s.Release()
		}
	}
}

func (m *merger) mergeTerms(lengths []byte) {
	terms, merged := newDictionaryWriter(m.out, "terms"), postingsWriter{lengths: lengths}
	for term, entries := range m.unite(termsOf, nil) {
		for i, e := range entries {
			if e.count > 0 {
				merged.copyFrom(m.segments[i], e, m.bases[i])
				m.didRead(len(term) + e.size)
			}
		}
		merged.flush(terms, term)
	}
	terms.finish()
}

func termsOf(s *Segment) *dictionary { return &s.terms }

// copyFrom adds a term's postings in s, whose documents start at base.
func (w *postingsWriter) copyFrom(s *Segment, e entry, base uint32) {
	first, value := len(w.docs), s.terms.data.Bytes(e.at, e.size+slack)
	var positions []byte
	var size uint
	if e.count <= maxShort {
		positions = w.readShort(value, e.count, base)
		for i := first; i < len(w.docs); i++ {
			_, n := positionsLayout(w.frequencies[i], w.lengths[w.docs[i]])
			size += n
		}
	} else {
		l := s.openList(e)
		var run run
		for c := newCursor(l.docs); c.doc != noDoc; {
			docs, frequencies := run.read(&l, &c, noDoc)
			for i, doc := range docs {
				w.add(base+doc, frequencies[i])
			}
		}
		positions, size = value[l.positionsAt-e.at:], l.positionsEnd(l.count-1)
	}
	w.positions.copyBits(positions, size)
}

func (m *merger) mergeTags() {
	dictionary := newDictionaryWriter(m.out, "tags")
	for tag, entries := range m.unite(tagsOf, nil) {
		docs := m.newUnion()
		for i, e := range entries {
			if e.count > 0 {
				docs.addTagged(i, e)
				m.didRead(len(tag) + e.size)
			}
		}
		addTag(dictionary, tag, docs.result().ToArray())
	}
	dictionary.finish()
}

func (m *merger) mergeWords() {
	words := newDictionaryWriter(m.out, "words")
	for word, entries := range m.unite(func(s *Segment) *dictionary { return &s.words }, nil) {
		var plainest spelling
		count := 0
		for i, e := range entries {
			if e.count == 0 {
				continue
			}
			spelt := readSpelling(m.segments[i].words.value(e))
			if count == 0 {
				plainest = spelt
			}
			plainest, count = plainest.plainer(spelt), count+e.count
		}
		words.add(word, count, plainest.append(nil))
		m.didRead(len(word) * len(entries))
	}
	words.finish()
}

func (m *merger) mergeValues(column int) {
	m.out.Section(sectionOf("values", column))
	for _, s := range m.segments {
		values := s.columns[column].values
		for at := 0; at < values.Len(); at += releaseEvery {
			n := min(releaseEvery, values.Len()-at)
			m.out.Append(values.Bytes(at, n))
			m.didRead(n)
		}
	}
}
