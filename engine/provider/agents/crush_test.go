package agents

import (
	"testing"

	"ctx/engine/provider/providertest"
)

const crushSchema = `
CREATE TABLE sessions (id TEXT PRIMARY KEY, parent_session_id TEXT, title TEXT, created_at INTEGER, updated_at INTEGER);
CREATE TABLE messages (id TEXT PRIMARY KEY, session_id TEXT DEFAULT 's', role TEXT, parts TEXT, created_at INTEGER DEFAULT 1767261600);
CREATE INDEX by_session ON messages (session_id);
CREATE TABLE files (id TEXT);
INSERT INTO sessions VALUES ('s', NULL, 'New Session', 1767261600, 1767261600), ('title-s', 's', 'Generate a title', 1767261600, 1767261600);`

func TestCrushFollowsMessagesAsTheyAreWritten(t *testing.T) {
	home := t.TempDir()
	// The list is from before the home folder moved.
	providertest.Write(t, home, ".local/share/crush/projects.json", `{"projects":[{"path":"/home/old/p","data_dir":"/home/old/p/.data"}]}`)
	run := providertest.LiveDatabase(t, home, "p/.data/crush.db", crushSchema)
	run(`INSERT INTO messages (id, role, parts) VALUES
		('a', 'assistant', '[{"type":"text","data":{"text":"Desc"}},{"type":"tool_call","data":{"id":"t","name":"bash","input":"{\"comm","finished":false}}]'),
		('u', 'user', '[{"type":"text","data":{"text":"Hurry."}}]')`)
	a := providertest.New(t).Import(Named("crush"), home)

	run(`UPDATE messages SET parts = ? WHERE id = 'a'`, `[{"type":"reasoning","data":{"thinking":"Limescale."}},{"type":"text","data":{"text":"Descaling."}},
		{"type":"tool_call","data":{"id":"t","name":"bash","input":"{\"command\":\"descale\"}","finished":true}},{"type":"finish","data":{"reason":"tool_use"}}]`)
	run(`INSERT INTO messages (id, role, parts) VALUES ('r', 'tool', ?)`,
		`[{"type":"tool_result","data":{"tool_call_id":"t","name":"bash","content":"no vinegar\nExit code 3\n\n<cwd>/home/old/p/lib</cwd>"}}]`)
	run(`UPDATE sessions SET title = 'Kettle' WHERE id = 's'`)
	providertest.Golden(t, "crush", a.Import(Named("crush"), home))

	sent := a.Sent
	run(`INSERT INTO messages (id, role, parts) VALUES ('v', 'user', '[{"type":"text","data":{"text":"Thanks."}}]')`)
	a.Import(Named("crush"), home)
	if a.Sent != sent+1 {
		t.Errorf("one new row sent %d events", a.Sent-sent)
	}
}
