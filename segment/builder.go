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
}

// NewBuilder returns an empty builder for documents with these columns.
func NewBuilder(columns []Column) *Builder {
	return &Builder{schema: columns, values: make([][]byte, len(columns))}
}

// Len is the number of documents.
func (b *Builder) Len() int { return len(b.lengths) }

// Size estimates the most bytes that the builder will hold until Write is done.
func (b *Builder) Size() int {
	size := 25*b.Len() + b.tags.size() + b.vocabulary.size() + b.inverter.size()
	for _, values := range b.values {
		size += len(values)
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
}

// Add appends a document, and keeps no reference to it.
func (b *Builder) Add(doc Doc) {
	for i, c := range b.schema {
		b.values[i] = le.AppendUint64(b.values[i], doc.Values[i])[:len(b.values[i])+c.Width]
	}
	for _, tag := range doc.Tags {
		b.tags.add(tag, uint32(b.Len()))
	}
	v, text := &b.inverter, slices.Grow(doc.Text, keyPadding)
	first := len(v.stream)
	for at := 0; at < len(text); {
		var words []analysis.Span
		words, at = analysis.Words(b.spans[:], text, at)
		if analysis.LeavesUnread(text, words) {
			b.tags.add(unreadTag, uint32(b.Len()))
		}
		v.stream = b.vocabulary.appendForms(v.stream, text, words)
	}
	words := len(v.stream) - first
	v.starts, b.lengths = append(v.starts, uint32(first)), append(b.lengths, encodeLength(uint32(words)))
	b.totals.add(totals{uint64(min(words, 1)), uint64(typicalLength(encodeLength(uint32(words))))})
	if len(v.stream) >= roundWords {
		v.endRound(&b.vocabulary, b.lengths)
	}
}

// Write writes the documents as a segment in dir. The builder keeps them.
func (b *Builder) Write(fs vfs.FS, dir string) (blob.Draft, error) {
	out := blob.Create(fs, dir, Format)
	b.writeSections(out)
	return out.Finish()
}

func (b *Builder) writeSections(out *blob.Writer) {
	b.inverter.endRound(&b.vocabulary, b.lengths)
	b.inverter.write(out, &b.vocabulary.terms, b.lengths)
	b.tags.write(out)
	b.vocabulary.writeWords(out)
	for i, c := range b.schema {
		out.Put(sectionOf("values", i), b.values[i])
		if c.Sorted {
			writeOrder(out, i, sortColumn(b.values[i], c.Width))
		}
	}
	out.Put("lengths", b.lengths)
	out.Put("meta", encodeMeta(b.totals, b.schema))
}
