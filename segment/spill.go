package segment

import (
	"slices"

	"ctx/segment/analysis"
	"ctx/segment/storage/blob"
)

// A new word costs a builder some 400 bytes, and a written dictionary 20. Callers end a segment when
// Size says so, but cannot do that inside a document, and one may have millions of different words. So
// when the vocabulary reaches spillBytes, the builder writes its dictionaries to memory and starts
// them again. Write joins these spills into the bytes that it would have written anyway.
const spillBytes = 64 << 20

// spill is the terms and words of some documents. The first and the last of those may be parts.
type spill struct {
	*Segment
	start place
}

// place is a word of a document.
type place struct{ doc, word uint32 }

// spillAt moves all words before next out of the vocabulary and the inverter.
// The last document must have its whole length, and its start in the inverter.
func (b *Builder) spillAt(next place) {
	file := blob.InMemory(Format, func(out *blob.Writer) {
		b.inverter.write(out, &b.vocabulary, b.lengths)
		b.vocabulary.writeWords(out)
		out.Put("lengths", b.lengths)
	})
	b.spills = append(b.spills, spill{withoutColumns(file), b.unspilled})
	b.unspilled = next
	b.vocabulary.reset()
	b.inverter.reset()
}

// countWords returns how many words text has from a byte on.
func (b *Builder) countWords(text []byte, at int) (count int) {
	for at < len(text) {
		var words []analysis.Span
		words, at = analysis.Words(b.spans[:], text, at)
		count += len(words)
	}
	return count
}

// writeSpilled writes the three dictionaries of a builder that has spilled.
func (b *Builder) writeSpilled(out *blob.Writer) {
	b.spillAt(place{doc: uint32(b.Len())})
	segments := make([]*Segment, len(b.spills))
	for i, s := range b.spills {
		segments[i] = s.Segment
	}
	m := merger{Index: NewIndex(segments), out: out}
	terms := newDictionaryWriter(out, "terms")
	joined := joiner{whole: postingsWriter{lengths: b.lengths}, part: postingsWriter{lengths: b.lengths}}
	for term, entries := range m.unite(termsOf, nil) {
		for i, e := range entries {
			if e.count > 0 {
				joined.add(b.spills[i], e)
			}
		}
		joined.endDocument()
		joined.whole.flush(terms, term)
	}
	terms.finish()
	b.tags.write(out)
	m.mergeWords()
}

// joiner makes one list of a term's postings in several spills. Unlike a merge it
// decodes the positions, since a document may have some in each.
type joiner struct {
	whole, part postingsWriter
	doc         uint32
	positions   []uint32 // of doc, so far
}

func (j *joiner) add(s spill, e entry) {
	j.part.reset()
	j.part.copyFrom(s.Segment, e, 0)
	var at uint
	for i, doc := range j.part.docs {
		if doc != j.doc {
			j.endDocument()
			j.doc = doc
		}
		had, count, length := len(j.positions), j.part.frequencies[i], j.part.lengths[doc]
		j.positions = slices.Grow(j.positions, int(count))[:had+int(count)]
		readPositions(j.positions[had:], j.part.positions.buffer, at, length)
		_, size := positionsLayout(count, length)
		at += size
		if doc == s.start.doc {
			for i := had; i < len(j.positions); i++ {
				j.positions[i] += s.start.word
			}
		}
	}
}

func (j *joiner) endDocument() {
	if len(j.positions) > 0 {
		j.whole.add(j.doc, uint32(len(j.positions)))
		j.whole.positions.putPositions(j.positions, 0, j.whole.lengths[j.doc])
		j.positions = j.positions[:0]
	}
}
