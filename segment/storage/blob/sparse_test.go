package blob_test

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"testing"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

func TestSparseSliceChecksWhatItReads(t *testing.T) {
	format, values := blob.Format{Kind: "test", Version: 1}, make([]uint32, 5000)
	for i := range values {
		values[i] = uint32(i)
	}
	w := blob.Create(vfs.OS{}, t.TempDir(), format)
	w.Put("first", []byte("x"))
	w.Put("values", blob.AsBytes(values))
	draft, err := w.Finish()
	if err != nil {
		t.Fatal(err)
	}
	sound, _ := os.ReadFile(draft.Path)
	flipped := slices.Clone(sound)
	flipped[4200] ^= 1
	for _, c := range []struct {
		file []byte
		i, n int
		want error
	}{
		{sound, 0, 1, nil}, {sound, 1000, 3000, nil}, {sound, 4990, 10, nil}, {sound, 7, 0, nil},
		{sound, 4990, 11, blob.ErrCorrupt}, {flipped, 1000, 20, blob.ErrCorrupt}, {sound[:5000], 1100, 1, blob.ErrCorrupt},
	} {
		f, err := blob.Open(draft.Path, format)
		if err != nil {
			t.Fatal(err)
		}
		err = blob.Guard(func() error {
			for range 2 { // through the handle, then through the map
				if got := blob.SparseSlice[uint32](new(blob.Sparse), bytes.NewReader(c.file), f.Section("values"), c.i, c.n); !slices.Equal(got, values[c.i:][:c.n]) {
					t.Errorf("%d values from %d are wrong", c.n, c.i)
				}
			}
			return nil
		})
		f.Close()
		if !errors.Is(err, c.want) {
			t.Errorf("%d values from %d gave the error %v", c.n, c.i, err)
		}
	}
}
