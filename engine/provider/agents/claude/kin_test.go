package claude

import (
	"testing"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

func TestCoworkTakesItsFolderAndTitleFromTheManifest(t *testing.T) {
	const folder = ".config/Claude/local-agent-mode-sessions/org/space/local_1"
	const line = `{"type":"user","uuid":"u","sessionId":"s","cwd":"/sessions/vm","message":{"content":"Fix it"}}` + "\n"
	a := providertest.Load(t, Cowork(), map[string]string{
		folder + ".json":                               `{"title":"Kettle","userSelectedFolders":["/w"]}`,
		folder + "/.claude/projects/p/s.jsonl":         line,
		folder + "/outputs/.claude/projects/p/x.jsonl": line,
	})
	if s := a.Sessions["s"]; s.Title != "Kettle" || s.Cwd != "/w" || len(a.Cursors) != 1 {
		t.Errorf("%+v from %d files", s, len(a.Cursors))
	}
}

func TestNanoclawChatIsMergedInOrder(t *testing.T) {
	home := t.TempDir()
	const folder = "nanoclaw/data/v2-sessions/main/s/"
	providertest.LiveDatabase(t, home, folder+"inbound.db", `CREATE TABLE messages_in (id, seq, content);
		INSERT INTO messages_in VALUES ('a', 2, '{"text":"one"}'), ('b', 4, '{"text":"three"}')`)
	providertest.LiveDatabase(t, home, folder+"outbound.db", `CREATE TABLE messages_out (id, seq, content); INSERT INTO messages_out VALUES ('a', 3, '{"text":"two"}')`)
	a := providertest.New(t).Import(NanoClaw(), home)
	if len(a.Events) != 3 || a.Events[1].Text != "two" || a.Events[1].Role != record.Assistant {
		t.Error(a.Listing("nanoclaw"))
	}
}
