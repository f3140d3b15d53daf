package provider

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// plain converts a value to what encoding/json gives for it.
func plain(v JSON) any {
	switch {
	case v.IsObject():
		members := map[string]any{}
		for name, member := range v.Fields() {
			members[name] = plain(member)
		}
		return members
	case v.IsArray():
		items := []any{}
		for _, item := range v.Items() {
			items = append(items, plain(item))
		}
		return items
	case v.IsString():
		return v.Str()
	case v.IsNumber():
		return json.Number(v.Raw())
	case v.IsNull():
		return nil
	}
	return v.Bool()
}

// FuzzJSON holds the parser to encoding/json on all that is valid.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		` {"a":[1,-2.5e+3,{},[]],"b\n":null,"c":true} `, `"\ud83d\ude00\ud83d\u0041\ude00\/\b\f\\"`, `["\\","\\\"", "0123456789abcdef\"x"]`,
		`{"a":}`, `[1,]`, `"\u12"`, `"\`, `-`, "[\x00]", `{"a" 1}`, `[NaN]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value := ParseJSON(text)
		got := plain(value)
		if !json.Valid([]byte(text)) || !utf8.ValidString(text) {
			return
		}
		var want any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil || !value.Exists() || !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, want %#v (%v)", got, want, err)
		}
	})
}

func TestNoCutOfAnObjectParses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(rapid.String(), rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("a\"\\}\n\x01é😀"))))).Draw(t, "object")
		text, _ := json.Marshal(want)
		if got, _ := json.Marshal(plain(ParseJSON(string(text)))); string(got) != string(text) {
			t.Fatalf("read %s as %s", text, got)
		}
		if cut := text[:rapid.IntRange(0, len(text)-1).Draw(t, "cut")]; ParseJSON(string(cut)).Exists() {
			t.Fatalf("%s parses", cut)
		}
	})
}

func TestJSONAccess(t *testing.T) {
	v := ParseJSON(`{"a":{"b":[7,{"c":"x"}]},"d.e":"12","f":false,"g":[],"h":1.5}`)
	got := fmt.Sprintln(v.Get("a.b.1.c").Str(), v.Get("a.b.2.c").Exists(), v.Member("d.e").Int(), v.Get("h").Int(), v.Get("a.b").Verbatim(), v.Without("a"))
	if want := `x false 12 1 [7,{"c":"x"}] {"d.e":"12","h":1.5}` + "\n"; got != want {
		t.Errorf("got %s", got)
	}
}
