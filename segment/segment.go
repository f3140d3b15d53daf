// Package segment is an inverted index in immutable, memory-mapped files.
//
// A Builder collects documents and writes them as one Segment, Merge joins
// segments, and an Index searches a list of them as if they were one:
//
//	plan := segment.NewIndex(segments).Prepare(analysis.Parse("why did the push fail"))
//	hits := plan.Top(10, segment.Filter{}, nil)
//
// All reading must run inside blob.Guard, which turns damage into an error.
// Segments and indexes may be shared by goroutines; builders and plans may not.
// Results never point into the map.
//
// A segment is a blob file with these sections, little-endian:
//
//	terms      dictionary (dictionary.go) of each term's postings (postings.go)
//	tags       dictionary of each tag's documents (tags.go)
//	words      dictionary of readable words, for suggestions (suggest.go) and literals (holding.go)
//	values N   column N: a value of the column's width for each document
//	order N    if column N is sorted: its documents by value, with fences and hints (order.go)
//	lengths    for each document, u8 code of its length in words (score.go)
//	meta       u64 documents that have words, u64 the sum of their typicalLength,
//	           then for each column: its name, a zero byte, u8 width, u8 1 if sorted
package segment

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/segment/storage/blob"
)

// Format identifies segment files. Its version also covers the analyzer: any
// change to the terms that a text gives needs a new one.
var Format = blob.Format{Kind: "segm", Version: 7}

var le = binary.LittleEndian

// Segment is an open segment file.
type Segment struct {
	file               *blob.File
	terms, tags, words dictionary
	lengths            blob.Section
	schema             []Column
	columns            []column
	totals             totals
}

// totals are the statistics that BM25 needs.
type totals struct{ texts, words uint64 }

const totalsSize = 16

func (t *totals) add(other totals) {
	t.texts += other.texts
	t.words += other.words
}

func encodeMeta(t totals, columns []Column) []byte {
	meta := le.AppendUint64(le.AppendUint64(nil, t.texts), t.words)
	for _, c := range columns {
		var sorted byte
		if c.Sorted {
			sorted = 1
		}
		meta = append(append(meta, c.Name...), 0, byte(c.Width), sorted)
	}
	return meta
}

// Open maps the segment at path, at the same cost for any size. A segment of
// another format version or with other columns is blob.ErrVersion.
func Open(path string, columns []Column) (*Segment, error) {
	file, err := blob.Open(path, Format)
	if err != nil {
		return nil, err
	}
	return read(file, columns)
}

// read returns the segment in a file, which it closes if it fails.
func read(file *blob.File, columns []Column) (*Segment, error) {
	s := withoutColumns(file)
	s.schema, s.columns = columns, openColumns(file, columns)
	err := blob.Guard(func() error {
		meta := file.Section("meta")
		head := meta.Bytes(0, totalsSize)
		s.totals = totals{le.Uint64(head), le.Uint64(head[8:])}
		if !bytes.Equal(meta.All(), encodeMeta(s.totals, columns)) {
			return fmt.Errorf("%s has other columns than this ctx reads: %w", file.Path(), blob.ErrVersion)
		}
		return nil
	})
	if err != nil {
		file.Close()
		return nil, err
	}
	return s, nil
}

// withoutColumns returns a file's dictionaries and lengths.
func withoutColumns(file *blob.File) *Segment {
	return &Segment{
		file:    file,
		terms:   openDictionary(file, "terms"),
		tags:    openDictionary(file, "tags"),
		words:   openDictionary(file, "words"),
		lengths: file.Section("lengths"),
	}
}

// Close unmaps the segment. No index that holds it may be used afterwards.
func (s *Segment) Close() { s.file.Close() }

// Len is the number of documents.
func (s *Segment) Len() int { return s.lengths.Len() }

// Release drops the segment's pages from the resident set. It stays usable.
func (s *Segment) Release() { s.file.Release() }

// Index is a list of segments, whose documents are numbered consecutively.
type Index struct {
	segments []*Segment
	bases    []uint32 // each segment's first document, then the number of documents
	totals   totals
	dead     *roaring.Bitmap
	live     func() *live
	ties     *tieColumns

	collection Collection // if it is a Sample
}

// NewIndex returns the index of segments, which stay the caller's to close.
func NewIndex(segments []*Segment) *Index {
	ix := &Index{segments: segments, bases: make([]uint32, len(segments)+1), dead: roaring.New()}
	for i, s := range segments {
		ix.bases[i+1] = ix.bases[i] + uint32(s.Len())
		ix.totals.add(s.totals)
	}
	ix.live = sync.OnceValue(ix.countLive)
	return ix
}

// Len is the number of documents.
func (ix *Index) Len() int { return int(ix.bases[len(ix.segments)]) }

// segmentOf returns which segment holds doc.
func (ix *Index) segmentOf(doc uint32) int {
	i := 0
	for doc >= ix.bases[i+1] {
		i++
	}
	return i
}
