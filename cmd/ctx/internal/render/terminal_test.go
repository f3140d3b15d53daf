package render

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/record"
)

func drawn(text string, p *Printer) string {
	p.body(engine.Event{Type: record.Message}, text)
	return p.String()
}

// named spells the styles so that they can be read.
var named = strings.NewReplacer(reset, "›", "\x1b[1m", "‹bold ", "\x1b[2m", "‹dim ", "\x1b[3m", "‹italic ", "\x1b[4m", "‹link ",
	"\x1b[36m", "‹code ", "\x1b[1;4m", "‹heading ", "\x1b[1;31m", "‹match ")

func TestMarkdownIsDrawn(t *testing.T) {
	for text, want := range map[string]string{
		"## The plan":                    "‹heading The plan›",
		"- **Run** `go *test*`, *twice*": "• ‹bold Run› ‹code go *test*›, ‹italic twice›",
		"see [the docs](a.md)":           "see ‹link the docs›‹dim  (a.md)›",
		"```go\n# **x**\n```\nend":       "‹dim   go›\n    ‹code # **x**›\n  end",
	} {
		if got := named.Replace(drawn(text, &Printer{Colour: true})); strings.TrimSpace(got) != want {
			t.Errorf("%q is drawn as %q", text, got)
		}
	}
	for _, text := range []string{"rm *.go *.ts", "a*b*c", "**/x/**", "f(*a, *b)", "__init__", "handlers[i](x)", "#12", "an odd ` mark", "&#27;[2J"} {
		if got := drawn(text, &Printer{Colour: true}); got != "  "+text+"\n" {
			t.Errorf("%q is changed to %q", text, got)
		}
	}
	if got := drawn("## **a**", &Printer{}); got != "  ## **a**\n" {
		t.Errorf("a pipe gets %q", got)
	}
}

func TestMatchesAreHighlightedAndLinesWrapped(t *testing.T) {
	p := &Printer{Colour: true, Width: 24}
	p.Highlight("the rejected push")
	call := p.spell("show session", "0123456789ab")
	p.Linef("%s", call)
	got := named.Replace(drawn("- the pushes were **not taken by any remote** at all", p))
	if want := call + "\n  • the ‹match pushes› were ‹bold not›\n    ‹bold taken by any remote›\n    at all\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestAnyTextFitsTheWidthAndCannotSteerTheTerminal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	parts := []string{
		"push", " ", " ", "\n", "\t", "**", "*", "`", "```", "[", "](", ")", "# ", "- ", "m", "数据", "e\u0301", strings.Repeat("x", 30),
		"\x1b", "\x1b[2J", "\x1b[8m", "[31m", "\x1b]0;title\a", "\u009b", "\x9b", "\r", "\b", "\u202e",
	}
	ours := regexp.MustCompile("\x1b\\[(0|1|2|3|4|36|1;4|1;31)m")
	for range 2000 {
		var text string
		for range random.IntN(40) {
			text += parts[random.IntN(len(parts))]
		}
		wide, narrow := &Printer{Colour: true}, &Printer{Colour: true, Width: narrowest + random.IntN(30)}
		narrow.Highlight("push")
		got := ours.ReplaceAllString(drawn(text, narrow), "")
		if got != Clean(got) {
			t.Fatalf("%q prints %q", text, got)
		}
		if letters := func(s string) string { return strings.Join(strings.Fields(Clean(s)), "") }; letters(got) != letters(drawn(text, wide)) {
			t.Fatalf("%q loses text: %q", text, got)
		}
		for row := range strings.Lines(got) {
			column := 0
			for _, r := range row {
				column += cellsOf(r, column)
			}
			if column > narrow.Width || strings.TrimSpace(row) != "" && !strings.HasPrefix(row, "  ") {
				t.Fatalf("%q at %d columns has the row %q", text, narrow.Width, row)
			}
		}
	}
}
