// Package vector stores unit vectors in immutable mapped files and finds the
// documents nearest to a query. A document has a vector for each window of its
// text; the text itself is not stored.
//
// The sections of a file, with rows in order of document and start:
//
//	vectors  f32 [rows][dimensions]
//	centre   f32 [dimensions], near the mean of the vectors
//	signs    a bit for each dimension of each row: is it above the centre? In the
//	         layout of kernel.SumCodes, with rows and dimensions padded to 32
//	factors  f32 [rows][2], the scale and offset that turn signs into an estimate
//	docs     u32 [rows]
//	spans    u32 [rows][2], start and end
//	hashes   u64 [rows]
//	byHash   u32 [rows], the row numbers in order of hash
//
// All reading must run inside blob.Guard. A File may be shared by goroutines.
package vector

import (
	"os"
	"slices"
	"sort"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

// Format identifies vector files.
var Format = blob.Format{Kind: "vecs", Version: 1}

// Row says what a vector stands for.
type Row struct {
	Doc        uint32
	Start, End uint32 // the window's place in the document
	Hash       uint64 // of the window's text
}

// File is an open vector file.
type File struct {
	blob   *blob.File
	handle *os.File // for rescoring scattered rows
	dim    int

	vectors, centre, signs, factors, docs, spans, hashes, byHash blob.Section
}

// Open maps the file at path.
func Open(path string) (*File, error) {
	b, err := blob.Open(path, Format)
	if err != nil {
		return nil, err
	}
	handle, err := vfs.Open(path)
	if err != nil {
		b.Close()
		return nil, err
	}
	return fileOf(b, handle), nil
}

func fileOf(b *blob.File, handle *os.File) *File {
	f := &File{
		blob: b, handle: handle,
		vectors: b.Section("vectors"), centre: b.Section("centre"), signs: b.Section("signs"), factors: b.Section("factors"),
		docs: b.Section("docs"), spans: b.Section("spans"), hashes: b.Section("hashes"), byHash: b.Section("byHash"),
	}
	f.dim = f.centre.Len() / 4
	return f
}

// Close unmaps the file.
func (f *File) Close() {
	f.blob.Close()
	_ = f.handle.Close() // it was only read
}

// Len is the number of rows.
func (f *File) Len() int { return f.docs.Len() / 4 }

// Size is the file's length in bytes.
func (f *File) Size() int64 { return f.blob.Size() }

// Row returns row i.
func (f *File) Row(i int) Row {
	span := blob.Slice[uint32](f.spans, 2*i, 2)
	return Row{f.doc(i), span[0], span[1], blob.At[uint64](f.hashes, i)}
}

func (f *File) doc(i int) uint32 { return blob.At[uint32](f.docs, i) }

// rows returns n vectors from row i on, inside the map.
func (f *File) rows(i, n int) []float32 { return blob.Slice[float32](f.vectors, i*f.dim, n*f.dim) }

// Lookup returns a copy of the vector of a row with that hash, or nil, so that
// equal text is embedded once.
func (f *File) Lookup(hash uint64) []float32 {
	row := func(i int) int { return int(blob.At[uint32](f.byHash, i)) }
	i := sort.Search(f.Len(), func(i int) bool { return blob.At[uint64](f.hashes, row(i)) >= hash })
	if i == f.Len() || blob.At[uint64](f.hashes, row(i)) != hash {
		return nil
	}
	return slices.Clone(f.rows(row(i), 1))
}
