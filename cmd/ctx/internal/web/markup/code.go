package markup

import (
	"html/template"
	"strings"
)

// The classes of a token in the style sheet.
const (
	commentClass = "c"
	stringClass  = "s"
	numberClass  = "n"
	keywordClass = "k"
	callClass    = "f"
)

// Code returns a block of text, coloured if name is that of a language or of a file in one.
func Code(text, name string) template.HTML {
	text = strings.Trim(text, "\r\n")
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return template.HTML("<pre><code>" + colour(text, languageOf(name)) + "</code></pre>")
}

// Output returns what a tool printed. file names what it was asked to read, if anything.
func Output(text, file string) template.HTML {
	if strings.HasPrefix(text, "diff --git ") {
		diff, _, _ := Diff(text)
		return diff
	}
	if !strings.Contains(file, ".") || strings.Contains(file, " ") {
		file = ""
	}
	return Code(text, file)
}

// Lines colours a file, and returns each of its lines as HTML that stands alone.
func Lines(text, name string) (lines []template.HTML) {
	for line := range strings.SplitSeq(colour(text, languageOf(name)), "\n") {
		lines = append(lines, template.HTML(line))
	}
	return lines
}

// colour escapes text, and wraps each token in a span that ends with its line.
func colour(text string, l *language) string {
	var out strings.Builder
	done := 0
	for at := 0; l != nil && at < len(text); {
		class, length := l.tokenAt(text, at)
		if class != "" {
			writeLines(&out, text[done:at], "", "")
			writeLines(&out, text[at:at+length], `<span class="`+class+`">`, "</span>")
			done = at + length
		}
		at += length
	}
	writeLines(&out, text[done:], "", "")
	return out.String()
}

// writeLines keeps every line break, even one inside what looks like a terminal's escape code.
func writeLines(out *strings.Builder, text, opening, closing string) {
	for line := range strings.Lines(text) {
		content, ended := strings.CutSuffix(line, "\n")
		out.WriteString(opening)
		write(out, strings.TrimSuffix(content, "\r"))
		out.WriteString(closing)
		if ended {
			out.WriteByte('\n')
		}
	}
}

// tokenAt returns the class of what starts at an offset, which is empty for plain text, and its length, at least 1.
func (l *language) tokenAt(text string, at int) (class string, length int) {
	rest := text[at:]
	// A comment sign inside a word, as in $# or http://, starts none.
	afterSpace := at == 0 || strings.IndexByte(" \t\n;", text[at-1]) >= 0
	switch opening := l.blockComment[0]; {
	case isWordByte(rest[0]):
		return l.word(rest)
	case l.lineComment != "" && afterSpace && strings.HasPrefix(rest, l.lineComment):
		return commentClass, through(rest, 0, "\n")
	case opening != "" && strings.HasPrefix(rest, opening):
		return commentClass, through(rest, len(opening), l.blockComment[1])
	}
	for quote := range strings.FieldsSeq(l.longQuotes) {
		if strings.HasPrefix(rest, quote) {
			return stringClass, through(rest, len(quote), quote)
		}
	}
	isApostrophe := rest[0] == '\'' && at > 1 && isWordByte(text[at-1]) && isWordByte(text[at-2])
	if strings.IndexByte(l.quotes, rest[0]) >= 0 && !isApostrophe {
		return quoted(rest)
	}
	return "", 1
}

func (l *language) word(rest string) (class string, length int) {
	for length < len(rest) && isWordByte(rest[length]) {
		length++
	}
	word := rest[:length]
	if l.anyCase {
		word = strings.ToLower(word)
	}
	switch {
	case word[0] >= '0' && word[0] <= '9', listed(constants, word):
		return numberClass, length
	case listed(l.keywords, word):
		return keywordClass, length
	case strings.HasPrefix(rest[length:], "("):
		return callClass, length
	default:
		return "", length
	}
}

// quoted reads a string up to its closing quote, or to the end of its line.
func quoted(rest string) (class string, length int) {
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case rest[0]:
			return stringClass, i + 1
		case '\n':
			return stringClass, i
		}
	}
	return stringClass, len(rest)
}

// through returns the length of text up to and with the first closing after from, or all of it.
func through(text string, from int, closing string) int {
	if at := strings.Index(text[from:], closing); at >= 0 {
		return from + at + len(closing)
	}
	return len(text)
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}
