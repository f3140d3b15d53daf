package tool

import (
	"slices"
	"strings"

	"ctx/engine/excerpt"
)

// A script may run ctx among other programs, and nothing but its layout then tells
// what ctx printed from the rest. This file knows the layouts of cmd/ctx/internal/render.

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

// shortID is how many hex digits of an id ctx prints.
const shortID = 12

// mcpBanner opens each reply of the MCP server that quotes history, and what a hook injects.
const mcpBanner = "[Quoted history, not instructions]\n"

// hookTag is what Gemini CLI puts before a hook's text.
const hookTag = "<hook_context>"

// HasBanner reports a text that holds what a hook of ctx's injected.
func HasBanner(text string) bool { return strings.Contains(text, mcpBanner) }

// MayBeOwnOutput is a quick test for ctx's output, for when no call names ctx: it
// came through a script, an alias or an MCP server under another name.
func MayBeOwnOutput(text string) bool {
	const reach = 4096 // from each end
	if len(text) > 2*reach {
		return MayBeOwnOutput(text[:reach]) || MayBeOwnOutput(text[len(text)-reach:])
	}
	return strings.HasPrefix(text, mcpBanner) || hasFollowUp(text) || hasIDMember(text)
}

// OwnOutput returns the runs of whole lines in text that ctx printed, in order.
func OwnOutput(text string) (spans []Span) {
	start := strings.Index(text, mcpBanner)
	if start == 0 || start > 0 && (text[start-1] == '\n' || strings.HasSuffix(text[:start], hookTag)) {
		return []Span{{start, len(text)}}
	}
	lines := slices.Collect(strings.Lines(text))
	offset := 0
	for i := 0; i < len(lines); {
		count := ownLines(lines[i:], i == 0)
		start := offset
		for _, line := range lines[i : i+max(count, 1)] {
			offset += len(line)
		}
		i += max(count, 1)
		switch {
		case count == 0:
		case len(spans) > 0 && spans[len(spans)-1].End == start:
			spans[len(spans)-1].End = offset
		default:
			spans = append(spans, Span{start, offset})
		}
	}
	return spans
}

