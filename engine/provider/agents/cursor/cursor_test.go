package cursor

import (
	"path/filepath"
	"testing"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

func TestCursorGolden(t *testing.T) {
	const folder = ".cursor/projects/gone-my-kettle/agent-transcripts/s/"
	const prompt = `{"role":"user","message":{"content":[{"type":"text","text":
"<timestamp>Monday, Jun 1, 2026, 3:30 PM (UTC+5:30)</timestamp>\n<attached_files>a.go</attached_files>\n<user_query>\nFix it\n</user_query>"}]}}`
	providertest.Golden(t, "cursor", providertest.Load(t, Provider(), map[string]string{
		folder + "s.jsonl": providertest.OneLine(prompt) + providertest.OneLine(`{"role":"assistant","message":{"content":[{"type":"text","text":"Fixing.\n\n[REDACTED]"},
{"type":"tool_use","name":"StrReplace","input":{"path":"/gone/my_kettle/src/a.go","old_string":"x","new_string":"y"}}]}}`) + `{"type":"turn_ended"}`,
		folder + "subagents/child.jsonl": providertest.OneLine(prompt),
	}))
}

func TestCursorFindsAFolderByItsSlug(t *testing.T) {
	top := t.TempDir()
	providertest.Write(t, top, "my/other/file", "")
	want := filepath.Dir(providertest.Write(t, top, "my-kettle.v2/src/file", ""))
	if got := slugIn(top, "my-kettle-v2-src"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCursorTextTranscript(t *testing.T) {
	a := providertest.Load(t, Provider(), map[string]string{".cursor/projects/p/agent-transcripts/s.txt": "user:\n<user_query>\nRead it\n</user_query>\n\n" +
		"assistant:\n[Thinking] Hmm.\n[Tool call] Read\n  path: a.go\n\n[Tool result] Read\n\nassistant:\nDone.\n"})
	if a.One("Read it").Role != record.User || a.One("Hmm.").Type != record.Reasoning || a.One("a.go").Tool != "Read" || len(a.Events) != 4 {
		t.Error(a.Listing("cursor"))
	}
}

func TestAStoreAndATranscriptAreOneSession(t *testing.T) {
	home := t.TempDir()
	exec := providertest.LiveDatabase(t, home, ".cursor/chats/0f/s/store.db", `CREATE TABLE meta (key, value); CREATE TABLE blobs (id, data)`)
	exec(`INSERT INTO meta VALUES ('0', hex('{"agentId":"s","name":"Kettle","latestRootBlobId":"ff"}'))`)
	field := providertest.ProtoField
	exec(`INSERT INTO blobs VALUES ('ff', ?), ('01', ?), ('02', ?), ('03', ?)`, []byte(field(1, "\x01")+field(1, "\x02")+field(1, "\x03")),
		`{"role":"user","content":"<user_info>\nWorkspace Path: /w\n</user_info>"}`,
		`{"role":"user","content":[{"type":"text","text":"<user_query>\nFix it\n</user_query>"}]}`,
		`{"role":"tool","content":[{"type":"tool-result","toolCallId":"c","result":"built"}]}`)
	a := providertest.New(t).Import(Provider(), home)
	if a.One("Fix it").Text != "Fix it" || a.One("built").CallID != "c" || a.Sessions["s"].Cwd != "/w" {
		t.Error(a.Listing("cursor"))
	}
	providertest.Write(t, home, ".cursor/projects/w/agent-transcripts/s/s.jsonl", `{"role":"user","message":{"content":"Fix it"}}`)
	a.Import(Provider(), home)
	if len(a.Events) != 2 {
		t.Error(a.Listing("cursor"))
	}
	if fresh := providertest.New(t).Import(Provider(), home); len(fresh.Events) != 2 {
		t.Error(fresh.Listing("cursor"))
	}
}

func TestAStoreGivesATranscriptItsResults(t *testing.T) {
	home := t.TempDir()
	exec := providertest.LiveDatabase(t, home, ".cursor/chats/0f/s/store.db", `CREATE TABLE meta (key, value); CREATE TABLE blobs (id, data)`)
	exec(`INSERT INTO meta VALUES ('0', hex('{"agentId":"s","latestRootBlobId":"ff"}'))`)
	field := providertest.ProtoField
	exec(`INSERT INTO blobs VALUES ('ff', ?), ('01', ?), ('02', ?), ('03', ?)`, []byte(field(1, "\x01")+field(1, "\x02")+field(1, "\x03")),
		`{"role":"user","content":"A summary of the turns before"}`,
		`{"role":"assistant","content":[{"type":"tool-call","toolCallId":"c","toolName":"Shell","args":{"cwd":"/w", "command":"descale"}}]}`,
		`{"role":"tool","content":[{"type":"tool-result","toolCallId":"c","result":"Exit code: 3\nno vinegar"}]}`)
	providertest.Write(t, home, ".cursor/projects/w/agent-transcripts/s/s.jsonl", `{"role":"user","message":{"content":"Hello"}}
{"role":"user","message":{"content":"Fix it"}}
{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Shell","input":{"command":"descale","cwd":"/w"}}]}}
{"role":"assistant","message":{"content":"Buy some."}}
`)
	a := providertest.New(t).Import(Provider(), home)
	if result := a.One("no vinegar"); len(a.Events) != 5 || a.Events[3].Key != result.Key || result.CallID != a.One("descale").CallID || result.ExitCode != 3 || a.Changed > 0 {
		t.Error(a.Listing("cursor"))
	}
}
