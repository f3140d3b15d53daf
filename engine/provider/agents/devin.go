package agents

import (
	"cmp"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/openai"
	"ctx/engine/provider/agents/internal/sqlrows"
	"ctx/engine/record"
)

// Devin CLI was checked against descriptions of its database, and no recording.

func devin() *provider.Provider {
	const database = "devin/cli/sessions.db"
	return &provider.Provider{
		Name: "devin", Title: "Devin CLI", Aliases: []string{"devin-cli"},
		ResumeWith: []string{"devin", "--resume"},
		Places: func(env provider.Env) []string {
			return append(env.XDG(database), env.Config(database)...)
		},
		Formats: []provider.Format{{
			Files:  []string{database},
			Reader: provider.Database([]string{"sessions", "message_nodes"}, readDevin),
		}},
	}
}

// readDevin reads the nodes that were added. They form a tree, in which a message is
// stored again when it is finished and after a compaction, always under the same id.
func readDevin(tail *provider.Tail, o *provider.Output, db *provider.DB) {
	var s record.Session
	after := tail.Advance(db, "message_nodes", "session_id || '/' || node_id")
	for row := range db.Rows(`SELECT rowid AS n, * FROM message_nodes WHERE rowid > ? ORDER BY rowid`, after) {
		o.Position = uint64(row.Int("n"))
		if id := row.Text("session_id"); id != s.Native {
			header := db.Row(`SELECT * FROM sessions WHERE id = ?`, id)
			s = record.Session{
				Native: id, Title: header.Text("title"), Cwd: header.Text("working_directory"),
				Model: header.Text("model"), Started: header.Time("created_at"),
			}
			if header.Int("hidden") == 1 { // one that the program started for itself
				s.Relation = record.Subagent
			}
			o.Session(s)
		}
		if node := o.JSON(row.Text("chat_message")); node.Exists() {
			base := record.Event{Cwd: s.Cwd, Time: cmp.Or(node.Get("metadata.created_at").Time(), row.Time("created_at"))}
			devinMessage(o, cmp.Or(node.Get("message_id").Str(), "node/"+row.Text("node_id")), base, node)
		}
	}
	if after > 0 {
		sqlrows.Retitle(o, db, `SELECT id, title FROM sessions s WHERE EXISTS (SELECT 1 FROM message_nodes WHERE session_id = s.id)`)
	}
}

func devinMessage(o *provider.Output, key string, base record.Event, node provider.JSON) {
	m, metadata := openai.Parse(node), node.Get("metadata")
	m.Reasoning = cmp.Or(node.Get("thinking.thinking").Str(), node.Get("thinking").Str(), m.Reasoning)
	if typed := metadata.Get("is_user_input"); m.Role == "user" && typed.Exists() && !typed.Bool() {
		base.Flags |= record.Injected
	}
	extensions := metadata.Get("extensions")
	if success := extensions.Member("chisel/tool_result_meta").Get("success"); success.Exists() {
		m.Status = provider.StatusOf(success.Bool())
	}
	if exit := extensions.Member("chisel/terminal_output").Get("exit.exit_code"); exit.IsNumber() {
		m.Status, m.Exit = provider.StatusOf(exit.Int() == 0), exit.Int()
	}
	if m.Role == "assistant" {
		o.Reply(key, metadata.Get("generation_model").Str(), devinTokens.Read(metadata.Get("metrics")))
	}
	m.Add(o, key, base)
}

var devinTokens = emit.TokenNames{
	Input: "input_tokens", Output: "output_tokens", CacheRead: "cache_read_tokens", CacheWrite: "cache_creation_tokens",
}
