package claude

// These agents write Claude Code's transcript. Cowork and Qoder were checked
// against made-up samples, and NanoClaw against a description of its files.

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// Cowork describes Claude Cowork.
func Cowork() *provider.Provider {
	const sessions = "local-agent-mode-sessions"
	return &provider.Provider{
		Name: "claude-cowork", Title: "Claude Cowork", Aliases: []string{"cowork"},
		Places: func(env provider.Env) []string {
			places := env.Config("Claude/" + sessions)
			if env.GOOS == "windows" {
				places = append(places, env.Data("Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/"+sessions)...)
			}
			return places
		},
		Narrow: []provider.Narrowing{
			{Root: sessions, To: "*/*/local_*/.claude/projects"},
			{Root: sessions, To: "*/*/agent/local_*/.claude/projects"},
		},
		Formats: []provider.Format{{
			Files:  []string{"local_*/.claude/projects/*/*.jsonl", "local_*/.claude/projects/*/*/subagents/agent-*.jsonl"},
			Beside: func(path string) []string { return []string{coworkManifest(path)} },
			Copies: true,
			Reader: provider.Log((*coworkLog).read),
		}},
	}
}

func coworkManifest(transcript string) string {
	folder, _, _ := strings.Cut(filepath.ToSlash(transcript), "/.claude/projects/")
	return filepath.FromSlash(folder) + ".json"
}

type coworkLog struct {
	transcript
	entered bool
}

func (c *coworkLog) read(o *provider.Output, line provider.JSON) {
	if id := line.Get("sessionId").Str(); !c.entered && id != "" {
		c.entered = true
		// The transcript's own folder is one inside a virtual machine.
		manifest := provider.ReadJSON(coworkManifest(o.Path))
		s := record.Session{Native: id, Cwd: manifest.Get("userSelectedFolders.0").Str(), Title: manifest.Get("title").Str()}
		if agent := line.Get("agentId").Str(); agent != "" && line.Get("isSidechain").Bool() {
			s.Native, s.Title = agent, ""
		}
		c.Titled = c.Titled || s.Title != ""
		o.Session(s)
	}
	c.transcript.read(o, line)
}

// Qoder describes Qoder.
func Qoder() *provider.Provider {
	return &provider.Provider{
		Name: "qoder", Title: "Qoder",
		ResumeWith: []string{"qodercli", "--resume"},
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".qoder/projects"), env.InHome(".qoderwork/projects"), env.InVar("QODER_CONFIG_DIR", "projects")}
		},
		Formats: []provider.Format{{
			Files: []string{"projects/*/*.jsonl", "projects/*/transcript/*.jsonl", "subagents/agent-*.jsonl"},
			Sniff: func(head string) bool {
				return gjson.Get(head, "data.meta_type").Exists() || sniff(head)
			},
			Beside: func(path string) []string { return []string{qoderManifest(path)} },
			Copies: true,
			Reader: provider.Log((*qoderLog).read),
		}},
	}
}

func qoderManifest(transcript string) string {
	return strings.TrimSuffix(transcript, ".jsonl") + "-session.json"
}

type qoderLog struct {
	transcript
	entered bool
}

func (q *qoderLog) read(o *provider.Output, line provider.JSON) {
	switch line.Get("type").Str() {
	case "session_meta", "runtime-config", "workspace-directories", "active-leaf":
		return
	}
	q.transcript.read(o, line)
	if !q.entered && line.Get("message").Exists() {
		q.entered = true
		manifest := provider.ReadJSON(qoderManifest(o.Path))
		s := record.Session{Title: manifest.Get("title").Str(), Cwd: manifest.Get("working_dir").Str(), Parent: manifest.Get("parent_session_id").Str()}
		emit.MarkSubagent(&s)
		o.Session(s)
	}
}

