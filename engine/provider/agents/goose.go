package agents

// Goose was checked against made-up samples and its source.

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

func goose() *provider.Provider {
	return &provider.Provider{
		Name: "goose", Title: "Goose",
		ResumeWith: []string{"goose", "session", "--resume", "--session-id"},
		OpenWith:   []string{"goose", "run", "--interactive", "--text"},
		Places: func(env provider.Env) []string {
			places := append(env.XDG("goose/sessions"), env.InVar("GOOSE_PATH_ROOT", "data/sessions"))
			if env.GOOS == "windows" {
				places = append(places, env.Config("Block/goose/data/sessions")...)
			}
			return places
		},
		Formats: []provider.Format{{
			Files:  []string{"sessions/sessions.db"},
			Reader: provider.Database([]string{"sessions", "messages", "schema_version"}, (*gooseDatabase).read),
		}, {
			Files: []string{"goose/sessions/*.jsonl", "goose/data/sessions/*.jsonl"},
			Sniff: func(head string) bool {
				return gjson.Get(head, "working_dir").Exists() && gjson.Get(head, "message_count").Exists()
			},
			Reader: provider.Log(readGooseLine),
		}},
	}
}

type gooseDatabase struct {
	Messages provider.Tail `json:"messages"`
	Updated  int64         `json:"updated"` // the latest change to a session, in seconds
}

func (g *gooseDatabase) read(o *provider.Output, db *provider.DB) {
	var current string
	var entered []string
	enter := func(id string) {
		if id == current {
			return
		}
		current, entered = id, append(entered, id)
		row := db.Row(`SELECT * FROM sessions WHERE id = ?`, id)
		s := record.Session{
			Native: id, Title: cmp.Or(row.Text("name"), row.Text("description")), Cwd: row.Text("working_dir"), Started: row.Time("created_at"),
			Parent: row.Text("parent_session_id"), Model: gjson.Get(row.Text("model_config_json"), "model_name").Str,
		}
		emit.MarkSubagent(&s)
		o.Session(s)
	}
	defer func() {
		for _, id := range slices.Compact(slices.Sorted(slices.Values(entered))) {
			addGooseTokens(o, db.Row(`SELECT * FROM sessions WHERE id = ?`, id))
		}
	}()
	after := g.Messages.Advance(db, "messages", "session_id || created_timestamp")
	for row := range db.Rows(`SELECT rowid AS n, * FROM messages WHERE rowid > ? ORDER BY rowid`, after) {
		enter(row.Text("session_id"))
		o.Position = uint64(row.Int("n"))
		base := record.Event{Time: row.Time("created_timestamp"), Role: emit.Role(row.Text("role"))}
		gooseMessage(o, base, o.JSON(row.Text("content_json")), provider.ParseJSON(row.Text("metadata_json")))
	}
	if !db.Has("sessions", "updated_at") {
		return
	}
	// A session is named after its first messages.
	if after > 0 {
		for row := range db.Rows(`SELECT id FROM sessions AS s WHERE unixepoch(updated_at) >= ? AND
			EXISTS (SELECT 1 FROM messages WHERE session_id = s.id)`, g.Updated) {
			enter(row.Text("id"))
		}
	}
	g.Updated = db.Row(`SELECT min(max(unixepoch(updated_at)), unixepoch()) AS t FROM sessions`).Int("t")
}

// readGooseLine reads the file that a session had before the database.
func readGooseLine(_ *struct{}, o *provider.Output, line provider.JSON) {
	base := record.Event{Time: line.Get("created").Time(), Role: emit.Role(line.Get("role").Str())}
	if line.Get("role").Exists() {
		o.Session(record.Session{Started: base.Time})
		gooseMessage(o, base, line.Get("content"), line.Get("metadata"))
		return
	}
	o.Unread("record", line.Get("type").Str(), cmp.Or(line.Get("content"), line.Get("message")))
	name := strings.TrimSuffix(filepath.Base(o.Path), ".jsonl")
	o.Session(record.Session{Native: name, Title: line.Get("description").Str(), Cwd: line.Get("working_dir").Str(), Started: line.Get("created_at").Time()})
}

// gooseMessage keys events by their time and content. Those last when Goose moves
// a session to its database, or compacts it and writes all its rows anew.
func gooseMessage(o *provider.Output, base record.Event, content, metadata provider.JSON) {
	if metadata.Get("userVisible").Raw() == "false" {
		base.Flags = record.Injected
	}
	prefix := strconv.FormatInt(cmp.Or(base.Time, int64(o.Position)), 10) + "/"
	add := func(e record.Event) { o.Event(prefix+emit.ContentKey(&e), e) }
	for _, b := range content.Items() {
		switch b.Get("type").Str() {
		case "toolRequest", "frontendToolRequest":
			call := cmp.Or(b.Get("toolCall.value"), b.Get("toolCall"))
			if name := call.Get("name").Str(); name != "" {
				add(provider.Call(base, name, cmp.Or(b.Get("id").Str(), call.Get("id").Str()), call.Get("arguments").Verbatim()))
			}
		case "toolResponse":
			add(gooseResult(base, b))
		case "reasoning":
			add(provider.Said(base, record.Assistant, record.Reasoning, b.Get("text").Str()))
		case "systemNotification", "contextLengthExceeded", "summarizationRequested", "conversationCompacted", "error":
			add(provider.Said(base, record.System, record.Notice, cmp.Or(b.Get("msg"), b.Get("message")).Str()))
		case "toolConfirmationRequest", "actionRequired", "redactedThinking":
		default:
			for _, e := range o.Blocks("", base, b) {
				add(e)
			}
		}
	}
}

func gooseResult(base record.Event, response provider.JSON) record.Event {
	result := response.Get("toolResult")
	value := cmp.Or(result.Get("value"), result)
	e := provider.Result(base, cmp.Or(response.Get("id"), response.Get("toolCallId")).Str(), "", provider.StatusOf(!value.Get("isError").Bool()))
	if result.Get("status").Str() == "error" {
		e.Status, e.Text = record.Failed, result.Get("error").Verbatim()
		return e
	}
	for _, item := range cmp.Or(value.Get("content"), value).Items() {
		// A tool may give its output twice: for the model, and for the screen.
		if item.Get("annotations.audience").Raw() != `["user"]` || e.Text == "" {
			text, omitted := provider.Flatten(cmp.Or(item.Get("resource.text"), item))
			e.Text, e.Omitted = provider.Join(e.Text, text), append(e.Omitted, omitted...)
		}
	}
	emit.TakeExit(&e, value.Get("structuredContent.exit_code"))
	return e
}

// addGooseTokens adds a session's total. Its other counts are of the last reply alone.
func addGooseTokens(o *provider.Output, session provider.Row) {
	count := func(name string) uint64 { return emit.Count(session.Int("accumulated_" + name + "_tokens")) }
	t := record.Tokens{Input: count("input"), Output: count("output"), CacheRead: count("cache_read"), CacheWrite: count("cache_write")}
	t.Input -= min(t.Input, t.CacheRead+t.CacheWrite)
	if !t.IsZero() {
		o.Session(record.Session{Native: session.Text("id")})
		emit.AddTotal(o, "tokens", record.Event{}, gjson.Get(session.Text("model_config_json"), "model_name").Str, t)
	}
}
