package agents

import (
	"strings"
	"testing"

	"ctx/engine/provider/providertest"
)

// Text in a shape that a reader does not expect is read, or else reported.
func TestNoTextIsPassedOverInSilence(t *testing.T) {
	const moved = `{"sessionId":"s","turns":[{"role":"user","content":"quetzal"},{"role":"assistant","content":"yes"}]}`
	const transcripts = ".cursor/projects/p/agent-transcripts/"
	for _, c := range []struct{ agent, path, content string }{
		{"aider", ".aider.chat.history.md", "\n#### why the quetzal  \n\nan answer\n"},
		{"aider", ".aider.chat.history.md", "the quetzal, because\n\n# aider chat started at 2026-01-01 10:00:00\n\n#### next\n"},
		{"cursor", transcripts + "s.txt", "the quetzal\n\nuser:\nnext\n"},
		{"cursor", transcripts + "s.jsonl", `{"type":"note","text":"quetzal"}` + "\n"},
		{"cursor", transcripts + "s.jsonl", `{"role":"user","content":"quetzal"}` + "\n"},
		{"gemini", ".gemini/tmp/p/chats/session-1.json", moved},
		{"hermes", ".hermes/sessions/session_1.json", moved},
		{"rovodev", ".rovodev/sessions/s/session_context.json", moved},
		{"cline", ".cline/data/sessions/s/s.messages.json", moved},
		{"cline", ".cline/data/tasks/1/api_conversation_history.json", moved},
		{"goose", ".local/share/goose/sessions/20260101_1.jsonl", `{"content":[{"type":"text","text":"quetzal"}]}` + "\n"},
		{"junie", ".junie/sessions/s/events.jsonl", `{"kind":"FollowUpEvent","prompt":"quetzal"}` + "\n"},
		{"kimi", ".kimi/sessions/h/s/wire.jsonl", `{"message":{"type":"ToolCall","payload":{"id":"1","function":{"name":"Shell","arguments":"quetzal"}}}}` + "\n"},
		{"amp", ".local/share/amp/threads/T-1.json", `{"id":"T-1","messages":[{"role":"assistant","state":{"type":"streaming"},"content":"quetzal"},{"role":"user","content":"next"}]}`},
	} {
		t.Run(c.agent, func(t *testing.T) {
			a := providertest.New(t).Import(Named(c.agent), providertest.Write(t, t.TempDir(), c.path, c.content))
			kept := len(a.Problems()) > 0 && len(a.Raws) > 0 && strings.Contains(a.Raws[0].Data, "quetzal")
			if len(a.Holding("quetzal")) == 0 && !kept {
				t.Errorf("%s: problems %v, events %v", c.path, a.Problems(), a.Events)
			}
		})
	}
}