// NanoClaw describes NanoClaw.
func NanoClaw() *provider.Provider {
	const projects = ".claude-shared/projects"
	return &provider.Provider{
		Name: "nanoclaw", Title: "NanoClaw",
		Places: func(env provider.Env) (places []string) {
			for _, checkout := range append(nanoclawServices(env), env.Cwd, env.InHome("nanoclaw"), env.InHome("nanoclaw-v2")) {
				places = append(places, provider.Under(checkout, "data/v2-sessions"))
			}
			return places
		},
		Narrow: []provider.Narrowing{{Root: "v2-sessions", To: "*/" + projects}, {Root: "v2-sessions", To: "*/*/inbound.db"}},
		Formats: []provider.Format{{
			Files:  []string{projects + "/*/*.jsonl", projects + "/*/*.jsonl.rotated-*", projects + "/*/*/subagents/agent-*.jsonl"},
			Copies: true,
			Reader: provider.Log((*transcript).read),
		}, {
			Files:      []string{"v2-sessions/*/*/inbound.db"},
			Beside:     func(path string) []string { return []string{nanoclawOutbox(path), nanoclawOutbox(path) + "-wal"} },
			Superseded: func(path string) bool { return vfs.Exists(filepath.Join(path, "../..", projects)) },
			Reader:     provider.Database([]string{"messages_in"}, (*nanoclawChat).read),
		}},
	}
}

// nanoclawServices returns the working folders of NanoClaw's systemd units and launchd jobs.
func nanoclawServices(env provider.Env) (checkouts []string) {
	folder, start, end := env.InHome(".config/systemd/user"), "WorkingDirectory=", "\n"
	if env.GOOS == "darwin" {
		folder, start, end = env.InHome("Library/LaunchAgents"), "<key>WorkingDirectory</key>", "</string>"
	}
	entries, _ := os.ReadDir(folder) // most have none
	for _, entry := range entries {
		if excerpt.HasAnyPrefix(entry.Name(), "nanoclaw", "com.nanoclaw") {
			text, _ := provider.ReadText(filepath.Join(folder, entry.Name()), 1<<20)
			_, rest, _ := strings.Cut(text, start)
			value, _, _ := strings.Cut(rest, end)
			checkouts = append(checkouts, strings.Replace(strings.TrimPrefix(strings.TrimSpace(value), "<string>"), "%h", env.Home, 1))
		}
	}
	return checkouts
}

func nanoclawOutbox(inbox string) string { return filepath.Join(filepath.Dir(inbox), "outbound.db") }

// nanoclawChat reads the chat alone, from its two databases, for a group whose
// agent leaves no transcript.
type nanoclawChat struct {
	In  provider.Tail `json:"in"`
	Out provider.Tail `json:"out"`
}

func (c *nanoclawChat) read(o *provider.Output, db *provider.DB) {
	type message struct {
		key   string
		event record.Event
		seq   int64
	}
	var messages []message
	collect := func(db *provider.DB, tail *provider.Tail, table string, role record.Role) {
		for row := range db.Rows(`SELECT * FROM `+table+` WHERE rowid > ?`, tail.Advance(db, table, "id")) {
			content := provider.ParseJSON(row.Text("content"))
			text := cmp.Or(content.Get("text").Str(), content.Get("prompt").Str(), row.Text("content"))
			e := provider.Said(record.Event{Time: row.Time("timestamp")}, role, record.Message, text)
			if row.Text("kind") == "system" {
				e = emit.Attached(e, text)
			}
			messages = append(messages, message{table + "/" + row.Text("id"), e, row.Int("seq")})
		}
	}
	collect(db, &c.In, "messages_in", record.User)
	provider.ReadDatabase(nanoclawOutbox(o.Path), func(db *provider.DB) { collect(db, &c.Out, "messages_out", record.Assistant) })
	slices.SortStableFunc(messages, func(a, b message) int { return cmp.Compare(a.seq, b.seq) })
	for _, m := range messages {
		o.Session(record.Session{Native: filepath.Base(filepath.Dir(o.Path)), Started: m.event.Time})
		o.Event(m.key, m.event)
	}
}
