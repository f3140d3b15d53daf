package record

import (
	"encoding/hex"
	"fmt"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

// Stored ids and bytes must never change.
func TestIDsAreFrozen(t *testing.T) {
	for want, got := range map[string]ID{
		"ddcd66da25ad08b3fde445532063f593": SessionID("claude", "s"),
		"32390b22a084f3b9fe85222571e956da": EventID("claude", "s", "k"),
		"4bb691b1df55cc5624a58b9ef5cbd130": OriginID("claude", "k"),
		"ae10257abaa453e0d745528a6ff57db3": SourceID("claude", "/p"),
	} {
		if got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestStoredForm(t *testing.T) {
	const id = "ab000000000000000000000000000000"
	const want = "01" + id + "02" + // an event, its id, revision 2
		"0801" + "0a01" + // 4: user, 5: message
		"1b026869" + // 13: "hi"
		"2107" + "0303696d67" + "0409" + // 16: {1: "img", 2: 9}
		"7807" // 60: sequence 7
	r := Record{ID{0xab}, 2, &Event{Role: User, Type: Message, Text: "hi", Omitted: []Omission{{"img", 9}}, Sequence: 7}}
	if got, _ := Append(nil, r); hex.EncodeToString(got) != want {
		t.Errorf("got  %x\nwant %s", got, want)
	}
	// A later version may add fields, here 20 and 70.
	later, _ := hex.DecodeString(want[:len(want)-4] + "290178" + "7807" + "8c0105")
	if got, _, err := Decode(string(later)); err != nil || !reflect.DeepEqual(got, r) {
		t.Errorf("got %+v, %v", got.Body, err)
	}
}

func TestRoundTrip(t *testing.T) {
	bodies := rapid.OneOf(bodyOf[Event](), bodyOf[Session](), bodyOf[Cursor](), bodyOf[Root](), bodyOf[Raw]())
	rapid.Check(t, func(t *rapid.T) {
		r := Record{rapid.Make[ID]().Draw(t, "id"), rapid.Uint32().Draw(t, "revision"), bodies.Draw(t, "body")}
		stored, digest := Append(nil, r)
		got, content, err := Decode(string(stored))
		// Printed, an empty list and a missing one are the same.
		if err != nil || content.Digest() != digest || got.ID != r.ID || got.Revision != r.Revision || fmt.Sprintf("%+v", got.Body) != fmt.Sprintf("%+v", r.Body) {
			t.Fatalf("got %+v (%v), want %+v", got.Body, err, r.Body)
		}
	})
}

func bodyOf[T any, P interface {
	*T
	Body
}]() *rapid.Generator[Body] {
	return rapid.Map(rapid.Make[T](), func(body T) Body { return P(&body) })
}

func TestDigestIgnoresWhereAnEventWasFound(t *testing.T) {
	digest := func(e Event) uint64 {
		_, sum := Append(nil, Record{Body: &e})
		return sum
	}
	if base := digest(Event{Text: "a"}); base != digest(Event{Text: "a", Sequence: 4, Source: ID{1}, Position: 9}) || base == digest(Event{Text: "b"}) {
		t.Error("the digest must follow the content alone")
	}
}
