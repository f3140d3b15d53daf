package agents

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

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
			exec := liveDatabase(t, home, s.path, s.schema)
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
			exec := liveDatabase(b, home, s.path, s.schema)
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

// field returns a protobuf field that holds some bytes.
func field(tag uint64, parts ...string) string {
	content := strings.Join(parts, "")
	return string(binary.AppendUvarint(binary.AppendUvarint(nil, tag<<3|2), uint64(len(content)))) + content
}

// loadStore imports a database of one of the liveStores, after write has filled it.
func loadStore(t *testing.T, agent string, write func(home string, exec func(string, ...any))) *providertest.Archive {
	home := t.TempDir()
	for _, s := range liveStores() {
		if s.agent == agent {
			write(home, liveDatabase(t, home, s.path, s.schema))
		}
	}
	return providertest.New(t).Import(Named(agent), home)
}

func TestWarpGolden(t *testing.T) {
	message := func(id, body string) string { return field(5, field(1, id), body) }
	root := field(2, "Descale") + message("m1", field(2, field(1, "Fix the kettle"))) +
		message("m2", field(4, field(1, "c1"), field(2, field(1, "descale")))) +
		message("m3", field(5, field(1, "c1"), field(2, field(5, field(1, "no vinegar"), "\x10\x02")))) +
		message("m4", field(4, field(1, "c2"), field(6, field(2, field(1, "a.go"), field(2, "x"), field(3, "y")), field(3, field(1, "b.go"), field(2, "z"))))) +
		message("m5", field(5, field(1, "c2"), field(6, field(1)))) +
		message("m6", field(4, field(1, "c3"), field(12, field(1, "shop"), field(2, field(1, field(1, "item"), field(2, field(3, "vinegar"))))))) +
		message("m7", field(5, field(1, "c3"), field(16, field(1, field(1, field(1, field(1, "sold out")))))))
	child := field(3, field(1, "root")) + message("m8", field(15, field(1, "Try lemons."))) + "\x2a\x7fcut off"
	a := loadStore(t, "warp", func(_ string, exec func(string, ...any)) {
		exec(`INSERT INTO agent_conversations VALUES ('s', '{"server_conversation_token":"hush"}', '2026-06-01 10:00:00')`)
		exec(`INSERT INTO agent_tasks VALUES ('s', 'root', ?, ''), ('s', 'child', ?, '')`, []byte(root), []byte(child))
	})
	golden(t, "warp", a)
	if a.Problems()["damaged task"] != 1 {
		t.Error(a.Problems())
	}
}

func TestZedGolden(t *testing.T) {
	const current = `{"messages":[{"User":{"content":[{"Text":"Fix it"},{"Mention":{"content":"func boil()"}}]}},"Resume",
{"Agent":{"content":[{"Thinking":{"text":"Hmm."}},
{"ToolUse":{"id":"c1","name":"edit_file","input":{"path":"kettle/a.go","mode":"edit"}}},
{"ToolUse":{"id":"c2","name":"terminal","input":{"type":"json","value":{"command":"make","cd":"kettle"}}}}],
"tool_results":{"c1":{"content":{"Text":"Edited"},"output":{"old_text":"a\nb\nc\n","new_text":"a\nB\nc\n"}},
"c2":{"content":[{"Text":"Command \"make\" failed with exit code 2.\n\nno rule"}]}}}}],
"initial_project_snapshot":{"worktree_snapshots":[{"worktree_path":"/w/kettle"}]}}`
	const older = `{"messages":[{"role":"assistant","segments":[{"type":"thinking","text":"Look."},{"type":"text","text":"Looking."}],
"tool_uses":[{"id":"c","name":"grep","input":{"regex":"x"}}],"tool_results":[{"tool_use_id":"c","is_error":true,"content":"none"}]}]}`
	golden(t, "zed", loadStore(t, "zed", func(_ string, exec func(string, ...any)) {
		exec(`INSERT INTO threads VALUES ('new', 'New', ?3, 'json', ?1), ('old', 'Old', ?3, 'json', ?2)`, current, older, "2026-06-01T10:00:00+00:00")
	}))
}

func TestGooseSessionInBothStoresIsOne(t *testing.T) {
	const content = `[{"type":"text","text":"Fix it"},
{"type":"toolRequest","id":"c1","toolCall":{"status":"success","value":{"name":"developer__shell","arguments":{"command":"make"}}}},
{"type":"toolResponse","id":"c1","toolResult":{"status":"success","value":[{"type":"text","text":"built","annotations":{"audience":["assistant"]}},
{"type":"text","text":"built","annotations":{"audience":["user"]}}]}},
{"type":"toolResponse","id":"c2","toolResult":{"status":"error","error":"no such tool"}}]`
	golden(t, "goose", loadStore(t, "goose", func(home string, exec func(string, ...any)) {
		exec(`INSERT INTO messages VALUES (1, 's', 'assistant', ?, 1780000000)`, content)
		providertest.Write(t, home, ".local/share/goose/sessions/s.jsonl", `{"working_dir":"/w"}`+"\n"+oneLine(`{"role":"assistant","created":1780000000,"content":`+content+`}`))
	}))
}

