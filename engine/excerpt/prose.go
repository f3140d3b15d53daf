package excerpt

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Prose returns Markdown's words without its marks: no fences, rules, bullets,
// heading signs, bold, backticks or link addresses. Each paragraph, item and line
// of code stays a line, and code stays as it is.
//
// It is no Markdown parser, which would take __init__ for emphasis and <owner>
// for a tag, and which needs the whole of a text.
func Prose(markdown string) string {
	var out strings.Builder
	inCode, previous := false, ""
	for line := range strings.Lines(markdown) {
		line = strings.TrimSpace(line)
		if isFence(line) {
			inCode, previous = !inCode, ""
			continue
		}
		separator := "\n"
		if !inCode {
			if continues(previous, line) {
				separator = " "
			}
			previous = line
			line = withoutInlineMarks(withoutLineMarks(line))
		}
		if line != "" && out.Len() > 0 {
			out.WriteString(separator)
		}
		out.WriteString(line)
	}
	return out.String()
}

// continues reports a line that goes on with the sentence of a long one before it, as in text that was wrapped by hand.
func continues(previous, line string) bool {
	const wrapped = 30
	last, _ := utf8.DecodeLastRuneInString(previous)
	first, _ := utf8.DecodeRuneInString(line)
	return len(previous) >= wrapped && previous[0] != '#' && unicode.IsLetter(last) && (unicode.IsLower(first) || first == '@')
}

func isFence(line string) bool {
	return strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`")
}

// withoutLineMarks drops what makes a line a rule, a table's row, a quote, a heading or an item.
func withoutLineMarks(line string) string {
	if strings.Trim(line, "-=*_|: ") == "" {
		return ""
	}
	if len(line) > 2 && line[0] == '|' && line[len(line)-1] == '|' {
		cells := strings.Split(line[1:len(line)-1], " | ")
		return strings.TrimSpace(strings.Join(cells, ", "))
	}
	for {
		mark, rest, _ := strings.Cut(line, " ")
		if rest == "" || !isLineMark(mark) {
			return line
		}
		line = strings.TrimSpace(rest)
	}
}

func isLineMark(word string) bool {
	if number, ok := strings.CutSuffix(word, "."); ok {
		return number != "" && len(number) <= 2 && strings.Trim(number, "0123456789") == ""
	}
	return word == "-" || word == "*" || word == "•" || word == ">" || word == "[x]" || strings.Trim(word, "#") == ""
}

// withoutInlineMarks drops bold, backticks and links' addresses. Text between backticks stays as it is.
func withoutInlineMarks(line string) string {
	if !strings.ContainsAny(line, "`*[") {
		return line
	}
	pieces := strings.Split(ShortLinks(line), "`")
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = withoutBold(pieces[i])
	}
	return strings.Join(pieces, "")
}

// withoutBold leaves the stars of a power, as in a ** b, and of a glob, as in src/**/*.go.
func withoutBold(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "**")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		spaced := strings.HasSuffix(before, " ") && strings.HasPrefix(after, " ")
		if spaced || strings.HasSuffix(before, "/") || strings.HasPrefix(after, "/") {
			out.WriteString("**")
		}
		text = after
	}
}

// ShortLinks replaces each Markdown link with its label. A link to a line of a
// file keeps the line: [a.go](/src/a.go:12) becomes a.go:12.
func ShortLinks(text string) string {
	const longestLink = 500
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "](")
		if !found {
			return out.String() + text
		}
		open := strings.LastIndexByte(before, '[')
		end := strings.IndexAny(after[:min(len(after), longestLink)], ") \n")
		// In handlers[i](x) the bracket follows a name, and x is no address.
		if open < 0 || end < 0 || after[end] != ')' || !strings.ContainsAny(after[:end], "/.#") || endsInName(before[:open]) {
			out.WriteString(before + "](")
			text = after
			continue
		}
		label := before[open+1:]
		if file := path.Base(after[:end]); strings.HasPrefix(file, path.Base(label)+":") {
			label += file[len(path.Base(label)):]
		}
		out.WriteString(strings.TrimSuffix(before[:open], "!") + label)
		text = after[end+1:]
	}
}

func endsInName(text string) bool {
	if text == "" {
		return false
	}
	last := text[len(text)-1]
	return last == '_' || last >= '0' && last <= '9' || last|0x20 >= 'a' && last|0x20 <= 'z'
}
