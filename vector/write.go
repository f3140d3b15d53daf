package vector

import (
	"cmp"
	"fmt"
	"slices"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
	"ctx/vector/kernel"
)

const (
	maxDim = 8192 // so that a row's table entries add up in 16 bits
	// releaseEvery is how many rows a merge reads before it lets go of their pages.
	releaseEvery = 8192
)

// entry is a row to write, and where its vector is.
type entry struct {
	Row
	file, index uint32
}

// Write makes a file of rows, in any order, and their vectors. The prefilter works
// best if centre is near their mean. Files with one centre give the same results
// however the rows are spread over them.
func Write(fs vfs.FS, dir string, centre []float32, rows []Row, vectors [][]float32) (blob.Draft, error) {
	if len(rows) != len(vectors) {
		return blob.Draft{}, fmt.Errorf("%d rows have %d vectors", len(rows), len(vectors))
	}
	return write(fs, dir, centre, entriesOf(rows), func(e entry) []float32 { return vectors[e.index] })
}

// InMemory is Write for a file that never touches the disk.
func InMemory(centre []float32, rows []Row, vectors [][]float32) (f *File, err error) {
	b := blob.InMemory(Format, func(w *blob.Writer) {
		err = writeSections(w, centre, entriesOf(rows), func(e entry) []float32 { return vectors[e.index] })
	})
	return fileOf(b, nil), err
}

func entriesOf(rows []Row) []entry {
	entries := make([]entry, len(rows))
	for i, row := range rows {
		entries[i] = entry{Row: row, index: uint32(i)}
	}
	return entries
}

// Mean returns the mean of vectors of one length.
func Mean(vectors [][]float32) (mean []float32) {
	for i, vector := range vectors {
		if i == 0 {
			mean = make([]float32, len(vector))
		}
		for d, v := range vector {
			mean[d] += v / float32(len(vectors))
		}
	}
	return mean
}

// Centre returns the centre that the file was written with.
func (f *File) Centre() []float32 { return slices.Clone(blob.Slice[float32](f.centre, 0, f.dim)) }

// Merge makes one file of the rows that keep accepts, or of all if it is nil.
// It streams the vectors, holds about 50 bytes a row, and guards its own reads.
func Merge(fs vfs.FS, dir string, centre []float32, files []*File, keep func(Row) bool) (draft blob.Draft, err error) {
	total, read := 0, 0
	for _, f := range files {
		total += f.Len()
	}
	err = blob.Guard(func() error {
		entries := make([]entry, 0, total)
		for n, f := range files {
			for i := range f.Len() {
				if row := f.Row(i); keep == nil || keep(row) {
					entries = append(entries, entry{row, uint32(n), uint32(i)})
				}
			}
		}
		draft, err = write(fs, dir, centre, entries, func(e entry) []float32 {
			read++
			if read%releaseEvery == 0 {
				for _, f := range files {
					f.blob.Release()
				}
			}
			return files[e.file].rows(int(e.index), 1)
		})
		return err
	})
	return draft, err
}

func write(fs vfs.FS, dir string, centre []float32, entries []entry, vectorOf func(entry) []float32) (blob.Draft, error) {
	w := blob.Create(fs, dir, Format)
	defer w.Abort()
	if err := writeSections(w, centre, entries, vectorOf); err != nil {
		return blob.Draft{}, err
	}
	return w.Finish()
}

func writeSections(w *blob.Writer, centre []float32, entries []entry, vectorOf func(entry) []float32) error {
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.Doc, b.Doc), cmp.Compare(a.Start, b.Start)) })
	w.Section("vectors")
	for _, e := range entries {
		vector := vectorOf(e)
		if len(vector) != len(centre) || len(vector) == 0 || len(vector) > maxDim {
			return fmt.Errorf("a vector has %d dimensions and the centre %d: they must be equal, from 1 to %d", len(vector), len(centre), maxDim)
		}
		w.Append(blob.AsBytes(vector))
	}
	w.Put("centre", blob.AsBytes(centre))

	w.Section("signs")
	signs, factors := make([]byte, signBytes(len(centre))*kernel.BlockRows), make([]float32, 0, 2*len(entries))
	for block := range slices.Chunk(entries, kernel.BlockRows) {
		clear(signs)
		for i, e := range block {
			scale, offset := encodeSigns(signs[i:], vectorOf(e), centre)
			factors = append(factors, scale, offset)
		}
		w.Append(signs)
	}
	w.Put("factors", blob.AsBytes(factors))
	writeRows(w, entries)
	return nil
}

func writeRows(w *blob.Writer, entries []entry) {
	w.Section("docs")
	for _, e := range entries {
		w.Append(blob.AsBytes([]uint32{e.Doc}))
	}
	w.Section("spans")
	for _, e := range entries {
		w.Append(blob.AsBytes([]uint32{e.Start, e.End}))
	}
	w.Section("hashes")
	byHash := make([]uint32, len(entries))
	for i, e := range entries {
		w.Append(blob.AsBytes([]uint64{e.Hash}))
		byHash[i] = uint32(i)
	}
	slices.SortFunc(byHash, func(a, b uint32) int { return cmp.Compare(entries[a].Hash, entries[b].Hash) })
	w.Put("byHash", blob.AsBytes(byHash))
}
