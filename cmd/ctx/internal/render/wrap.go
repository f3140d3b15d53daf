package render

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

const (
	reset   = "\x1b[0m"
	tabStop = 8
	// narrowest is the least width worth wrapping to.
	narrowest = 20
)

// wrapped breaks the lines that are wider than p.Width. A follow-up stays on one line, to be copied.
func (p *Printer) wrapped(text string) string {
	if p.Width < narrowest {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if slices.ContainsFunc(p.followUps, func(call string) bool { return strings.Contains(line, call) }) {
			out.WriteString(line)
		} else {
			wrapLine(&out, line, p.Width)
		}
	}
	return out.String()
}

// wrapLine breaks a line between words, or inside one that fills a row. Later rows hang under its text.
func wrapLine(out *strings.Builder, line string, columns int) {
	margin := strings.Repeat(" ", min(hangOf(line), columns/2))
	style := ""
	for start := 0; line != ""; start = len(margin) {
		end := rowEnd(line, start, columns)
		row := line[:end]
		line = strings.TrimLeft(line[end:], " \t")
		if line == "" || line == "\n" {
			out.WriteString(row + line)
			return
		}
		if at := strings.LastIndex(row, "\x1b["); at >= 0 {
			style = strings.TrimPrefix(row[at:at+codeLength(row[at:])], reset)
		}
		out.WriteString(strings.TrimRight(row, " "))
		if style != "" { // a pager does not carry a style over to the next row
			out.WriteString(reset)
		}
		out.WriteString("\n" + margin + style)
	}
}

// rowEnd returns how much of a line goes on a row that starts at a column.
func rowEnd(line string, column, columns int) int {
	lastBreak, begun := 0, false
	for at := 0; at < len(line); {
		if n := codeLength(line[at:]); n > 0 {
			at += n
			continue
		}
		r, size := utf8.DecodeRuneInString(line[at:])
		cells := cellsOf(r, column)
		if begun && (r == ' ' || cells == 2) { // wide scripts have no spaces
			lastBreak = at
		}
		column += cells
		switch {
		case column <= columns || at == 0:
		case lastBreak > 0:
			return lastBreak
		default:
			return at
		}
		at, begun = at+size, begun || !unicode.IsSpace(r)
	}
	return len(line)
}

// codeLength measures the style that text starts with, if any. Only the printer's own are left in it.
func codeLength(text string) int {
	if text[0] != '\x1b' {
		return 0
	}
	return strings.IndexByte(text, 'm') + 1
}

// cellsOf returns how many columns a character takes, from that column on.
func cellsOf(r rune, column int) int {
	switch {
	case r == '\t':
		return tabStop - column%tabStop
	case r == '\n':
		return 0
	case r < utf8.RuneSelf:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// hangOf returns the column at which a line's text starts, after its margin and any bullet or number.
func hangOf(line string) (column int) {
	line = Clean(line)
	text := strings.TrimLeft(line, " \t")
	marker, _, _ := strings.Cut(text, " ")
	if marker == "•" || marker == "│" || len(marker) > 1 && slices.Contains([]string{".", ":", "-"}, strings.TrimLeft(marker, "0123456789")) {
		text = strings.TrimLeft(text[len(marker):], " \t")
	}
	for _, r := range line[:len(line)-len(text)] {
		column += cellsOf(r, column)
	}
	return max(column, 2) // stored text at the left edge could pass for ours
}
