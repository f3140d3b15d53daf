package provider

import (
	"fmt"
	"testing"
)

func TestTimesInAnyForm(t *testing.T) {
	for _, text := range []string{
		`1767261600.5`, `1767261600500`, `1767261600500000`, `1767261600500000000`, `"1767261600500"`, `"2026-01-01T10:00:00.5Z"`,
		`"2026-01-01T12:00:00.500+02:00"`, `"2026-01-01 10:00:00.5"`, `"2026-01-01 11:00:00.5 +0100 CET"`,
	} {
		if got := ParseJSON(text).Time(); got != 1767261600500 {
			t.Errorf("%s is %d", text, got)
		}
	}
	for _, text := range []string{`null`, `"soon"`, `-1`, `1e300`, `{}`, `"0001-01-01T00:00:00Z"`} {
		if got := ParseJSON(text).Time(); got != 0 {
			t.Errorf("%s is %d", text, got)
		}
	}
}

func TestSplit(t *testing.T) {
	for prompt, want := range map[string]string{
		"plain":                             "plain false;",
		"<r>1</r>\n<r a=b>2</r>\ntyped":     "<r>1</r> true;<r a=b>2</r> true;typed false;",
		"typed\n<r>1</r>\n<r>2</r>":         "typed false;<r>1</r>\n<r>2</r> true;",
		"what is <r>this</r> for?":          "what is <r>this</r> for? false;",
		"<r>never closed, or <rare></rare>": "<r>never closed, or <rare></rare> false;",
	} {
		var got string
		for text, injected := range Split(prompt, "r") {
			got += fmt.Sprintf("%s %t;", text, injected)
		}
		if got != want {
			t.Errorf("%q splits into %q", prompt, got)
		}
	}
}

func TestLocalPath(t *testing.T) {
	for location, want := range map[string]string{"file:///a%20b": "/a b", "file:///c%3A/x": "c:/x", "/a%20b": "/a%20b"} {
		if got := LocalPath(location); got != want {
			t.Errorf("%s is %q", location, got)
		}
	}
}
