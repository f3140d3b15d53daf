package excerpt

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestProse(t *testing.T) {
	for text, want := range map[string]string{
		"## Fix\n\n1. **`build`** runs first\n---\n> - then `test`":                   "Fix\nbuild runs first\nthen test",
		"See [a.go](/src/a.go:12) and ![a chart](c.png).":                             "See a.go:12 and a chart.",
		"```sh\n# keep **this**\n```\ndone":                                           "# keep **this**\ndone",
		"To change a viewer into a contributor of the same team is very\n  slow.\nok": "To change a viewer into a contributor of the same team is very slow.\nok",
		"| a | b |\n|---|---|\n| 1 | 2 |":                                             "a, b\n1, 2",
		"__init__, a ** b, src/**/*.go, f[i](x.y), `**kwargs`, #12":                   "__init__, a ** b, src/**/*.go, f[i](x.y), **kwargs, #12",
	} {
		if got := Prose(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func marksOf(text, word string) []Mark {
	at := strings.Index(text, word)
	return []Mark{{at, at + len(word), 0, 1}}
}

func TestSentencesAreWhole(t *testing.T) {
	const text = "The build was red all week. A lock, e.g. the cache's, leaked. It is closed now.\nChanges:\nA sentence that is too long to fit beside the others."
	if got := Sentences(text, marksOf(text, "leaked"), 70); got != "A lock, e.g. the cache's, leaked. It is closed now." {
		t.Error(got)
	}
	if got := Sentences(text, nil, 40); got != "The build was red all week." {
		t.Error(got)
	}
}

func TestDigestKeepsTheOpeningAndTheMatch(t *testing.T) {
	filler := strings.Repeat("Another point, which takes up a line of its own here.\n", 5)
	text := "Fixed, in two steps.\n" + filler + "The lock leaked.\n" + filler
	if got := Digest(text, marksOf(text, "leaked"), 55); got != "Fixed, in two steps.\n… The lock leaked. …" {
		t.Errorf("%q", got)
	}
}

func TestChangesStartAtTheChange(t *testing.T) {
	const diff = " func total() {\n \tsum := 0\n-\treturn float(sum)\n+\treturn cents(sum)\n }\n@@\n-a line that is far away\n+another"
	if got := Changes(diff, marksOf(diff, "cents"), 50); got != "-\treturn float(sum)\n+\treturn cents(sum)\n }\n@@\n…" {
		t.Errorf("%q", got)
	}
}

func TestEveryCutKeepsTheMatchWithinItsLength(t *testing.T) {
	filler := rapid.StringOfN(rapid.RuneFrom([]rune("abcd  é購。\n.-+:`*[]()|#")), 0, 600, -1)
	rapid.Check(t, func(t *rapid.T) {
		text, n := filler.Draw(t, "before")+" RARE "+filler.Draw(t, "after"), rapid.IntRange(80, 300).Draw(t, "n")
		marks := marksOf(text, "RARE")
		const ellipses = 8
		for name, got := range map[string]string{"sentences": Sentences(text, marks, n), "digest": Digest(text, marks, n), "changes": Changes(text, marks, n)} {
			if !strings.Contains(got, "RARE") || utf8.RuneCountInString(got) > n+ellipses || !utf8.ValidString(got) {
				t.Fatalf("%s: %q", name, got)
			}
		}
		if prose := Prose(text); len(prose) > len(text) || !utf8.ValidString(prose) {
			t.Fatalf("prose: %q", prose)
		}
	})
}
