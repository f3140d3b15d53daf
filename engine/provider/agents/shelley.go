package agents

// Shelley was checked against its source, and a sample written from that.

import (
	"cmp"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/sqlrows"
	"ctx/engine/record"
)

func shelley() *provider.Provider {
	return &provider.Provider{
		Name: "shelley", Title: "Shelley",
		SessionEnv: []string{"SHELLEY_CONVERSATION_ID"},
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".config/shelley/shelley.db"), provider.Under(env.Cwd, "shelley.db")}
		},
		Formats: []provider.Format{{
			Files:  []string{"shelley.db"},
			Reader: provider.Database([]string{"conversations", "messages"}, readShelley),
		}},
	}
}

func readShelley(tail *provider.Tail, o *provider.Output, db *provider.DB) {
	var s record.Session
	after := tail.Advance(db, "messages", "message_id")
	for row := range db.Rows(`SELECT rowid AS n, * FROM messages WHERE rowid > ? ORDER BY rowid`, after) {
		o.Position = uint64(row.Int("n"))
		if id := row.Text("conversation_id"); id != s.Native {
			header := db.Row(`SELECT * FROM conversations WHERE conversation_id = ?`, id)
			s = record.Session{
				Native: id, Parent: header.Text("parent_conversation_id"), Title: header.Text("slug"),
				Cwd: header.Text("cwd"), Model: header.Text("model"), Started: header.Time("created_at"),
			}
			emit.MarkSubagent(&s)
			o.Session(s)
		}
		base := record.Event{Role: record.Assistant, Type: record.Message, Time: row.Time("created_at"), Cwd: s.Cwd}
		if original := row.Text("forked_from_message_id"); original != "" {
			base.Flags |= record.Copied
			if parent := db.Row(`SELECT conversation_id FROM messages WHERE message_id = ?`, original); parent.Exists() && s.Parent == "" {
				s.Parent, s.Relation = parent.Text("conversation_id"), record.Fork
				o.Session(s)
			}
		}
		shelleyMessage(o, base, row)
	}
	if after > 0 {
		sqlrows.Retitle(o, db, `SELECT conversation_id AS id, slug AS title FROM conversations c
			WHERE EXISTS (SELECT 1 FROM messages WHERE conversation_id = c.conversation_id)`)
	}
}

func shelleyMessage(o *provider.Output, base record.Event, row provider.Row) {
	switch kind := row.Text("type"); kind {
	case "agent":
		usage := provider.ParseJSON(row.Text("usage_data"))
		o.Reply("", usage.Get("model").Str(), emit.AnthropicTokens.Read(usage))
	case "tool":
	case "user":
		base.Role = record.User
	case "error", "gitinfo", "warning":
		base.Role, base.Type = record.System, record.Notice
	case "system", "modelchange", "slug":
		return
	default:
		o.Unknown("message", kind, row.Text("llm_data"))
		return
	}
	key, content := row.Text("message_id"), o.JSON(row.Text("llm_data")).Get("Content")
	if content.IsNull() {
		data := o.JSON(row.Text("user_data"))
		base.Text = cmp.Or(data.Get("text").Str(), data.Str())
		o.Event(key, base)
	}
	for n, block := range content.Items() {
		o.Event(provider.Part(key, n), shelleyBlock(base, block))
	}
}

// shelleyBlock goes by a block's fields, which all blocks have but leave empty,
// since the numbers of their types depend on the order of a list in the source.
func shelleyBlock(e record.Event, block provider.JSON) record.Event {
	switch id := block.Get("ToolUseID").Str(); {
	case id != "":
		e = provider.Result(e, id, "", provider.StatusOf(!block.Get("ToolError").Bool()))
		for _, item := range block.Get("ToolResult").Items() {
			inner := shelleyBlock(record.Event{}, item)
			e.Text, e.Omitted = provider.Join(e.Text, inner.Text), append(e.Omitted, inner.Omitted...)
		}
		first, _, _ := strings.Cut(e.Text, "\n")
		if e.Status == record.Failed {
			emit.ExitAfter(&e, first, "exit status ", "]")
		}
	case block.Get("ToolName").Str() != "":
		e = provider.Call(e, block.Get("ToolName").Str(), block.Get("ID").Str(), block.Get("ToolInput").Verbatim())
	case block.Get("Thinking").Str() != "" || block.Get("Type").Int() == 3:
		e.Type, e.Text = record.Reasoning, cmp.Or(block.Get("Thinking").Str(), block.Get("Text").Str())
		e.Omitted = provider.Omit(nil, provider.Signature, len(block.Get("Signature").Str()))
	default:
		e.Text, e.Omitted = block.Get("Text").Str(), emit.OmitMedia(nil, block.Get("MediaType").Str(), len(block.Get("Data").Str()))
	}
	return e
}