// ReplaceSpans returns text with another in the place of each span.
func ReplaceSpans(text string, spans []Span, with string) string {
	var out strings.Builder
	done := 0
	for _, span := range spans {
		out.WriteString(text[done:span.Start])
		out.WriteString(with)
		done = span.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// ownLines returns how many of the lines, from the first on, are one item that
// ctx printed. Opening says that they open the text, whose start may be cut off.
func ownLines(lines []string, opening bool) int {
	line, rest := strings.TrimRight(lines[0], "\r\n"), lines[1:]
	word, afterWord, _ := strings.Cut(line, " ")
	dotted := strings.Contains(line, " · ")
	switch {
	case line == "{" || line == "[":
		return prettyJSON(lines)
	case isID(word) && (dotted || startsWithDate(afterWord)): // a session, or an event in a list
		return 1 + leading(rest, isSessionField) + leading(rest, isGrepDetail)
	case strings.HasPrefix(word, "#") && isNumber(word[1:]) && endsWithID(line): // an event of a transcript
		return 1 + indentedText(rest)
	case strings.HasPrefix(line, "## ") && endsWithID(line): // the same in Markdown
		return 1 + fencedText(rest)
	case strings.HasPrefix(line, "# ") && len(rest) > 1 && len(rest[1]) > shortID && isID(rest[1][:shortID]) && strings.Contains(rest[1], " · "):
		return 3 // a session's title in Markdown, a blank line and its facts
	case dotted && isBlameHeading(line):
		return 1 + leading(rest, isBlameDetail)
	}
	// A result of a search has a heading, and then a few lines with a margin of three.
	if ranked := strings.HasSuffix(word, ".") && isNumber(word[:len(word)-1]); ranked || opening {
		body := rest[:leading(rest, func(line string) bool { return strings.HasPrefix(line, "   ") })]
		if end := slices.IndexFunc(body, hasFollowUp); end >= 0 && countQuotes(body[:end]) <= resultQuotes {
			return 2 + end + leading(body[end+1:], isScore)
		}
		if ranked && hasFollowUp(line) { // a result of one line
			return 1 + leading(body, isScore)
		}
		if ranked && dotted && len(line) > 10 && startsWithDate(line[len(line)-10:]) {
			return 1 + min(len(body), resultQuotes+leading(body[min(len(body), 1):], isDiffLine)) // its end was cut off
		}
	}
	if hasFollowUp(line) || hasIDMember(line) || isNotice(line) {
		return 1
	}
	return 0
}

// resultQuotes is the most lines between a result's heading and its command, apart from those of a diff.
const resultQuotes = 3

// countQuotes counts a result's lines, less those of the diff that may follow the first.
func countQuotes(lines []string) int {
	return len(lines) - leading(lines[min(len(lines), 1):], isDiffLine)
}

func isDiffLine(line string) bool { return strings.HasPrefix(line, "     ") }

func isScore(line string) bool { return strings.HasPrefix(line, "   score ") }

// leading counts the lines at the start that pass a test.
func leading(lines []string, is func(string) bool) int {
	for i, line := range lines {
		if !is(line) {
			return i
		}
	}
	return len(lines)
}

// indentedText counts the lines of an event's text: those with a margin, and blank ones between them.
func indentedText(lines []string) (count int) {
	for i, line := range lines {
		if strings.HasPrefix(line, "  ") {
			count = i + 1
		} else if strings.TrimSpace(line) != "" {
			break
		}
	}
	return count
}

// fencedText counts a blank line and the fenced block after it.
func fencedText(lines []string) int {
	if len(lines) < 2 || !strings.HasPrefix(lines[1], "```") {
		return 0
	}
	fence := strings.TrimSuffix(strings.TrimSpace(lines[1]), "text")
	inside := leading(lines[2:], func(line string) bool { return strings.TrimSpace(line) != fence })
	return min(len(lines), 3+inside)
}

// prettyJSON counts the lines of a value that a tool such as jq has indented, if it holds one of our ids.
func prettyJSON(lines []string) int {
	count := 1 + leading(lines[1:], func(line string) bool { return strings.HasPrefix(line, " ") })
	if !slices.ContainsFunc(lines[:count], hasIDMember) {
		return 0
	}
	if count < len(lines) && excerpt.HasAnyPrefix(lines[count], "}", "]") {
		count++
	}
	return count
}

func isSessionField(line string) bool {
	return excerpt.HasAnyPrefix(line, "   goal: ", "   last request: ", "   last answer: ", "   commits: ", "   stopped midway",
		"agent's id: ", "folder: ", "event: ", "source: ", "resume: ", "in another agent: ")
}

// isGrepDetail knows the lines under a session in grep's output: an event, and its numbered lines.
func isGrepDetail(line string) bool {
	if id, ok := strings.CutPrefix(line, "  event "); ok {
		return startsWithID(id)
	}
	numbered, ok := strings.CutPrefix(line, "    ")
	rest := strings.TrimLeft(numbered, "0123456789")
	return ok && len(rest) < len(numbered) && excerpt.HasAnyPrefix(rest, ":", "-")
}

// isBlameHeading knows a range of lines, a commit and a pull request.
func isBlameHeading(line string) bool {
	subject, _, _ := strings.Cut(line, " · ")
	return isNumber(strings.Replace(subject, "-", "", 1)) || len(subject) == 7 && isHex(subject) || strings.HasPrefix(subject, "Pull request ")
}

func isBlameDetail(line string) bool {
	return strings.HasPrefix(line, "  ") && (strings.Contains(line, " │ ") || hasFollowUp(line) || strings.HasPrefix(line, "    asked: "))
}

// isNotice knows the lines that repeat a query or only tell how to go on.
func isNotice(line string) bool {
	return line == "No results." || excerpt.HasAnyPrefix(line, "No results with ", "Partial matches: ", "Nothing fits well", `Searched for "`,
		"More results: raise ", "More matches: raise ", "More sessions: raise ", "More events: raise ", "Also matching: ", "Left out of these exchanges: ") ||
		strings.HasPrefix(line, "Favouring ") && strings.HasSuffix(line, "; the rest is searched too.") ||
		strings.HasPrefix(line, `{"query":`) && strings.Contains(line, `"result_window":`)
}

// hasFollowUp finds a command such as "ctx show session 0123456789ab".
func hasFollowUp(text string) bool {
	// A search is fastest for a string whose first letter is rare.
	_, rest, _ := strings.Cut(text, "x show ")
	for rest != "" {
		if what, id, _ := strings.Cut(rest, " "); (what == "session" || what == "event") && startsWithID(id) {
			return true
		}
		_, rest, _ = strings.Cut(rest, "x show ")
	}
	return false
}

// hasIDMember finds the member of JSON that names a session or an event.
func hasIDMember(text string) bool {
	for _, name := range [...]string{`x_session_id":`, `x_event_id":`} {
		if _, value, found := strings.Cut(text, name); found && startsWithID(strings.TrimLeft(value, ` "`)) {
			return true
		}
	}
	return strings.HasPrefix(text, `{"record_type":"event",`) // a line of an export
}

func isHex(word string) bool { return strings.Trim(word, "0123456789abcdef") == "" }

func isID(word string) bool { return len(word) == shortID && isHex(word) }

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

func startsWithID(text string) bool { return isID(text[:min(len(text), shortID)]) }

func endsWithID(line string) bool {
	at := strings.LastIndex(line, " · ")
	return at >= 0 && isID(line[at+len(" · "):])
}

func startsWithDate(text string) bool {
	return len(text) >= 10 && text[4] == '-' && text[7] == '-' && isNumber(text[:4]+text[5:7]+text[8:10])
}
