package agents

// Kiro's log was checked against a real recording. The database, which it took
// over from Amazon Q, was checked against a sample and Amazon Q's source. It also
// holds the sign-in and the shell's history, which are never read.

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/engine/provider/agenthome"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/sqlrows"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

func kiro() *provider.Provider {
	return &provider.Provider{
		Name: record.KiroProvider, Title: "Kiro CLI", Aliases: []string{"kiro"},
		ResumeWith: []string{"kiro-cli", "chat", "--resume-id"},
		Places: func(env provider.Env) []string {
			return append(env.Data("kiro-cli/data.sqlite3"), env.InAgent(agenthome.Kiro, "sessions/cli")...)
		},
		Formats: []provider.Format{{
			Files: []string{"sessions/cli/*.jsonl"},
			Sniff: func(head string) bool {
				return gjson.Get(head, "kind").Str == "Prompt" && gjson.Get(head, "data.content").Exists()
			},
			Beside: func(path string) []string { return []string{strings.TrimSuffix(path, "l")} },
			Reader: provider.Log((*kiroLog).read),
		}, qFormat("kiro-cli")},
	}
}

func amazonQ() *provider.Provider {
	return &provider.Provider{
		Name: record.AmazonQProvider, Title: "Amazon Q Developer CLI",
		Places:  func(env provider.Env) []string { return env.Data("amazon-q/data.sqlite3") },
		Formats: []provider.Format{qFormat("amazon-q")},
	}
}

// qFormat names no table, since a database may have either of two.
func qFormat(folder string) provider.Format {
	return provider.Format{Files: []string{folder + "/data.sqlite3"}, Reader: provider.Database(nil, (*qDatabase).read)}
}

type kiroLog struct {
	Time int64 `json:"time,omitempty"` // of the last prompt, as nothing else has one

	entered bool
}

func (k *kiroLog) read(o *provider.Output, line provider.JSON) {
	kind, data := line.Get("kind").Str(), line.Get("data")
	k.Time = cmp.Or(data.Get("meta.timestamp").Time(), k.Time)
	if !k.entered {
		k.entered = true
		manifest := provider.ReadJSON(strings.TrimSuffix(o.Path, "l"))
		s := record.Session{
			Native: manifest.Get("session_id").Str(), Cwd: manifest.Get("cwd").Str(), Title: manifest.Get("title").Str(),
			Started: cmp.Or(manifest.Get("created_at").Time(), k.Time), Parent: manifest.Get("parent_session_id").Str(),
			Model: manifest.Get("session_state.rts_model_state.model_info.model_id").Str(),
		}
		emit.MarkSubagent(&s)
		o.Session(s)
	}
	key, base := data.Get("message_id").Str(), record.Event{Time: k.Time, Role: record.Assistant}
	if key == "" {
		key = o.Key(k.Time, kind)
	}
	switch kind {
	case "Prompt":
		base.Role = record.User
	case "AssistantMessage", "ToolResults":
	case "Compaction":
		o.Event(key, provider.Said(base, record.System, record.Summary, data.Get("summary").Str()))
	case "Clear", "ResetTo", "CancelledPrompt":
	default:
		o.Unknown("record", kind, line.Raw())
	}
	for n, block := range data.Get("content").Items() {
		key, value := provider.Part(key, n), block.Get("data")
		switch kind := block.Get("kind").Str(); kind {
		case "text":
			o.Event(key, provider.Said(base, base.Role, record.Message, value.Str()))
		case "thinking":
			o.Event(key, provider.Said(base, record.Assistant, record.Reasoning, cmp.Or(value.Get("text"), value).Str()))
		case "image":
			o.Event(key, record.Event{Time: k.Time, Role: base.Role, Type: record.Message, Omitted: provider.Omit(nil, provider.Image, len(value.Raw()))})
		case "toolUse":
			o.Event(key, provider.Call(base, value.Get("name").Str(), value.Get("toolUseId").Str(), value.Get("input").Verbatim()))
		case "toolResult":
			o.Event(key, kiroResult(base, value.Get("toolUseId").Str(), value))
		default:
			o.Unknown("block", kind, block.Raw())
		}
	}
}

