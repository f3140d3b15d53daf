package agents

// Crush was checked against a recording of 0.46 and the source of a later version.

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// crushProjects lists the projects that Crush has run in. Each has its own database.
const crushProjects = "crush/projects.json"

func crush() *provider.Provider {
	return &provider.Provider{
		Name: "crush", Title: "Crush",
		ResumeWith: []string{"crush", "--session"},
		Places: func(env provider.Env) []string {
			places := []string{provider.Under(env.Cwd, ".crush/crush.db")}
			for _, list := range slices.Concat(env.XDG(crushProjects), env.Data(crushProjects), []string{env.InVar("CRUSH_GLOBAL_DATA", "projects.json")}) {
				for _, project := range provider.ReadJSON(list).Get("projects").Items() {
					places = append(places, provider.Under(crushDataFolder(env.Home, project), "crush.db"))
				}
			}
			return places
		},
		Formats: []provider.Format{{
			Files:  []string{"crush.db"},
			Reader: provider.Database([]string{"sessions", "messages", "files"}, (*crushDatabase).read),
		}},
	}
}

// crushDataFolder returns where a listed project's data is. The list has absolute
// paths, which go stale when the home folder is renamed, restored or mounted elsewhere.
func crushDataFolder(home string, project provider.JSON) string {
	folder := project.Get("data_dir").Str()
	if !filepath.IsAbs(folder) && !strings.HasPrefix(folder, "/") {
		folder = provider.Under(project.Get("path").Str(), cmp.Or(folder, ".crush"))
	}
	if parts := strings.SplitN(filepath.ToSlash(folder), "/", 4); len(parts) == 4 && (parts[1] == "home" || parts[1] == "Users") && !vfs.Exists(folder) {
		if moved := provider.Under(home, parts[3]); vfs.Exists(moved) {
			return moved
		}
	}
	return folder
}

// crushFolder returns the working folder of a database's sessions, which it does not hold.
func crushFolder(database string) string {
	data := filepath.Dir(database)
	for home := data; home != filepath.Dir(home); home = filepath.Dir(home) {
		for _, share := range [...]string{".local/share/", "AppData/Local/"} {
			for _, project := range provider.ReadJSON(provider.Under(home, share+crushProjects)).Get("projects").Items() {
				if crushDataFolder(home, project) == data {
					return project.Get("path").Str()
				}
			}
		}
	}
	if filepath.Base(data) == ".crush" {
		return filepath.Dir(data)
	}
	return ""
}

// crushDatabase finds new messages by rowid, since times are whole seconds. A
// message is updated in place until it has its finish part.
type crushDatabase struct {
	Messages    provider.Tail `json:"messages"`
	SessionTime int64         `json:"sessionTime"`    // the latest updated_at seen in sessions
	Open        []string      `json:"open,omitempty"` // the messages that were still being written

	cwd, session string
}

func (c *crushDatabase) read(o *provider.Output, db *provider.DB) {
	c.cwd = crushFolder(o.Path)
	open, _ := json.Marshal(c.Open) // strings cannot fail
	c.Open = nil
	for row := range db.Rows(`SELECT rowid AS n, * FROM messages WHERE rowid IN (SELECT rowid FROM messages WHERE rowid > ?1
		UNION SELECT rowid FROM messages WHERE id IN (SELECT value FROM json_each(?2))) ORDER BY rowid`,
		c.Messages.Advance(db, "messages", "id"), string(open)) {
		o.Position = uint64(row.Int("n"))
		c.enter(o, db, row.Text("session_id"))
		if !c.message(o, row) {
			// A crash can leave messages unfinished for ever, so only the newest are remembered.
			c.Open = emit.AppendRecent(c.Open, row.Text("id"), 32)
		}
	}
	since := c.SessionTime
	for row := range db.Rows(`SELECT id, updated_at FROM sessions WHERE updated_at >= ?`, since) {
		// Its title may have changed. The sessions that only make titles have no messages.
		c.SessionTime = max(c.SessionTime, row.Int("updated_at"))
		if since > 0 && db.Row(`SELECT 1 FROM messages WHERE session_id = ? LIMIT 1`, row.Text("id")).Exists() {
			c.enter(o, db, row.Text("id"))
		}
	}
}

