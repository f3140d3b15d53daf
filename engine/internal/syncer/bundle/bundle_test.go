package bundle

import (
	"errors"
	"slices"
	"testing"
)

func TestEveryChangedByteIsRefused(t *testing.T) {
	key := NewKey()
	name := key.NewName(7)
	sealed, err := key.Seal(Header{Name: name, Records: 1}, []byte("a pack"))
	if err != nil {
		t.Fatal(err)
	}
	if _, packed, err := key.Open(name, sealed); err != nil || string(packed) != "a pack" || key.Rank(name) != 7 {
		t.Fatalf("got %q, %v, of rank %d", packed, err, key.Rank(name))
	}
	refused := func(what string, key *Key, name string, sealed []byte) {
		if _, _, err := key.Open(name, sealed); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s gave %v", what, err)
		}
	}
	for i := range sealed {
		changed := slices.Clone(sealed)
		changed[i] ^= 1
		refused("a changed byte", key, name, changed)
		refused("a cut", key, name, sealed[:i])
	}
	refused("one more byte", key, name, append(slices.Clone(sealed), 0))
	refused("another name", key, key.NewName(7), sealed)
	refused("another key", NewKey(), name, sealed)
}

func TestAKeyIsReadAsPeopleSaveIt(t *testing.T) {
	text := NewKey().Text()
	wide := "\xff\xfe"
	for _, c := range []byte(text + "\r\n") {
		wide += string([]byte{c, 0})
	}
	for _, saved := range []string{text, "\ufeff" + text + "\r\n", "# ctx\n\n  " + text + " \n", wide} {
		if key, err := ParseKey(saved); err != nil || key.Text() != text {
			t.Errorf("%q gave %v", saved, err)
		}
	}
	if _, err := ParseKey(text[:len(text)-1]); err == nil {
		t.Error("a cut key was taken")
	}
}

func TestGaps(t *testing.T) {
	have := Spans{}.With(Span{"b", 2, 2}, Span{"a", 6, 9}, Span{"a", 1, 2}, Span{"a", 3, 3}, Span{"a", 7, 8})
	if got, want := have.Gaps(), (Spans{{"a", 4, 5}, {"b", 1, 1}}); !slices.Equal(got, want) || len(have) != 3 {
		t.Errorf("%v has the gaps %v", have, got)
	}
}
