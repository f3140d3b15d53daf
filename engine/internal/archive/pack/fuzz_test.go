package pack

import (
	"errors"
	"math"
	"os"
	"testing"

	"ctx/engine/record"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs/faultfs"
)

func samplePack(f *testing.F, dir string) (*Writer, blob.Draft) {
	w := NewWriter(faultfs.New(faultfs.Error, math.MaxInt), dir)
	for _, body := range []record.Body{&record.Event{Text: "hello"}, nil, &record.Root{Path: "r"}} {
		stored, _ := record.Append(nil, record.Record{Revision: 1, Body: body})
		w.Add(string(stored), body)
	}
	draft, err := w.Finish()
	if err != nil {
		f.Fatal(err)
	}
	return w, draft
}

// FuzzPack gives the reader packs whose checksums are right and whose content is not.
func FuzzPack(f *testing.F) {
	dir := f.TempDir()
	w, _ := samplePack(f, dir)
	ends, counts := blob.AsBytes(w.ends), blob.AsBytes(w.counts)
	f.Add(w.compressed, ends, counts, []byte{})
	f.Add(w.compressed, ends, counts, blob.AsBytes([]uint32{2, 1 << 31, math.MaxUint32}))
	f.Add(w.compressed[1:], ends, counts[:2], []byte{})
	f.Add(w.compressed, []byte("\xff\xff\xff\xff\xff\xff\xff\x7f"), []byte("\x09\x00\x00\x00"), []byte{1})
	f.Fuzz(func(t *testing.T, blocks, ends, counts, places []byte) {
		out := blob.Create(faultfs.New(faultfs.Error, math.MaxInt), dir, Format)
		out.Put("blocks", blocks)
		out.Put("ends", ends)
		out.Put("counts", counts)
		out.Put("places", places)
		draft, err := out.Finish()
		if err != nil {
			t.Fatal(err)
		}
		defer os.Remove(draft.Path)
		var damage error
		n := 0
		for range Records(draft.Path, PartOf(draft, 3), &damage) {
			n++
		}
		if n != 3 || damage != nil && !errors.Is(damage, blob.ErrCorrupt) {
			t.Errorf("%d records, %v", n, damage)
		}
	})
}
