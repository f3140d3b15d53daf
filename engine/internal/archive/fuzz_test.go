package archive

import (
	"errors"
	"testing"

	"ctx/engine/internal/archive/pack"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

func FuzzManifest(f *testing.F) {
	m := Manifest{Store: "s", MinReader: 1, Packs: []pack.Part{{Name: "a.pack", Records: 3, Size: 100}}, Forgets: Forgets{Entered: 1}}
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
			pack.NewSet("", m.Packs).Close()
		} else if !errors.Is(err, blob.ErrCorrupt) && !errors.Is(err, ErrNewer) {
			t.Error(err)
		}
	})
}
