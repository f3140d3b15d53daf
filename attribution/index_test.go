package attribution

import (
	"bytes"
	"errors"
	"os"
	"testing"
)

func TestIndexStaysSmallAndHoldsNoText(t *testing.T) {
	w := newWorld(t)
	for range 30 {
		w.write(1, "a.go", "")
		w.write(1, "a.go", coupon)
	}
	w.wantWriters("a.go", "1111")
	x, err := w.store.Open("test")
	w.must(err)
	defer x.Close()
	for _, f := range x.files {
		if data, _ := os.ReadFile(f.Path()); bytes.Contains(data, []byte("Coupon")) || len(x.files) > 2*tiers.Fanout {
			t.Errorf("%s, one of %d files, holds %q", f.Path(), len(x.files), data)
		}
	}
	w.write(1, "a.go", voucher)
	if err := x.Writer().Publish(t.Context(), x.Coverage, w.Current); !errors.Is(err, ErrOvertaken) {
		t.Errorf("a stale writer got %v", err)
	}
	if other, err := w.store.Open("another store"); err != nil || other.Records != 0 || len(other.files) != 0 {
		t.Errorf("another store's index is %+v, %v", other, err)
	}
}
