package agents

import (
	"strings"
	"testing"

	"ctx/engine/provider"
	"ctx/engine/provider/providertest"
	"ctx/engine/record"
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
	run := liveDatabase(t, home, "p/.data/crush.db", crushSchema)
	run(`INSERT INTO messages (id, role, parts) VALUES
		('a', 'assistant', '[{"type":"text","data":{"text":"Desc"}},{"type":"tool_call","data":{"id":"t","name":"bash","input":"{\"comm","finished":false}}]'),
		('u', 'user', '[{"type":"text","data":{"text":"Hurry."}}]')`)
	a := providertest.New(t).Import(Named("crush"), home)

	run(`UPDATE messages SET parts = ? WHERE id = 'a'`, `[{"type":"reasoning","data":{"thinking":"Limescale."}},{"type":"text","data":{"text":"Descaling."}},
		{"type":"tool_call","data":{"id":"t","name":"bash","input":"{\"command\":\"descale\"}","finished":true}},{"type":"finish","data":{"reason":"tool_use"}}]`)
	run(`INSERT INTO messages (id, role, parts) VALUES ('r', 'tool', ?)`,
		`[{"type":"tool_result","data":{"tool_call_id":"t","name":"bash","content":"no vinegar\nExit code 3\n\n<cwd>/home/old/p/lib</cwd>"}}]`)
	run(`UPDATE sessions SET title = 'Kettle' WHERE id = 's'`)
	golden(t, "crush", a.Import(Named("crush"), home))

	sent := a.Sent
	run(`INSERT INTO messages (id, role, parts) VALUES ('v', 'user', '[{"type":"text","data":{"text":"Thanks."}}]')`)
	a.Import(Named("crush"), home)
	if a.Sent != sent+1 {
		t.Errorf("one new row sent %d events", a.Sent-sent)
	}
}

// BenchmarkAppendedMessage times the read of one new row in a live database of 1 GB.
func BenchmarkAppendedMessage(b *testing.B) {
	const numbers = `WITH RECURSIVE n(i) AS (SELECT ?1 UNION ALL SELECT i + 1 FROM n WHERE i < ?2) `
	text := strings.Repeat("The kettle is slow. ", 200)
	for _, c := range []struct{ name, path, schema, insert, row string }{
		{
			"crush", "p/.crush/crush.db", crushSchema, `INSERT INTO messages (id, role, parts) SELECT i, 'user', ?3 FROM n`,
			`[{"type":"text","data":{"text":"` + text + `"}}]`,
		},
		{
			"hermes", "state.db", hermesSchema, `INSERT INTO messages (session_id, role, content) SELECT i / 500, 'user', ?3 FROM n`, text,
		},
		{
			"openclaw", "openclaw-agent.sqlite", openclawSchema, `INSERT INTO transcript_events (session_id, seq, event_json) SELECT 's', i, ?3 FROM n`,
			`{"type":"message","id":"1","message":{"role":"user","content":"` + text + `"}}`,
		},
	} {
		b.Run(c.name, func(b *testing.B) {
			home, rows := b.TempDir(), 1<<30/len(c.row)
			run := liveDatabase(b, home, c.path, c.schema)
			var cursor record.Cursor
			var sink tally
			read := func() {
				sources, err := Named(c.name).Find(provider.Under(home, c.path))
				if err == nil {
					cursor, err = provider.Read(b.Context(), sources[0], cursor, &sink)
				}
				if err != nil || sink.events != rows {
					b.Fatalf("%d events of %d: %v", sink.events, rows, err)
				}
			}
			for from := 1; from <= rows; from += 4096 {
				run(numbers+c.insert, from, min(from+4095, rows), c.row)
			}
			read()
			for b.Loop() {
				b.StopTimer()
				rows++
				run(numbers+c.insert, rows, rows, c.row)
				b.StartTimer()
				read()
			}
		})
	}
}
