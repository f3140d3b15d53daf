package archive

import (
	"errors"
	"math"
	"os"
	"testing"

	"ctx/engine/record"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs/faultfs"
)

func samplePack(f *testing.F, dir string) (*packWriter, blob.Draft) {
	w := newPackWriter(faultfs.New(faultfs.Error, math.MaxInt), dir)
	for _, body := range []record.Body{&record.Event{Text: "hello"}, nil, &record.Root{Path: "r"}} {
		stored, _ := record.Append(nil, record.Record{Revision: 1, Body: body})
		w.add(string(stored), body)
	}
	draft, err := w.finish()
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
		out := blob.Create(faultfs.New(faultfs.Error, math.MaxInt), dir, PackFormat)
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
		for range readPack(draft.Path, partOf(draft, 3), &damage) {
			n++
		}
		if n != 3 || damage != nil && !errors.Is(damage, blob.ErrCorrupt) {
			t.Errorf("%d records, %v", n, damage)
		}
	})
}

func FuzzManifest(f *testing.F) {
	_, draft := samplePack(f, f.TempDir())
	m := Manifest{Store: "s", MinReader: 1, Packs: []Part{partOf(draft, 3)}, Forgets: Forgets{Entered: 1}}
	m.dropIndex()
	m.Dead.AddRange(1, 3)
	seed, _ := m.encode()
	f.Add(seed.Meta, seed.Attachment)
	f.Add(seed.Encode(), seed.Attachment[:5])
	f.Add([]byte(`{"min_reader":99}`), []byte{})
	f.Fuzz(func(t *testing.T, meta, attachment []byte) {
		shelf.Decode(meta)
		m, err := decodeManifest(shelf.Shelf{}, shelf.Manifest{Meta: meta, Attachment: attachment})
		if err == nil {
			newGeneration(shelf.Shelf{}, m).Unpin()
		} else if !errors.Is(err, blob.ErrCorrupt) && !errors.Is(err, ErrNewer) {
			t.Error(err)
		}
	})
}
