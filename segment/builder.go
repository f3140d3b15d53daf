package segment

import (
	"slices"

	"ctx/segment/analysis"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

// Doc is a document to index.
type Doc struct {
	Text   []byte   // a document without words stays out of BM25's statistics
	Tags   []string // exact keywords, apart from the text's terms
	Values []uint64 // one for each column
}

// Builder collects documents for one segment.
type Builder struct {
	schema  []Column
	values  [][]byte // by column
	tags    tagBuilder
	lengths []byte
	totals  totals

	vocabulary vocabulary
	inverter   inverter
	spans      [512]analysis.Span // the words that are looked up at once

	spillBytes int     // see spill.go
	spills     []spill // as a rule, none
	unspilled  place   // the first word that is in none of them
}

// NewBuilder returns an empty builder for documents with these columns.
func NewBuilder(columns []Column) *Builder {
	return &Builder{schema: columns, values: make([][]byte, len(columns)), spillBytes: spillBytes}
}

// Len is the number of documents.
func (b *Builder) Len() int { return len(b.lengths) }

// Size estimates the most bytes that the builder will hold until Write is done.
func (b *Builder) Size() int {
	size := 25*b.Len() + b.tags.size() + b.vocabulary.size() + b.inverter.size()
	for _, values := range b.values {
		size += len(values)
	}
	if len(b.spills) > 0 {
		size += b.spillBytes // the vocabulary has kept its memory
	}
	for _, s := range b.spills {
		size += int(s.file.Size())
	}
	return size
}

// Reset empties the builder and keeps its buffers.
func (b *Builder) Reset() {
	for i := range b.values {
		b.values[i] = b.values[i][:0]
	}
	b.tags.reset()
	b.vocabulary.reset()
	b.inverter.reset()
	b.lengths, b.totals = b.lengths[:0], totals{}
	b.spills, b.unspilled = nil, place{}
}

// Add appends a document, and keeps no reference to it.
func (b *Builder) Add(doc Doc) {
	for i, c := range b.schema {
		b.values[i] = le.AppendUint64(b.values[i], doc.Values[i])[:len(b.values[i])+c.Width]
	}
	for _, tag := range doc.Tags {
		b.tags.add(tag, uint32(b.Len()))
	}
	b.addText(slices.Grow(doc.Text, keyPadding))
	length := b.lengths[b.Len()-1]
	b.totals.add(totals{uint64(min(length, 1)), uint64(typicalLength(length))})
	if len(b.inverter.stream) >= roundWords {
		b.inverter.endRound(&b.vocabulary, b.lengths)
	}
}

// addText gives the inverter the next document's words, and notes its length.
func (b *Builder) addText(text []byte) {
	v, doc := &b.inverter, uint32(b.Len())
	v.starts = append(v.starts, uint32(len(v.stream)))
	b.lengths = append(b.lengths, 0)
	count := 0
	for at := 0; at < len(text); {
		if b.vocabulary.size() > b.spillBytes {
			if b.lengths[doc] == 0 { // positions are coded by the length
				b.lengths[doc] = encodeLength(uint32(count + b.countWords(text, at)))
			}
			b.spillAt(place{doc, uint32(count)})
			v.starts = append(v.starts, 0)
		}
		var words []analysis.Span
		words, at = analysis.Words(b.spans[:], text, at)
		if analysis.LeavesUnread(text, words) {
			b.tags.add(unreadTag, doc)
		}
		v.stream = b.vocabulary.appendForms(v.stream, text, words)
		count += len(words)
	}
	b.lengths[doc] = encodeLength(uint32(count))
}

// Write writes the documents as a segment in dir. The builder keeps them.
func (b *Builder) Write(fs vfs.FS, dir string) (blob.Draft, error) {
	out := blob.Create(fs, dir, Format)
	b.writeSections(out)
	return out.Finish()
}

func (b *Builder) writeSections(out *blob.Writer) {
	if len(b.spills) > 0 {
		b.writeSpilled(out)
	} else {
		b.inverter.write(out, &b.vocabulary, b.lengths)
		b.tags.write(out)
		b.vocabulary.writeWords(out)
	}
	for i, c := range b.schema {
		out.Put(sectionOf("values", i), b.values[i])
		if c.Sorted {
			writeOrder(out, i, sortColumn(b.values[i], c.Width))
		}
	}
	out.Put("lengths", b.lengths)
	out.Put("meta", encodeMeta(b.totals, b.schema))
}
