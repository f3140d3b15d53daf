// Package render turns the engine's answers into text for people and agents.
// The CLI and the MCP server share it, so they use the same words.
package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"ctx/engine"
	"ctx/engine/excerpt"
	"ctx/segment/analysis"
)

// Style is how a piece of text looks on a terminal.
type Style string

// The styles.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Dim     Style = "2"
	Alert   Style = "33"
	Matched Style = "1;31"
	Heading Style = "1;4"
	Italic  Style = "3"
	Link    Style = "4"
	Code    Style = "36"
)

// Printer collects text. Nothing that passes through it can steer a terminal.
type Printer struct {
	Colour bool
	Width  int // the columns to wrap to; 0 for none
	// Call spells a follow-up for the reader. Nil spells a shell command.
	Call func(Call) string
	// DataRoot is the one that the command line named, which a follow-up must name too.
	DataRoot string
	// Team says that a follow-up must ask the team too.
	Team bool
	// Mask hides the credentials in what the user typed. Nil is engine.Mask.
	Mask func(string) string

	out       strings.Builder
	finder    *analysis.Finder // of the words to highlight
	followUps []string         // the commands that were spelt
}

// Call is a follow-up that the reader can make, such as showing a session.
type Call struct {
	Command string // as on the command line, such as "show session"
	ID      string
	Options []Option
}

// Option is a flag of a Call. One without a value is a switch.
type Option struct{ Name, Value string }

func (p *Printer) spell(command, id string, options ...Option) string {
	if p.Team {
		options = append(slices.Clip(options), Option{Name: "team"})
	}
	if p.Call != nil {
		return p.Call(Call{command, id, options})
	}
	words := append(strings.Fields(command), id)
	for _, o := range options {
		words = append(words, "--"+o.Name)
		if o.Value != "" {
			words = append(words, o.Value)
		}
	}
	spelt := CtxCommand(p.DataRoot, words...)
	if p.Width > 0 {
		p.followUps = append(p.followUps, spelt)
	}
	return spelt
}

// CtxCommand spells a run of ctx for a shell. It names the data root, unless that is empty.
func CtxCommand(dataRoot string, words ...string) string {
	words = append([]string{"ctx"}, words...)
	if dataRoot != "" {
		words = append(words, "--data-root", dataRoot)
	}
	return ShellCommand(words)
}

// ShellCommand quotes words so that a shell reads each as text.
func ShellCommand(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i], _ = syntax.Quote(Clean(word), syntax.LangBash) // fails only on a NUL, which Clean replaces
	}
	return strings.Join(quoted, " ")
}

// Printf adds text in a style. The commands that the format quotes gain the data root.
func (p *Printer) Printf(style Style, format string, args ...any) {
	format = namingRoot(format, strings.ReplaceAll(p.DataRoot, "%", "%%"))
	p.add(style, Clean(fmt.Sprintf(format, args...)))
}

// paint writes clean text in a style.
func (p *Printer) paint(style Style, text string) {
	if line := strings.TrimRight(text, "\n"); p.Colour && style != Plain && line != "" {
		text = "\x1b[" + string(style) + "m" + line + reset + text[len(line):]
	}
	p.out.WriteString(text)
}

// typed masks a part of the request that is printed back. All else comes masked from the engine.
func (p *Printer) typed(text string) string {
	if p.Mask == nil {
		return engine.Mask(text)
	}
	return p.Mask(text)
}

// Linef adds a plain line.
func (p *Printer) Linef(format string, args ...any) { p.Printf(Plain, format+"\n", args...) }

// indented adds stored text under a heading. The margin keeps it from passing for ours.
func (p *Printer) indented(text string) {
	for line := range strings.Lines(strings.TrimRight(Clean(text), " \t\n")) {
		line = strings.TrimRight(line, "\n")
		if line != "" {
			p.add(Plain, "  "+line)
		}
		p.out.WriteByte('\n')
	}
}

func (p *Printer) String() string { return p.wrapped(p.out.String()) }

// Clean drops terminal codes, control characters and marks that reorder text.
// A control that parts words, as in a progress bar or `find -print0`, becomes a space.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\r' || r == 0 || r == '\f' || r == '\v' {
			return ' '
		}
		if r != '\n' && r != '\t' && unicode.IsControl(r) || r >= 0x202a && unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, strings.ReplaceAll(excerpt.Plain(text), "\r\n", "\n"))
}

// OneLine keeps a name, such as a path, from breaking its line.
func OneLine(name string) string { return strings.ReplaceAll(name, "\n", `\n`) }

// JSON writes a value on one line. Control characters are all escaped.
func JSON[T any](w io.Writer, value T) error {
	return excerpt.NewJSONEncoder(w).Encode(value)
}

func (p *Printer) field(name, value string) {
	if value != "" {
		p.Linef("%s: %s", name, value)
	}
}