func (c *crushDatabase) enter(o *provider.Output, db *provider.DB, id string) {
	if id == c.session {
		return
	}
	c.session = id
	row := db.Row(`SELECT * FROM sessions WHERE id = ?`, id)
	s := record.Session{Native: id, Parent: row.Text("parent_session_id"), Title: row.Text("title"), Cwd: c.cwd, Started: row.Time("created_at")}
	emit.MarkSubagent(&s)
	if slices.Contains([]string{"New Session", "Untitled Session", "New Agent Session"}, s.Title) {
		s.Title = ""
	}
	o.Session(s)
}

func (c *crushDatabase) message(o *provider.Output, row provider.Row) (finished bool) {
	o.Session(record.Session{Model: row.Text("model")})
	o.Reply("", row.Text("model"), record.Tokens{}) // Crush counts only the size of the context
	base := record.Event{Role: record.Assistant, Type: record.Message, Time: row.Time("created_at"), Cwd: c.cwd}
	if row.Text("role") == "user" {
		base.Role = record.User
	} else if row.Int("is_summary_message") != 0 {
		base.Type = record.Summary
	}
	finished = row.Text("role") != "assistant"
	counts := map[string]int{} // parts change places as a message is written, but not within a type
	for _, part := range o.JSON(row.Text("parts")).Items() {
		kind := part.Get("type").Str()
		crushPart(o, provider.Part(row.Text("id")+"/"+kind, counts[kind]), base, part)
		counts[kind]++
	}
	return finished || counts["finish"] > 0
}

func crushPart(o *provider.Output, key string, e record.Event, part provider.JSON) {
	data := part.Get("data")
	switch kind := part.Get("type").Str(); kind {
	case "text":
		e.Text = data.Get("text").Str()
	case "reasoning":
		e.Type, e.Text = record.Reasoning, data.Get("thinking").Str()
		e.Omitted = provider.Omit(nil, provider.Signature, len(data.Get("signature").Str())+len(data.Get("thought_signature").Str()))
	case "image_url":
		e.Omitted = provider.Omit(nil, provider.Image, len(data.Raw()))
	case "binary":
		e.Omitted = emit.OmitMedia(nil, data.Get("MIMEType").Str(), len(data.Raw()))
	case "tool_call":
		if data.Get("finished").Raw() == "false" {
			return
		}
		e = provider.Call(e, data.Get("name").Str(), data.Get("id").Str(), data.Get("input").Verbatim())
	case "tool_result":
		e = crushResult(e, data)
	case "shell_command":
		result := provider.Result(e, "", data.Get("output").Str(), 0)
		provider.SetExit(&result, data.Get("exit_code").Int())
		emit.AddUserCommand(o, key, e, data.Get("command").Str(), result)
		return
	case "finish":
		e = provider.Said(e, record.System, record.Notice, provider.Join(data.Get("message").Str(), data.Get("details").Str()))
		if data.Get("reason").Str() == "canceled" {
			e.Flags |= record.Interrupted
		}
	default:
		o.Unknown("part", kind, part.Raw())
		return
	}
	o.Event(key, e)
}

func crushResult(base record.Event, data provider.JSON) record.Event {
	e := provider.Result(base, data.Get("tool_call_id").Str(), data.Get("content").Str(), provider.StatusOf(!data.Get("is_error").Bool()))
	e.Tool = data.Get("name").Str()
	e.Omitted = emit.OmitMedia(nil, data.Get("mime_type").Str(), len(data.Get("data").Str()))
	if e.Tool != "bash" && e.Tool != "job_output" {
		return e
	}
	if start := strings.LastIndex(e.Text, "\n\n<cwd>"); start >= 0 && strings.HasSuffix(e.Text, "</cwd>") {
		e.Cwd, _ = provider.Between(e.Text[start:], "cwd")
		e.Text = e.Text[:start]
	}
	emit.ExitAfter(&e, e.Text, "Exit code ", "")
	if strings.HasSuffix(e.Text, "Command was aborted before completion") {
		e.Status, e.Flags = record.Failed, e.Flags|record.Interrupted
	}
	return e
}
