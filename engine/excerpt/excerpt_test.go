package excerpt

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestAroundShowsTheRarestWordWithinItsLength(t *testing.T) {
	filler := rapid.StringOfN(rapid.RuneFrom([]rune("ab é購\n.")), 0, 600, -1)
	rapid.Check(t, func(t *rapid.T) {
		before, after, n := "common "+filler.Draw(t, "before")+" ", " "+filler.Draw(t, "after"), rapid.IntRange(40, 300).Draw(t, "n")
		marks := []Mark{{0, 6, 0, 1}, {len(before), len(before) + 4, 1, 5}}
		got := Around(before+"RARE"+after, marks, n)
		if !strings.Contains(got, "RARE") || utf8.RuneCountInString(got) > n || !utf8.ValidString(got) || strings.Contains(got, "\n") {
			t.Fatalf("%q", got)
		}
	})
}

func TestHead(t *testing.T) {
	for text, want := range map[string]string{" one\n two ": "one two", "exactly ten": "exactly ten", "one two three four": "one two…", "購購購購購購購購購購購購": "購購購購購購購購購購…"} {
		if got := Head(text, 11); got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31merror\x1b[0m: x\x1b[2K\x1b":                "error: x",
		"\x1b[1mtest \x1b(B\x1b[mpassed":                      "test passed",
		"\x1b]8;;file:///a.go\x1b\\a.go\x1b]8;;\x1b\\ is bad": "a.go is bad",
		"\x1b]0;title\a\x1b7saved\x1b8":                       "saved",
		"\x1b]no end\nnext\a \x1bword":                        "]no end\nnext\a word",
	} {
		if got := Plain(text); got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}
