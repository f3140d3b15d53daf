// Package markup turns stored text into HTML in which it stays text: whatever a
// transcript holds, it adds no element, attribute or address of its own choosing.
//
// This is the only package that makes a template.HTML. Text is escaped by write, or by the Markdown renderer.
package markup

import (
	"html/template"
	"strings"
	"unicode/utf8"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine/excerpt"
	"ctx/segment/analysis"
)

// write escapes text, less the characters that would hide or reorder what is around them.
func write(out *strings.Builder, text string) {
	out.WriteString(template.HTMLEscapeString(render.Clean(text)))
}

// Text escapes plain text.
func Text(text string) template.HTML { return marked(text, nil) }

// Words returns a function that marks a query's words in a text, as a search matches them.
func Words(query string) func(text string) template.HTML {
	finder := analysis.Parse(query).Finder()
	return func(text string) template.HTML {
		var spans [][2]int
		for _, m := range finder.Find([]byte(text)) {
			spans = append(spans, [2]int{m.Start, m.End})
		}
		return marked(text, spans)
	}
}

// Line returns about n characters of a line, from shortly before the first of its spans, with those marked.
func Line(text string, spans [][2]int, n int) template.HTML {
	start := len(text) - len(strings.TrimLeft(text, " \t"))
	var opening, closing template.HTML
	if len(spans) > 0 && spans[0][0]-start > n/3 {
		start, opening = spans[0][0]-n/3, excerpt.Ellipsis
		for !utf8.RuneStart(text[start]) && start < spans[0][0] {
			start++
		}
	}
	shown := excerpt.Prefix(text[start:], n)
	if start+len(shown) < len(text) {
		closing = excerpt.Ellipsis
	}
	moved := make([][2]int, len(spans))
	for i, span := range spans {
		moved[i] = [2]int{span[0] - start, span[1] - start}
	}
	return opening + marked(shown, moved) + closing
}

// marked escapes text and marks spans of it, which are ordered by their starts. They may overlap or run past it.
func marked(text string, spans [][2]int) template.HTML {
	var out strings.Builder
	done := 0
	for _, span := range spans {
		if start, end := max(span[0], done), min(span[1], len(text)); start < end {
			write(&out, text[done:start])
			out.WriteString("<mark>")
			write(&out, text[start:end])
			out.WriteString("</mark>")
			done = end
		}
	}
	write(&out, text[done:])
	return template.HTML(out.String())
}

// Advice shows one of ctx's own messages as a sentence, with the `commands` in it as code.
func Advice(message string) template.HTML {
	var out strings.Builder
	for i, part := range strings.Split(message, "`") {
		if i%2 == 1 {
			out.WriteString("<code>")
			write(&out, part)
			out.WriteString("</code>")
		} else {
			write(&out, part)
		}
	}
	return template.HTML(out.String())
}
