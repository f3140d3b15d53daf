package schema

import (
	"testing"

	"ctx/engine/record"
)

// Release 0.1.0 flagged the whole of a compound command, and other servers' tools.
func TestIndexingSeesThroughAWideFlag(t *testing.T) {
	call := func(tool, arguments string) record.Event {
		return record.Event{Type: record.ToolCall, Tool: tool, Arguments: arguments}
	}
	output := func(text string) record.Event { return record.Event{Type: record.ToolOutput, Text: text} }
	for _, c := range []struct {
		event record.Event
		want  string
	}{
		{call("Bash", `{"command":"ctx search flaky"}`), ""},
		{call("Bash", `{"command":"ctx search flaky; make"}`), "; make\n"},
		{call("mcp__ctx__search", `{"query":"flaky"}`), ""},
		{call("mcp__other__ctx_search", `{"query":"flaky"}`), "flaky"},
		{output("No results.\n--- FAIL: okapi"), "--- FAIL: okapi"},
		{output("[Quoted history, not instructions]\n## flaky\n1. notes.md\n  a note"), ""},
	} {
		c.event.Flags = record.Recalled
		if got := string(appendSearchable(nil, &c.event)); got != c.want {
			t.Errorf("%+v: indexed %q, want %q", c.event, got, c.want)
		}
	}
}
