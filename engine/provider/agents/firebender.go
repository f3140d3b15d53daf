package agents

// Firebender was checked against a made-up sample.

import (
	"path/filepath"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/provider/agents/internal/openai"
	"ctx/engine/provider/agents/internal/sqlrows"
	"ctx/engine/record"
)

func firebender() *provider.Provider {
	return &provider.Provider{
		Name: "firebender", Title: "Firebender",
		Places: func(env provider.Env) []string {
			return locate.InProjects(env, ".idea/firebender/chat_history.db")
		},
		Formats: []provider.Format{{
			Files:  []string{"firebender/chat_history.db"},
			Reader: provider.Database([]string{"chat_sessions"}, (*firebenderDatabase).read),
		}},
	}
}

type firebenderDatabase struct {
	Sessions  sqlrows.Rewritten `json:"sessions"`
	Subagents sqlrows.Rewritten `json:"subagents"`
}

func (d *firebenderDatabase) read(o *provider.Output, db *provider.DB) {
	var cwd string
	if idea := disk.NextTo(o.Path, ".."); filepath.Base(idea) == ".idea" {
		cwd = filepath.Dir(idea)
	}
	add := func(s record.Session, row provider.Row) {
		s.Cwd, s.Started = cwd, row.Time("created_at")
		o.Session(s)
		openai.AddAll(o, record.Event{Time: s.Started, Cwd: cwd}, o.JSON(row.Text("messages_json")))
	}
	filter := "true"
	if db.Has("chat_sessions", "deleted_at") {
		filter = "deleted_at IS NULL"
	}
	for row := range d.Sessions.Changed(o, db, "chat_sessions", "id", filter) {
		if row.Text("deleted_at") == "" {
			add(record.Session{Native: row.Text("id"), Title: row.Text("name")}, row)
		}
	}
	if !db.Has("subagent_conversations", "updated_at") {
		return
	}
	for row := range d.Subagents.Changed(o, db, "subagent_conversations", "tool_call_id", "true") {
		if parent := row.Text("session_id"); db.Row(`SELECT 1 FROM chat_sessions WHERE id = ? AND `+filter, parent).Exists() {
			add(record.Session{Native: parent + "/" + row.Text("tool_call_id"), Parent: parent, Relation: record.Subagent, Title: row.Text("description")}, row)
		}
	}
}
