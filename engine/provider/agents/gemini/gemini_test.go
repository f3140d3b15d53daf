package gemini

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

const geminiSample = `{"sessionId":"s","startTime":"2026-01-01T10:00:00Z","kind":"main"}
{"$set":{"messages":[{"id":"c","type":"user","content":[{"text":"<session_context>Linux</session_context>"}]}]}}
{"id":"u1","timestamp":"2026-01-01T10:00:01Z","type":"user","content":[{"text":"Why is @kettle.go slow?"},{"text":"\n--- Content from referenced files ---"},{"text":"package kettle"},{"inlineData":{"mimeType":"image/png","data":"AAAA"}}]}
{"id":"a1","timestamp":"2026-01-01T10:00:02Z","type":"gemini","content":"Descaling.","thoughts":[{"subject":"Plan","description":"Limescale."}]}
{"id":"a1","timestamp":"2026-01-01T10:00:02Z","type":"gemini","content":"Descaling.","thoughts":[{"subject":"Plan","description":"Limescale."}],"toolCalls":[{"id":"t1","name":"run_shell_command","args":{"command":"descale"},"status":"success","result":[{"functionResponse":{"id":"t1","name":"run_shell_command","response":{"output":"<untrusted_context>\nOutput: no vinegar\nExit Code: 3\nProcess Group PGID: 8\n</untrusted_context>"}}}]}]}
{"id":"r1","type":"user","content":[{"functionResponse":{"id":"t1","name":"run_shell_command","response":{"output":"no vinegar"}}}]}
{"id":"u2","timestamp":"2026-01-01T10:00:03Z","type":"user","content":"Buy a new one."}
{"$rewindTo":"u2"}
{"sessionId":"s","startTime":"2026-01-02T10:00:00Z","kind":"main"}
{"$set":{"messages":[{"id":"a1","timestamp":"2026-01-02T10:00:00Z","type":"gemini","content":[{"text":"Descaling."}],"toolCalls":[{"id":"t1","name":"run_shell_command","args":{},"result":"masked"}]},{"id":"a1_response","type":"user","content":[{"functionResponse":{"id":"t1"}}]}]}}
{"$set":{"messages":[{"id":"n1","timestamp":"2026-01-02T10:01:00Z","type":"user","content":[{"text":"<state_snapshot>A slow kettle.</state_snapshot>"}]},{"id":"n2","type":"gemini","content":[{"text":"Descaling."}]}]}}
{"$set":{"summary":"Kettle"}}
`

func TestGeminiReplaysItsLog(t *testing.T) {
	const path = ".gemini/tmp/p/chats/session-1.jsonl"
	whole := providertest.Load(t, Provider(), map[string]string{
		path: geminiSample, ".gemini/tmp/p/.project_root": "/p",
		".gemini/tmp/p/chats/s/helper.jsonl": `{"sessionId":"helper","startTime":"2026-01-01T10:00:02Z","kind":"subagent"}`,
	})
	providertest.Golden(t, "gemini", whole)

	// A later read must know as well which messages a list only repeats.
	home, pieces, content := t.TempDir(), providertest.New(t), ""
	providertest.Write(t, home, ".gemini/tmp/p/.project_root", "/p")
	providertest.Write(t, home, ".gemini/tmp/p/chats/s/helper.jsonl", `{"sessionId":"helper","startTime":"2026-01-01T10:00:02Z","kind":"subagent"}`)
	for line := range strings.Lines(geminiSample) {
		content += line
		providertest.Write(t, home, path, content)
		pieces.Import(Provider(), home)
	}
	providertest.Equal(t, pieces, whole)
}

func TestGeminiDocumentFindsItsFolderAndSurvivesAResume(t *testing.T) {
	header := fmt.Sprintf(`{"sessionId":"s","startTime":"2026-01-01T10:00:00Z","projectHash":"%x"`, sha256.Sum256([]byte("/src/p")))
	message := `{"id":"a","type":"gemini","content":"Reading.","toolCalls":[{"id":"t","name":"read_file","args":{"absolute_path":"/src/p/lib/a.go"}}]}`
	a := providertest.Load(t, Provider(), map[string]string{
		".gemini/tmp/hash/chats/session-1.json":  header + `,"messages":[` + message + "]}",
		".gemini/tmp/hash/chats/session-1.jsonl": header + "}\n" + message,
	})
	a.One("Reading.")
	if a.Sessions["s"].Cwd != "/src/p" {
		t.Error(a.Listing("gemini"))
	}
}

func TestShellReportGivesOutputAndExitCode(t *testing.T) {
	for report, want := range map[string]record.Event{
		"Command: a\nb\nDirectory: (root)\nOutput: x\nError: (none)\nExit Code: 127\nSignal: 0\nBackground PIDs: (none)\nProcess Group PGID: 8": {Text: "x", ExitCode: 127, Status: record.Failed},
		"Output: Exit Code: 1\nfine\nProcess Group PGID: 8": {Text: "Exit Code: 1\nfine"},
		"Output: (empty)\nSignal: 9":                        {Text: "Signal: 9", Status: record.Failed},
		"Command was cancelled":                             {Text: "Command was cancelled"},
	} {
		got := record.Event{Text: report}
		unwrapShellReport(&got)
		if got.Text != want.Text || got.ExitCode != want.ExitCode || got.Status != want.Status {
			t.Errorf("%q gives %+v", report, got)
		}
	}
}