// kiroResult reads a result in the log or the database.
func kiroResult(base record.Event, id string, result provider.JSON) record.Event {
	e := provider.Result(base, id, "", provider.StatusOf(!strings.EqualFold(result.Get("status").Str(), "error")))
	for _, item := range result.Get("content").Items() {
		value := cmp.Or(item.Get("data"), item.Get("Text"), item.Get("Json"), item)
		if exit := value.Get("exit_status"); exit.Exists() {
			e.Text = provider.Join(e.Text, provider.Join(value.Get("stdout").Str(), value.Get("stderr").Str()))
			emit.ExitAfter(&e, " "+exit.Verbatim(), " ", "")
		} else if item.Get("kind").Str() == "image" {
			e.Omitted = provider.Omit(e.Omitted, provider.Image, len(value.Raw()))
		} else {
			e.Text = provider.Join(e.Text, value.Verbatim())
		}
	}
	return e
}

// qDatabase finds the conversations that were saved since the last read. The older
// table has one for each folder, and a save moves its row to the end.
type qDatabase struct {
	Older   provider.Tail `json:"older"`
	Newer   provider.Tail `json:"newer"`
	Updated int64         `json:"updated"`
}

func (q *qDatabase) read(o *provider.Output, db *provider.DB) {
	older, newer := db.Has("conversations", "value"), db.Has("conversations_v2", "value")
	if !older && !newer && db.Has("", "") && !db.Has("migrations", "") {
		o.Problem(`unknown schema: no table "conversations"`)
	}
	if older {
		for row := range db.Rows(`SELECT rowid AS n, * FROM conversations WHERE rowid > ?`, q.Older.Advance(db, "conversations", "key || octet_length(value)")) {
			readQConversation(o, row)
		}
	}
	if newer {
		for row := range db.Rows(`SELECT rowid AS n, * FROM conversations_v2 WHERE rowid IN (
			SELECT rowid FROM conversations_v2 WHERE rowid > ? UNION ALL SELECT rowid FROM conversations_v2 WHERE updated_at >= ?)`,
			q.Newer.Advance(db, "conversations_v2", "conversation_id"), q.Updated*1000) {
			q.Updated = sqlrows.AdvanceMark(q.Updated, row.Time("updated_at"))
			readQConversation(o, row)
		}
	}
}

func readQConversation(o *provider.Output, row provider.Row) {
	o.Position = uint64(row.Int("n"))
	state := o.JSON(row.Text("value"))
	id := cmp.Or(row.Text("conversation_id"), state.Get("conversation_id").Str(), provider.Hash(row.Text("key")))
	// On each system the database lies as deep in the home folder.
	if log := filepath.Join(o.Path, "../../../../.kiro/sessions/cli", filepath.Base(id)+".jsonl"); vfs.Exists(log) {
		return
	}
	s := record.Session{Native: id, Cwd: row.Text("key"), Model: cmp.Or(state.Get("model_info.model_id"), state.Get("model")).Str()}
	base, seen := record.Event{}, emit.ContentKeys{}
	for _, turn := range state.Get("history").Items() {
		// At first a turn was a list of two.
		user, assistant := cmp.Or(turn.Get("user"), turn.Get("0")), cmp.Or(turn.Get("assistant"), turn.Get("1"))
		base.Time = cmp.Or(user.Get("timestamp").Time(), turn.Get("request_metadata.request_start_timestamp_ms").Time(), base.Time)
		s.Started = cmp.Or(s.Started, row.Time("created_at"), base.Time, disk.ChangedAt(o.Path))
		o.Session(s)
		for _, content := range user.Get("content").Fields() {
			for _, result := range content.Get("tool_use_results").Items() {
				seen.Add(o, kiroResult(base, result.Get("tool_use_id").Str(), result))
			}
			seen.Add(o, provider.Said(base, record.User, record.Message, content.Get("prompt").Str()))
		}
		base.Time = cmp.Or(assistant.Get("timestamp").Time(), turn.Get("request_metadata.stream_end_timestamp_ms").Time(), base.Time)
		reply := cmp.Or(assistant.Get("Response"), assistant.Get("ToolUse"))
		if !reply.Exists() {
			o.Unread("answer", "", assistant)
		}
		seen.Add(o, provider.Said(base, record.Assistant, record.Reasoning, reply.Get("thinking.text").Str()))
		seen.Add(o, provider.Said(base, record.Assistant, record.Message, reply.Get("content").Str()))
		for _, use := range reply.Get("tool_uses").Items() {
			seen.Add(o, provider.Call(base, use.Get("name").Str(), use.Get("id").Str(), use.Get("args").Verbatim()))
		}
	}
	summary := state.Get("latest_summary")
	if s.Started != 0 {
		seen.Add(o, provider.Said(record.Event{}, record.System, record.Summary, cmp.Or(summary.Get("0"), summary).Str()))
	}
}
