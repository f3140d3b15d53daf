package agents

// Hermes's files were checked against a made-up sample, and its database
// against the schema in its source. Neither was checked against a recording.

import (
	"cmp"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/provider/agents/internal/openai"
	"ctx/engine/provider/agents/internal/sqlrows"
	"ctx/engine/record"
)

func hermes() *provider.Provider {
	return &provider.Provider{
		Name: "hermes", Title: "Hermes Agent",
		SessionEnv: []string{"HERMES_SESSION_ID"},
		ResumeWith: []string{"hermes", "--resume"},
		Places: func(env provider.Env) (places []string) {
			homes := []string{env.InHome(".hermes"), env.InVar("HERMES_HOME", "")}
			if env.GOOS == "windows" {
				homes = append(homes, env.Data("hermes")...)
			}
			for _, home := range homes {
				for _, profile := range append(locate.Matching(home, "profiles/*"), home) {
					places = append(places, provider.Under(profile, "sessions"), provider.Under(profile, "state.db"))
				}
			}
			return places
		},
		Narrow: []provider.Narrowing{{Root: "sessions", To: "session_*.json"}, {Root: "sessions", To: "*.jsonl"}},
		// All three key a message by its content, so a session that is in two does not double.
		Formats: []provider.Format{
			{Files: []string{"state.db"}, Reader: provider.Database([]string{"sessions", "messages"}, (*hermesDatabase).read)},
			{Files: []string{"sessions/session_*.json"}, Sniff: disk.ContainsAll(`"session_id"`, `"session_start"`, `"platform"`), Reader: provider.Document(readHermesFile)},
			{Files: []string{"sessions/*.jsonl"}, Sniff: disk.ContainsAll(`{"role": "session_meta"`), Reader: provider.Lines((*hermesSession).line)},
		},
	}
}

type hermesSession struct {
	base record.Event
	seen emit.ContentKeys
}

func readHermesFile(o *provider.Output, file provider.JSON) {
	s := record.Session{
		Native: cmp.Or(file.Get("session_id").Str(), strings.TrimPrefix(o.Native(), "session_")), Model: file.Get("model").Str(),
		Cwd: cmp.Or(file.Get("cwd").Str(), file.Get("model_config.cwd").Str()), Started: emit.LocalTime(file.Get("session_start")),
	}
	o.Session(s)
	h := hermesSession{base: record.Event{Time: s.Started, Cwd: s.Cwd}}
	for _, message := range file.Get("messages").Items() {
		h.line(o, message)
	}
}

func (h *hermesSession) line(o *provider.Output, message provider.JSON) {
	if h.seen == nil {
		h.seen = emit.ContentKeys{}
	}
	m := openai.Parse(message)
	h.base.Time = cmp.Or(emit.LocalTime(message.Get("timestamp")), h.base.Time)
	h.add(o, h.seen.Key(m.Sum()), m)
}

func (h *hermesSession) add(o *provider.Output, key string, m openai.Message) {
	base := h.base
	switch {
	case m.Role == "session_meta":
		return
	case m.Role == "tool" && strings.HasPrefix(m.Text, "{"):
		result := provider.ParseJSON(m.Text)
		m.SetOutcome(result)
		if result.Get("output").IsString() && result.Get("exit_code").Exists() {
			m.Text = provider.Join(result.Get("output").Str(), result.Get("error").Str())
		}
	case excerpt.HasAnyPrefix(m.Text, "[CONTEXT COMPACTION", "[CONTEXT SUMMARY"):
		base.Type = record.Summary
	case m.Role == "user" && excerpt.HasAnyPrefix(m.Text, "[System:", "[SYSTEM:"):
		base.Flags |= record.Injected
	}
	m.Add(o, key, base, "memory-context")
}

// hermesDatabase finds new rows by rowid. Rewriting a session deletes its rows and
// inserts them again, so they are found too.
type hermesDatabase struct {
	Messages provider.Tail `json:"messages"`
}

func (d *hermesDatabase) read(o *provider.Output, db *provider.DB) {
	after := d.Messages.Advance(db, "messages", "session_id || timestamp")
	for row := range db.Rows(`SELECT DISTINCT session_id FROM messages NOT INDEXED WHERE rowid > ?`, after) {
		readHermesRows(o, db, row.Text("session_id"), after)
	}
	if after > 0 && db.Has("sessions", "title") {
		sqlrows.Retitle(o, db, `SELECT id, title FROM sessions WHERE EXISTS (SELECT 1 FROM messages WHERE session_id = sessions.id)`)
	}
}

// readHermesRows adds a session's rows after a rowid. Those before it only count towards keys.
func readHermesRows(o *provider.Output, db *provider.DB, id string, after int64) {
	s := hermesHeader(db, id)
	o.Session(s)
	h := hermesSession{base: record.Event{Cwd: s.Cwd, Branch: s.Branch}, seen: emit.ContentKeys{}}
	retired := map[string]bool{} // compaction retires rows, and inserts again those that it keeps
	for row := range db.Rows(`SELECT rowid AS n, * FROM messages WHERE session_id = ? ORDER BY rowid`, id) {
		o.Position = uint64(row.Int("n"))
		m := openai.Message{
			Role: row.Text("role"), Text: row.Text("content"), Tool: row.Text("tool_name"), CallID: row.Text("tool_call_id"),
			Reasoning: cmp.Or(row.Text("reasoning"), row.Text("reasoning_content")),
		}
		if parts, ok := strings.CutPrefix(m.Text, "\x00json:"); ok {
			m.Text = ""
			m.SetContent(o.JSON(parts))
		}
		m.SetCalls(o.JSON(row.Text("tool_calls")))
		sum := m.Sum()
		if retired[sum+row.Text("timestamp")] {
			continue
		} else if row.Text("active") == "0" {
			retired[sum+row.Text("timestamp")] = true
		}
		key := h.seen.Key(sum)
		if row.Int("n") > after {
			h.base.Time = row.Time("timestamp")
			h.add(o, key, m)
		}
	}
	totals := db.Row(`SELECT * FROM sessions WHERE id = ?`, id)
	count := func(name string) uint64 { return emit.Count(totals.Int(name + "_tokens")) }
	used := record.Tokens{Input: count("input"), Output: count("output"), CacheRead: count("cache_read"), CacheWrite: count("cache_write")}
	emit.AddTotal(o, "tokens", h.base, s.Model, used)
}

func hermesHeader(db *provider.DB, id string) record.Session {
	row := db.Row(`SELECT * FROM sessions WHERE id = ?`, id)
	config := provider.ParseJSON(row.Text("model_config"))
	s := record.Session{
		Native: id, Parent: row.Text("parent_session_id"), Title: row.Text("title"), Model: row.Text("model"),
		Cwd: cmp.Or(row.Text("cwd"), config.Get("cwd").Str()), Branch: row.Text("git_branch"), Started: row.Time("started_at"),
	}
	if s.Parent == "" {
		return s
	}
	// A branch or a compaction ends the parent, and a delegate runs while it goes on.
	ended := db.Row(`SELECT * FROM sessions WHERE id = ?`, s.Parent).Time("ended_at")
	s.Relation = record.Subagent
	if row.Text("source") != "subagent" && !config.Get("_delegate_from").Exists() &&
		(config.Get("_branched_from").Exists() || ended != 0 && ended <= s.Started) {
		s.Relation = record.Fork
	}
	return s
}
