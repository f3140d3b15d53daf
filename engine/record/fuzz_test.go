package record

import (
	"reflect"
	"testing"
)

// FuzzDecode checks that whatever decodes is stored and read back the same.
func FuzzDecode(f *testing.F) {
	for _, body := range []Body{
		nil, &Event{Session: NewID("s"), Time: -1, Text: "é", Omitted: []Omission{{"image", 9}}, Sequence: 2},
		&Session{Native: "s", Labels: "a\x00\x00"}, &Cursor{Path: "p", Problems: []Problem{{"c", 1, 2}}, Gone: true}, &Root{Path: "p"}, &Raw{Data: "d"},
	} {
		stored, _ := Append(nil, Record{NewID("r"), 1, body})
		f.Add(string(stored))
		f.Add(string(stored[:len(stored)-1]))
	}
	f.Fuzz(func(t *testing.T, data string) {
		r, _, err := Decode(data)
		if err != nil || r.Body == nil {
			return
		}
		stored, digest := Append(nil, r)
		if again, read, err := Decode(string(stored)); err != nil || read.Digest() != digest || !reflect.DeepEqual(again, r) {
			t.Errorf("%+v became %+v (%v)", r, again, err)
		}
	})
}
