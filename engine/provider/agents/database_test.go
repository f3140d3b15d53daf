package agents

import (
	"fmt"
	"strings"
	"testing"

	"ctx/engine/provider"
	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

// A liveStore is an agent's database as the agent makes and writes it.
type liveStore struct {
	agent, path, schema string
	// fill writes rows of about size bytes, numbered by n(i), that hold no events.
	fill string
	size int
	// say adds or rewrites a row, as the agent does, so that session s has the prompt ?1.
	say string
}

func liveStores() []liveStore {
	return []liveStore{{
		agent: "cursor-ide", path: ".config/Cursor/User/globalStorage/state.vscdb",
		schema: `CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)`,
		fill:   `INSERT INTO cursorDiskKV SELECT 'bubbleId:c' || (i / 200) || ':' || i, json_object('type', 2, 'x', ?2) FROM n`, size: 3900,
		say: `INSERT INTO cursorDiskKV VALUES ('bubbleId:s:' || ?1, json_object('type', 1, 'text', ?1)),
			('composerData:s', json_object('fullConversationHeadersOnly', json_array(json_object('bubbleId', ?1))))`,
	}, {
		agent: "goose", path: ".local/share/goose/sessions/sessions.db",
		schema: `CREATE TABLE schema_version (version); CREATE TABLE sessions (id TEXT PRIMARY KEY, name, updated_at);
			CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role, content_json, created_timestamp);
			CREATE INDEX a ON messages (session_id); INSERT INTO sessions VALUES ('s', 'Kettle', '2026-01-01 00:00:00')`,
		fill: `INSERT INTO messages SELECT NULL, 'c', 'user', json_array(json_object('type', 'actionRequired', 'x', ?2)), 1 FROM n`, size: 3900,
		say: `INSERT INTO messages VALUES (NULL, 's', 'user', json_array(json_object('type', 'text', 'text', ?1)), 1780000000)`,
	}, {
		agent: "zed", path: ".local/share/zed/threads/threads.db",
		schema: `CREATE TABLE threads (id TEXT PRIMARY KEY, summary, updated_at, data_type, data)`,
		fill:   `INSERT INTO threads SELECT i, '', datetime(1700000000 + i, 'unixepoch'), 'json', json_object('x', ?2) FROM n`, size: 100_000,
		say: `INSERT INTO threads VALUES ('s', 'Kettle', strftime('%FT%H:%M:%f123456+00:00'), 'json',
			'{"messages":[{"User":{"content":[{"Text":' || json_quote(?1) || '}]}}]}')
			ON CONFLICT DO UPDATE SET updated_at = excluded.updated_at, data = excluded.data`,
	}, {
		agent: "kiro-cli", path: ".local/share/kiro-cli/data.sqlite3",
		schema: `CREATE TABLE conversations_v2 (key, conversation_id, value, created_at, updated_at, PRIMARY KEY (key, conversation_id));
			CREATE INDEX a ON conversations_v2 (updated_at DESC)`,
		fill: `INSERT INTO conversations_v2 SELECT '/w', i, json_object('x', ?2), 1, 1700000000000 + i * 1000 FROM n`, size: 100_000,
		say: `INSERT INTO conversations_v2 VALUES ('/w', 's', '{"history":[{"user":{"content":{"Prompt":{"prompt":' || json_quote(?1) || '}}}}]}', 1, unixepoch() * 1000)
			ON CONFLICT DO UPDATE SET updated_at = excluded.updated_at, value = excluded.value`,
	}, {
		agent: "warp", path: ".local/state/warp-terminal/warp.sqlite",
		schema: `CREATE TABLE agent_conversations (conversation_id TEXT UNIQUE, conversation_data, last_modified_at);
			CREATE TABLE agent_tasks (conversation_id TEXT, task_id TEXT UNIQUE, task, last_modified_at)`,
		fill: `INSERT INTO agent_tasks SELECT i, i, x'42a08d06' || ?2, '' FROM n`, size: 100_000,
		say: `INSERT INTO agent_tasks VALUES ('s', 't', char(42, 2 * length(?1) + 6, 10, length(?1)) || ?1 || char(18, length(?1) + 2, 10, length(?1)) || ?1, '')
			ON CONFLICT DO UPDATE SET task = excluded.task; INSERT OR REPLACE INTO agent_conversations VALUES ('s', '{}', datetime())`,
	}}
}

func (s liveStore) grow(exec func(string, ...any), bytes int) {
	exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1) `+s.fill, bytes/s.size, fmt.Sprintf("%0*d", s.size, 0))
	exec(`PRAGMA wal_checkpoint(TRUNCATE)`)
}

func TestLiveDatabasesLoseNothingToARewrite(t *testing.T) {
	for _, s := range liveStores() {
		t.Run(s.agent, func(t *testing.T) {
			home, a := t.TempDir(), providertest.New(t)
			exec := providertest.LiveDatabase(t, home, s.path, s.schema)
			prompts := []string{"kettle", "teapot", "toaster"}
			for _, prompt := range prompts {
				exec(s.say, prompt)
				a.Import(Named(s.agent), home)
			}
			for _, prompt := range prompts {
				if e := a.One(prompt); e.Native != "s" || e.Role != record.User {
					t.Errorf("%+v", e)
				}
			}
			if len(a.Events) != len(prompts) || len(a.Problems()) > 0 {
				t.Errorf("%d events: %v", len(a.Events), a.Problems())
			}
		})
	}
}

// BenchmarkChangedRow picks up one change in a live database of 1 GB, or of 10 MB with -short.
func BenchmarkChangedRow(b *testing.B) {
	size := 1 << 30
	if testing.Short() {
		size /= 100
	}
	for _, s := range liveStores() {
		b.Run(s.agent, func(b *testing.B) {
			home := b.TempDir()
			exec := providertest.LiveDatabase(b, home, s.path, s.schema)
			s.grow(exec, size)
			exec(s.say, "first")
			a := providertest.New(b).Import(Named(s.agent), home)
			for b.Loop() {
				had := len(a.Events)
				exec(s.say, fmt.Sprint("new", had))
				a.Import(Named(s.agent), home)
				if len(a.Events) != had+1 {
					b.Fatalf("%d new events: %v", len(a.Events)-had, a.Problems())
				}
			}
		})
	}
}

// loadStore imports a database of one of the liveStores, after write has filled it.
func loadStore(t *testing.T, agent string, write func(home string, exec func(string, ...any))) *providertest.Archive {
	home := t.TempDir()
	for _, s := range liveStores() {
		if s.agent == agent {
			write(home, providertest.LiveDatabase(t, home, s.path, s.schema))
		}
	}
	return providertest.New(t).Import(Named(agent), home)
}

// BenchmarkAppendedMessage times the read of one new row in a live database of 1 GB.
func BenchmarkAppendedMessage(b *testing.B) {
	const openclawSchema = `
		CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key TEXT, created_at INTEGER, spawned_by TEXT, display_name TEXT);
		CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER DEFAULT 1, PRIMARY KEY (session_id, seq));
		INSERT INTO session_windows VALUES ('s', 'main', 1, NULL, 'Kettle');`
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
			run := providertest.LiveDatabase(b, home, c.path, c.schema)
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
