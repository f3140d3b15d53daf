package segment

import (
	"slices"

	"ctx/segment/analysis"
	"ctx/segment/blob"
	"ctx/segment/vfs"
)

// Doc is a document to index.
type Doc struct {
	Text   []byte   // a document without words stays out of BM25's statistics
	Tags   []string // exact keywords, apart from the text's terms
	Values []uint64 // one for each column
}

// Builder collects documents for one segment.
//
// Adding a text only notes which form each of its words has; a form is analysed
// when it is first seen. Write then sorts all occurrences by term, by counting.
type Builder struct {
	schema []Column
	values [][]byte // by column
	tags   tagBuilder

	stream      stream   // the form of each word of all texts
	starts      []uint32 // where each document starts in stream
	lengths     []byte
	texts       uint64
	occurrences int // tokens in stream

	forms    interner // words as they were written
	formInfo []form
	tokens   []uint32 // the tokens of all forms, as numbers in words
	words    interner // folded tokens
	wordInfo []word
	terms    interner

	splitter analysis.Splitter
	batch    struct { // the words that are being added
		spans       [batchWords]analysis.Span
		ids, missed [batchWords]uint32
	}
	inverted []uint32 // places in stream, grouped by term
}

type form struct {
	count       uint32
	first, size uint32 // its part of Builder.tokens
}

type word struct {
	term     uint32
	spelling spelling
}

// stream is a list that grows without being copied.
type stream struct {
	chunks []*[chunkSize]uint32
	len    uint32
}

const (
	chunkSize  = 1 << 14
	batchWords = 512
)

func (s *stream) add(values []uint32) {
	for len(values) > 0 {
		if int(s.len/chunkSize) == len(s.chunks) {
			s.chunks = append(s.chunks, new([chunkSize]uint32))
		}
		n := copy(s.chunks[s.len/chunkSize][s.len%chunkSize:], values)
		s.len, values = s.len+uint32(n), values[n:]
	}
}

// NewBuilder returns an empty builder for documents with these columns.
func NewBuilder(columns []Column) *Builder {
	return &Builder{schema: columns, values: make([][]byte, len(columns))}
}

// Len is the number of documents.
func (b *Builder) Len() int { return len(b.lengths) }

// Size estimates the most bytes that the builder will hold until Write is done.
func (b *Builder) Size() int {
	size := 4*(int(b.stream.len)+b.occurrences+len(b.tokens)) + 25*b.Len() + b.tags.size() +
		b.forms.size() + b.words.size() + b.terms.size() + 12*len(b.formInfo) + 16*len(b.wordInfo)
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
	b.forms.reset()
	b.words.reset()
	b.terms.reset()
	b.stream.len, b.texts, b.occurrences = 0, 0, 0
	b.starts, b.lengths = b.starts[:0], b.lengths[:0]
	b.formInfo, b.tokens, b.wordInfo = b.formInfo[:0], b.tokens[:0], b.wordInfo[:0]
}

// Add appends a document, and keeps no reference to it.
func (b *Builder) Add(doc Doc) {
	for i, c := range b.schema {
		b.values[i] = le.AppendUint64(b.values[i], doc.Values[i])[:len(b.values[i])+c.Width]
	}
	for _, tag := range doc.Tags {
		b.tags.add(tag, uint32(b.Len()))
	}
	first := b.stream.len
	text := slices.Grow(doc.Text, 16)
	for at := 0; at < len(text); {
		var words []analysis.Span
		words, at = analysis.Words(b.batch.spans[:], text, at)
		b.addWords(text, words)
	}
	b.starts, b.lengths = append(b.starts, first), append(b.lengths, encodeLength(b.stream.len-first))
	if b.stream.len > first {
		b.texts++
	}
}

func (b *Builder) addWords(text []byte, words []analysis.Span) {
	ids := b.batch.ids[:len(words)]
	for _, i := range b.forms.guess(ids, b.batch.missed[:], text, words) {
		word, isNew := text[words[i].Start:words[i].End], false
		if ids[i], isNew = b.forms.intern(word); isNew {
			b.analyse(word)
		}
	}
	forms, occurrences := b.formInfo, 0
	for _, id := range ids {
		forms[id].count++
		occurrences += int(forms[id].size)
	}
	b.occurrences += occurrences
	b.stream.add(ids)
}

