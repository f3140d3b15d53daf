package attribution

import (
	"bytes"
	"os"
	"testing"

	"ctx/attribution/internal/facts"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

func TestMergedFactsAnswerAlikeAndHoldNoText(t *testing.T) {
	w := newWorld(t)
	for range 3 {
		w.write(1, "a.go", "")
		w.write(1, "a.go", coupon)
	}
	w.wantWriters("a.go", "1111")
	merge := func(keep bool) *blob.File {
		return w.open(Merge(vfs.OS{}, t.TempDir(), w.index.files, func(Citation) bool { return keep }))
	}
	all, none := merge(true), merge(false)
	if data, _ := os.ReadFile(all.Path()); bytes.Contains(data, []byte("Coupon")) {
		t.Errorf("the file holds %q", data)
	}
	w.index.files = []*blob.File{all}
	w.wantWriters("a.go", "1111")
	for f := range facts.All(none) {
		t.Errorf("a merge kept %+v, which it was to drop", f)
	}
}
