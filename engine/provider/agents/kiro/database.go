package kiro

import (
	"cmp"
	"path/filepath"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/sqlrows"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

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
				seen.Add(o, readResult(base, result.Get("tool_use_id").Str(), result))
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