func TestCursorIDEGolden(t *testing.T) {
	golden(t, "cursor-ide", loadStore(t, "cursor-ide", func(home string, exec func(string, ...any)) {
		for key, value := range map[string]string{
			"composerData:s":     `{"name":"Kettle","createdAt":1780000000000,"fullConversationHeadersOnly":[{"bubbleId":"z"},{"bubbleId":"y"},{"bubbleId":"x"}]}`,
			"composerData:draft": `{"conversation":[]}`,
			"composerData:old":   `{"subagentInfo":{"parentComposerId":"s"},"conversation":[{"type":1,"bubbleId":"b","text":"Inline"}]}`,
			"bubbleId:s:z":       `{"type":1,"text":"Fix it","createdAt":"2026-06-01T10:00:00Z"}`,
			"bubbleId:s:rewound": `{"type":2,"thinking":{"text":"A dead end."},"createdAt":"2026-06-01T10:00:01Z"}`,
			"bubbleId:s:y": `{"type":2,"createdAt":"2026-06-01T10:00:02Z","toolFormerData":{"name":"edit_file_v2","status":"completed",
"params":"{\"relativeWorkspacePath\":\"a.go\"}","result":"{\"beforeContentId\":\"composer.content.1\",\"afterContentId\":\"composer.content.2\"}"}}`,
			"bubbleId:s:x": `{"type":2,"toolFormerData":{"name":"run_terminal_cmd","toolCallId":"c","status":"completed",
"rawArgs":"{\"command\":\"make\"}","result":"{\"output\":\"no rule\",\"exitCodeV2\":2}"}}`,
			"composer.content.1": "a\nb\n", "composer.content.2": "a\nB\n",
		} {
			exec(`INSERT INTO cursorDiskKV VALUES (?, ?)`, key, value)
		}
		exec(`CREATE TABLE ItemTable (key, value); INSERT INTO ItemTable VALUES ('cursorAuth/accessToken', 'hush')`)
		const workspace = ".config/Cursor/User/workspaceStorage/1/"
		providertest.Write(t, home, workspace+"workspace.json", `{"folder":"vscode-remote://ssh-remote%2Bbox/w/my%20kettle"}`)
		liveDatabase(t, home, workspace+"state.vscdb", `CREATE TABLE ItemTable (key, value);
			INSERT INTO ItemTable VALUES ('composer.composerData', '{"allComposers":[{"composerId":"s"}]}')`)
	}))
}

func TestCursorStoreGivesWayToATranscript(t *testing.T) {
	home := t.TempDir()
	exec := liveDatabase(t, home, ".cursor/chats/0f/s/store.db", `CREATE TABLE meta (key, value); CREATE TABLE blobs (id, data)`)
	exec(`INSERT INTO meta VALUES ('0', hex('{"agentId":"s","name":"Kettle","latestRootBlobId":"ff"}'))`)
	exec(`INSERT INTO blobs VALUES ('ff', ?), ('01', ?), ('02', ?), ('03', ?)`, []byte(field(1, "\x01")+field(1, "\x02")+field(1, "\x03")),
		`{"role":"user","content":"<user_info>\nWorkspace Path: /w\n</user_info>"}`,
		`{"role":"user","content":[{"type":"text","text":"<user_query>\nFix it\n</user_query>"}]}`,
		`{"role":"tool","content":[{"type":"tool-result","toolCallId":"c","result":"built"}]}`)
	a := providertest.New(t).Import(Named("cursor"), home)
	if a.One("Fix it").Text != "Fix it" || a.One("built").CallID != "c" || a.Sessions["s"].Cwd != "/w" {
		t.Error(a.Listing("cursor"))
	}
	providertest.Write(t, home, ".cursor/projects/w/agent-transcripts/s/s.jsonl", `{"role":"user","message":{"content":"Fix it"}}`)
	a.Import(Named("cursor"), home)
	if len(a.Events) != 2 {
		t.Error(a.Listing("cursor"))
	}
	if fresh := providertest.New(t).Import(Named("cursor"), home); fresh.Sent != 1 {
		t.Error(fresh.Listing("cursor"))
	}
}

func TestNanoclawChatIsMergedInOrder(t *testing.T) {
	home := t.TempDir()
	const folder = "nanoclaw/data/v2-sessions/main/s/"
	liveDatabase(t, home, folder+"inbound.db", `CREATE TABLE messages_in (id, seq, content);
		INSERT INTO messages_in VALUES ('a', 2, '{"text":"one"}'), ('b', 4, '{"text":"three"}')`)
	liveDatabase(t, home, folder+"outbound.db", `CREATE TABLE messages_out (id, seq, content); INSERT INTO messages_out VALUES ('a', 3, '{"text":"two"}')`)
	a := providertest.New(t).Import(Named("nanoclaw"), home)
	if len(a.Events) != 3 || a.Events[1].Text != "two" || a.Events[1].Role != record.Assistant {
		t.Error(a.Listing("nanoclaw"))
	}
}
