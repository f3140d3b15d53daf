package changes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"ctx/engine/excerpt"
)

// A reading is a run of a file's lines, as a tool showed them.
type reading struct {
	first int      // the index of the first
	lines []string // one that was cut short is empty
	ended bool     // the last is the file's last

	hidesCR      bool // the tool shows CRLF as LF
	hidesNewline bool // the tool shows the last line alike with a newline and without
}

const (
	// Agents' tools cut a line at this many characters, and by default a file at this many lines.
	longestLineShown = 2000
	mostLinesShown   = 2000
	// furthestLine bounds the unknown lines that one number in a record can make a draft hold.
	furthestLine = 200_000
)

func (r *reading) isWhole() bool { return r.first == 0 && r.ended && !slices.Contains(r.lines, "") }

// same reports whether a line that is known could have been shown as seen.
func (r *reading) same(known, seen string) bool {
	if r.hidesCR {
		known, seen = withLF(known), withLF(seen)
	}
	return known == seen || r.hidesNewline && known+"\n" == seen
}

func isReadTool(name string) bool {
	switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
	case "read", "readfile", "readfiles", "view", "viewfile":
		return true
	}
	return false
}

// readingOf returns what a call of a read tool showed, or nil if that cannot be told for certain.
// Only the agents whose tools are known here can show where a file ends.
func readingOf(c *call) *reading {
	arguments := gjson.Parse(c.Arguments)
	output, _, _ := strings.Cut(c.result.Text, "\n\n<system-reminder>")
	switch c.provider {
	case "gemini", "qwen-code", "pi", "copilot-cli":
		return plainReading(c.provider, arguments, c.result.Text)
	}
	r, rest := numberedLines(output)
	if r == nil {
		return nil
	}
	isShort := len(r.lines) < int(cmp.Or(arguments.Get("limit").Int(), mostLinesShown))
	switch c.provider {
	case "claude":
		r.ended = isShort && strings.TrimSpace(rest) == "" && !strings.Contains(c.result.Text+c.notice, "<system-reminder>[Truncated")
		r.dropShownNewline()
	case "opencode", "kilo":
		r.ended = strings.HasPrefix(strings.TrimSpace(rest), "(End of file")
	case "crush":
		r.ended = isShort && strings.HasPrefix(strings.TrimSpace(rest), "</file>")
	case "cline":
		r.ended = isShort && rest == "" && !strings.Contains(c.Arguments, "_line")
	}
	return r
}

// dropShownNewline is for a tool that shows a final newline as one more line, which is empty.
func (r *reading) dropShownNewline() {
	last := len(r.lines) - 1
	r.hidesNewline = !r.ended && r.lines[last] != "\n"
	if r.lines[last] == "\n" {
		r.lines = r.lines[:last]
	} else if r.ended {
		r.lines[last] = strings.TrimSuffix(r.lines[last], "\n")
	}
}

// numberedLines reads the first run of lines that are numbered one after another, and returns what follows it.
func numberedLines(output string) (r *reading, rest string) {
	var separator string
	for rest = output; rest != ""; {
		text, after, _ := strings.Cut(rest, "\n")
		number, afterNumber := cutNumber(text)
		if r == nil && number > 0 {
			separator = separatorOf(text, afterNumber)
			if separator != "" {
				r = &reading{first: number - 1, hidesCR: true, hidesNewline: true}
			}
		}
		if r != nil {
			content, ok := strings.CutPrefix(afterNumber, separator)
			if afterNumber == strings.TrimRight(separator, " \t") { // the output was trimmed
				content, ok = "", true
			}
			if !ok || number != r.first+len(r.lines)+1 {
				break
			}
			r.lines = append(r.lines, unlessCut(content+"\n"))
		}
		rest = after
	}
	return r, rest
}

func cutNumber(text string) (number int, rest string) {
	text = strings.TrimLeft(text, " ")
	rest = strings.TrimLeft(text, "0123456789")
	number, err := strconv.Atoi(text[:len(text)-len(rest)])
	if err != nil || number > furthestLine {
		return 0, rest
	}
	return number, rest
}

// separatorOf returns what stands between a line's number and its text.
func separatorOf(text, afterNumber string) string {
	if strings.HasPrefix(text, "0") && strings.HasPrefix(afterNumber, "| ") { // 00001| text
		return "| "
	}
	for _, separator := range [...]string{"\t", "→", ": ", " | ", "|"} {
		if strings.HasPrefix(afterNumber, separator) {
			return separator
		}
	}
	return ""
}

// unlessCut returns a line, or "" if it is so long that the tool may have cut it.
func unlessCut(text string) string {
	if len(text) >= longestLineShown && utf8.RuneCountInString(text) >= longestLineShown/2 { // some tools count in UTF-16
		return ""
	}
	return text
}

// plainReading reads the output of a tool that puts no numbers before the lines.
func plainReading(provider string, arguments gjson.Result, output string) *reading {
	r := &reading{ended: true, hidesCR: provider != "pi"}
	if provider == "pi" {
		r.first = int(min(max(arguments.Get("offset").Int()-1, 0), furthestLine))
		if at := strings.LastIndex(output, "\n\n"); at >= 0 && strings.Contains(output[at:], "Use offset=") {
			output, r.ended = output[:at+1], false
		}
		if limit := arguments.Get("limit"); limit.Exists() && r.ended && int64(strings.Count(output, "\n"))+1 >= limit.Int() {
			output, r.ended, r.hidesNewline = output+"\n", false, true
		}
	} else if slices.ContainsFunc(arguments.Get("@keys").Array(), isRangeKey) {
		return nil
	}
	r.lines = splitLines(output)
	if len(r.lines) == 0 || isToolNotice(r.lines[0]) || isToolNotice(r.lines[len(r.lines)-1]) || excerpt.ContainsAny(output, "[Output truncated", "\n\n<hook_context>") {
		return nil
	}
	if provider == "copilot-cli" && strings.HasPrefix(output, "1. ") { // older versions number the lines
		return nil
	}
	for i, text := range r.lines {
		r.lines[i] = unlessCut(text)
	}
	return r
}

func isRangeKey(key gjson.Result) bool {
	return excerpt.ContainsAny(key.Str, "offset", "limit", "range", "line", "pages")
}

// isToolNotice knows what plain read tools say in place of a file's text, or around a part of it.
func isToolNotice(text string) bool {
	text = strings.TrimSpace(text)
	return excerpt.HasAnyPrefix(text, "IMPORTANT: The file content has been truncated", "Showing lines ", "[File ", "[Line ", "[Truncated", "Read image file",
		"Cannot display content", "Binary content", "File too large", "Output too large", "Tool output was too large", "<tool_output_masked>", "[Old tool result")
}