// analyse records the tokens of a new form, one for each distinct term.
func (b *Builder) analyse(text []byte) {
	first := len(b.tokens)
	for _, token := range b.splitter.Split(text) {
		id, isNew := b.words.intern(token.Text)
		if isNew {
			term, _ := b.terms.intern([]byte(analysis.Stem(token.Text)))
			b.wordInfo = append(b.wordInfo, word{term, spellingOf(text[token.Start:token.End])})
		}
		if !slices.ContainsFunc(b.tokens[first:], func(old uint32) bool { return b.wordInfo[old].term == b.wordInfo[id].term }) {
			b.tokens = append(b.tokens, id)
		}
	}
	b.formInfo = append(b.formInfo, form{first: uint32(first), size: uint32(len(b.tokens) - first)})
}

// Write writes the documents as a segment in dir. The builder is unchanged.
func (b *Builder) Write(fs vfs.FS, dir string) (blob.Draft, error) {
	out := blob.Create(fs, dir, Format)
	wordCounts := make([]uint32, b.words.len())
	for _, f := range b.formInfo {
		for _, id := range b.tokens[f.first:][:f.size] {
			wordCounts[id] += f.count
		}
	}
	b.writeTerms(out, wordCounts)
	b.tags.write(out)
	b.writeWords(out, wordCounts)
	for i, c := range b.schema {
		out.Put(valuesSection(i), b.values[i])
		if c.Sorted {
			out.Put(orderSection(i), blob.AsBytes(sortColumn(b.values[i], c.Width)))
		}
	}
	out.Put("lengths", b.lengths)
	out.Put("meta", encodeMeta(totals{b.texts, uint64(b.stream.len)}, b.schema))
	return out.Finish()
}

func (b *Builder) writeWords(out *blob.Writer, counts []uint32) {
	dictionary := newDictionaryWriter(out, "words")
	var value []byte
	for _, id := range b.words.sorted(isSuggestible) {
		if counts[id] > 0 {
			value = b.wordInfo[id].spelling.append(value[:0])
			dictionary.add(b.words.key(id), int(counts[id]), value)
		}
	}
	dictionary.finish()
}

func (b *Builder) writeTerms(out *blob.Writer, wordCounts []uint32) {
	order := b.terms.sorted(nil)
	ends := b.invert(order, wordCounts)
	docs := newDocFinder(b.starts, b.stream.len)
	dictionary, list := newDictionaryWriter(out, "terms"), postingsWriter{lengths: b.lengths}
	var start uint32
	for _, term := range order {
		for places := b.inverted[start:ends[term]]; len(places) > 0; {
			doc, n := docs.find(places[0]), 1
			for n < len(places) && places[n] < docs.starts[doc+1] {
				n++
			}
			list.add(doc, uint32(n))
			list.positions.putPositions(places[:n], docs.starts[doc], b.lengths[doc])
			places = places[n:]
		}
		list.flush(dictionary, b.terms.key(term))
		start = ends[term]
	}
	dictionary.finish()
}

// invert fills b.inverted, with terms in this order, and returns where each ends.
func (b *Builder) invert(order, wordCounts []uint32) []uint32 {
	next := make([]uint32, b.terms.len())
	for id, count := range wordCounts {
		next[b.wordInfo[id].term] += count
	}
	var total uint32
	for _, term := range order {
		next[term], total = total, total+next[term]
	}
	terms := make([]uint32, len(b.tokens))
	for i, id := range b.tokens {
		terms[i] = b.wordInfo[id].term
	}
	if cap(b.inverted) < b.occurrences {
		b.inverted = make([]uint32, b.occurrences+b.occurrences/8)
	}
	inverted, forms := b.inverted[:b.occurrences], b.formInfo
	for place := range b.stream.len {
		f := forms[b.stream.chunks[place/chunkSize][place%chunkSize]]
		for _, term := range terms[f.first:][:f.size] {
			inverted[next[term]] = place
			next[term]++
		}
	}
	return next
}

// docFinder tells which document a place in the stream belongs to.
type docFinder struct {
	starts []uint32 // with the stream's length at the end
	near   []uint32 // the document at every finderStep'th place
}

const finderStep = 64

func newDocFinder(starts []uint32, places uint32) docFinder {
	f := docFinder{append(starts, places), make([]uint32, 0, places/finderStep+1)}
	for doc := range starts {
		for uint32(len(f.near))*finderStep < f.starts[doc+1] {
			f.near = append(f.near, uint32(doc))
		}
	}
	return f
}

func (f *docFinder) find(place uint32) uint32 {
	doc := f.near[place/finderStep]
	for f.starts[doc+1] <= place {
		doc++
	}
	return doc
}
