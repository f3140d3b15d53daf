package render

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"ctx/engine"
	"ctx/engine/record"
)

// This file draws Markdown on a terminal. It goes line by line and drops only
// the marks that it turns into a style, so text that is not Markdown loses
// nothing. A full parser would compile its patterns at the start of every command.

// body adds an event's text under its heading.
func (p *Printer) body(e engine.Event, text string) {
	isProse := e.Type == record.Message || e.Type == record.Summary || e.Type == record.Reasoning
	if !p.Colour || !isProse {
		p.indented(text)
		return
	}
	fence := ""
	for line := range strings.Lines(strings.TrimRight(Clean(text), " \t\n")) {
		line = strings.TrimRight(line, "\n")
		content := strings.TrimLeft(line, " ")
		margin := "  " + line[:len(line)-len(content)]
		switch {
		case fence != "" && strings.HasPrefix(content, fence) && strings.Trim(content, fence[:1]+" ") == "":
			fence = ""
			continue
		case fence != "":
			p.add(Plain, "    ")
			p.add(Code, line)
		case fenceOf(content) != "":
			fence = fenceOf(content)
			if content == fence {
				continue
			}
			p.add(Dim, margin+content[len(fence):])
		case content != "":
			p.add(Plain, margin)
			p.block(content)
		}
		p.add(Plain, "\n")
	}
}

// fenceOf returns the marks with which a line opens a block of code, if it does.
func fenceOf(line string) string {
	for _, mark := range []string{"`", "~"} {
		if info := strings.TrimLeft(line, mark); len(line)-len(info) >= 3 && !strings.Contains(info, mark) {
			return line[:len(line)-len(info)]
		}
	}
	return ""
}

// block draws a line of prose: a heading, an item of a list, a quotation or plain text.
func (p *Printer) block(line string) {
	mark, rest, _ := strings.Cut(line, " ")
	switch {
	case rest != "" && len(mark) <= 6 && strings.Trim(mark, "#") == "":
		p.inline(Heading, rest)
	case rest != "" && (mark == "-" || mark == "*"):
		p.add(Plain, "• ")
		p.inline(Plain, rest)
	case mark == ">":
		p.add(Dim, "│ ")
		p.inline(Plain, rest)
	case strings.Trim(line, "|-: ") == "": // a rule, or the one under a table's head
		p.add(Dim, line)
	default:
		p.inline(Plain, line)
	}
}

// inline draws code, emphasis and links. Underscores stay: in this history they are mostly in names.
func (p *Printer) inline(style Style, text string) {
	done := 0
	for at := 0; at < len(text); at++ {
		if strings.IndexByte("`*[", text[at]) < 0 {
			continue
		}
		s, ok := spanAt(text, at)
		if !ok {
			at += len(s.mark) - 1
			continue
		}
		p.add(style, text[done:at])
		switch s.mark {
		case "*":
			p.inline(Italic, s.inner)
		case "**", "***":
			p.inline(Bold, s.inner)
		case "[":
			p.inline(Link, s.inner)
			p.add(Dim, " ("+s.target+")")
		default:
			p.add(Code, s.inner)
		}
		done = at + s.length
		at = done - 1
	}
	p.add(style, text[done:])
}

// span is a piece of a line between two marks.
type span struct {
	mark, inner, target string
	length              int
}

// longestSpan bounds the look for a closing mark, which keeps the time linear in the line.
const longestSpan = 1000

// spanAt reads the span that a mark opens. If it opens none, only the mark is set.
func spanAt(text string, at int) (s span, ok bool) {
	rest := text[at:min(len(text), at+longestSpan)]
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	if rest[0] == '[' {
		label, after, isLink := strings.Cut(rest[1:], "](")
		target, _, closed := strings.Cut(after, ")")
		s = span{"[", label, target, len("[]()") + len(label) + len(target)}
		return s, isLink && closed && !isInWord(before) && !strings.ContainsAny(label, "[]") // handlers[i](x) is code
	}
	s.mark = rest[:len(rest)-len(strings.TrimLeft(rest, rest[:1]))]
	inner, after, closed := strings.Cut(rest[len(s.mark):], s.mark)
	s.inner, s.length = inner, len(inner)+2*len(s.mark)
	if rest[0] == '`' {
		return s, closed && inner != ""
	}
	// Asterisks also multiply, point and match files.
	first, _ := utf8.DecodeRuneInString(inner)
	next, _ := utf8.DecodeRuneInString(after)
	opens := len(s.mark) <= 3 && !isInWord(before) && before != '/' && (isInWord(first) || len(s.mark) > 1 && strings.ContainsRune("`[\"“(", first))
	return s, closed && opens && strings.TrimSpace(inner) == inner && !isInWord(next)
}

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
