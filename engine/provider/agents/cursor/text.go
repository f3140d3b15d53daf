package cursor

import (
	"cmp"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// readText reads the transcript of early versions, in which a line "user:"
// or "assistant:" opens a turn, and a label in brackets opens a part of one.
func readText(o *provider.Output, text string) {
	c, seen := transcriptLog{}, emit.ContentKeys{}
	c.enter(o, provider.JSON{})
	// Text before the first label is the rest of a turn whose start was cut off.
	e := record.Event{Cwd: c.Cwd, Role: record.Assistant, Type: record.Message}
	var body strings.Builder
	begin := func(role record.Role, kind record.Type, tool string) {
		e.Text = strings.TrimSpace(body.String())
		if e.Text != "" || e.Type == record.ToolCall {
			c.add(o, seen, e)
		}
		body.Reset()
		e.Role, e.Type, e.Tool = role, kind, strings.TrimSpace(tool)
	}
	for line := range strings.Lines(strings.ReplaceAll(text, "\r\n", "\n")) {
		switch label, rest, _ := strings.Cut(line, "]"); {
		case line == "user:\n", line == "assistant:\n":
			begin(emit.Role(strings.TrimSuffix(line, ":\n")), record.Message, "")
			c.Lines++
		case e.Role == record.User:
			body.WriteString(line)
		case label == "[Thinking":
			begin(record.Assistant, record.Reasoning, "")
			body.WriteString(rest)
		case label == "[Tool call":
			begin(record.Assistant, record.ToolCall, cmp.Or(strings.TrimSpace(rest), "tool"))
		case label == "[Tool result":
			begin(record.Tool, record.ToolOutput, rest)
		default:
			body.WriteString(line)
		}
	}
	begin(0, 0, "")
}
