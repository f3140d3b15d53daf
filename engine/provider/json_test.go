package provider

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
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

// plainPrefix is parser.prefix by jsontext.
func plainPrefix(text string) int {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if _, err := decoder.ReadValue(); err != nil {
		return 0
	}
	return int(decoder.InputOffset())
}

func checkAgainstJSONText(t rapid.TB, text string) {
	var p parser
	end := p.prefix(text)
	if want := plainPrefix(text); end != want {
		t.Fatalf("the value in %q ends at %d, want %d", text, end, want)
	}
	if end == 0 {
		return
	}
	for _, n := range p.nodes {
		raw := text[n.start:n.end]
		if plainPrefix(raw) != len(raw) {
			t.Fatalf("%q has the node %q", text, raw)
		}
	}
}

func TestTheParserAgreesWithJSONText(t *testing.T) {
	const valid = ` {"a":[1,-0.5e+3,0,{},[],"0123456789\n\"\\\/\b\f\r\t\u00e9é!#[] and a tail of more than sixteen bytes\n"],"\ud83d\ude00":null, "c" : {"":[true,false]}} `
	edits := []string{"", "\x00", "\x1f", "\x7f", "\xa2", "\xdc", "\xff", `\ud83d`, `\u+123`, `\u1_23`}
	edits = append(edits, strings.Split(`{}[]:,"\ 01-+.eEuxn`+"\n", "")...)
	for at := range len(valid) {
		checkAgainstJSONText(t, valid[:at])
		checkAgainstJSONText(t, valid[at:])
		for _, edit := range edits {
			checkAgainstJSONText(t, valid[:at]+edit+valid[at:])
			checkAgainstJSONText(t, valid[:at]+edit+valid[at+1:])
		}
	}
	for _, depth := range []int{maxDepth, maxDepth + 1} {
		text := strings.Repeat("[", depth) + strings.Repeat("]", depth)
		if got, want := new(parser).prefix(text), plainPrefix(text); got != want {
			t.Errorf("%d arrays end at %d, want %d", depth, got, want)
		}
	}
}

// FuzzJSON holds the parser to jsontext on what is valid, and to encoding/json on what that means.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		` {"a":[1,-2.5e+3,{},[]],"b\n":null,"c":true} `, `"\ud83d\ude00\ud83d\u0041\ude00\/\b\f\\"`, `["\\","\\\"", "0123456789abcdef\"x"]`,
		`{"a":}`, `[1,]`, `"\u12"`, `"\`, `-`, "[\x00]", `{"a" 1}`, `[NaN]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkAgainstJSONText(t, text)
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
