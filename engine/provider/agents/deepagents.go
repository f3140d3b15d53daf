package agents

// Deep Agents was checked against a made-up sample and its source.

import (
	"cmp"
	"strings"

	"github.com/tinylib/msgp/msgp"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/openai"
	"ctx/engine/record"
)

func deepagents() *provider.Provider {
	return &provider.Provider{
		Name: "deepagents", Title: "Deep Agents",
		ResumeWith: []string{"dcode", "--resume"},
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".deepagents/.state/sessions.db"), env.InHome(".deepagents/sessions.db")}
		},
		Formats: []provider.Format{{
			Files:  []string{".state/sessions.db", ".deepagents/sessions.db"},
			Reader: provider.Database([]string{"checkpoints", "writes"}, (*deepagentsDatabase).read),
		}},
	}
}

// deepagentsDatabase reads what LangGraph's steps wrote to the channel of messages.
// The checkpoints themselves repeat the whole conversation each time.
type deepagentsDatabase struct {
	Writes provider.Tail `json:"writes"`
}

func (d *deepagentsDatabase) read(o *provider.Output, db *provider.DB) {
	after := d.Writes.Advance(db, "writes", "checkpoint_id || task_id || idx")
	for row := range db.Rows(`SELECT w.rowid AS n, w.*, c.metadata FROM writes w LEFT JOIN checkpoints c USING (thread_id, checkpoint_ns, checkpoint_id)
		WHERE w.rowid > ? AND channel = 'messages' ORDER BY w.rowid`, after) {
		o.Position = uint64(row.Int("n"))
		meta := provider.ParseJSON(row.Text("metadata"))
		base := record.Event{Time: meta.Get("updated_at").Time(), Cwd: meta.Get("cwd").Str(), Branch: meta.Get("git_branch").Str()}
		s := record.Session{Native: row.Text("thread_id"), Cwd: base.Cwd, Branch: base.Branch}
		if graph := row.Text("checkpoint_ns"); graph != "" {
			s.Native, s.Parent, s.Relation = s.Native+"/"+graph, s.Native, record.Subagent
		}
		o.Session(s)
		messages, err := unpackMessages([]byte(row.Text("value")))
		if err != nil && row.Text("type") != "null" {
			o.Damaged("damaged MessagePack", row.Text("value"))
		}
		for n, message := range messages {
			place := provider.Part(row.Text("checkpoint_id")+"/"+row.Text("task_id")+"/"+row.Text("idx"), n)
			addLangchainMessage(o, cmp.Or(message.Get("id").Str(), place), base, message)
		}
	}
}

func addLangchainMessage(o *provider.Output, key string, base record.Event, message provider.JSON) {
	m := openai.Parse(message)
	m.Role = cmp.Or(m.Role, message.Get("type").Str())
	if m.Role == "" && m.Text != "" {
		o.Unknown("message", m.Role, message.Raw())
	}
	if m.Role == "" || m.Role == "remove" {
		return // an instruction to remove or replace earlier messages
	}
	if status := message.Get("status"); status.IsString() {
		m.Status = provider.StatusOf(status.Str() != "error")
	}
	if message.Get("additional_kwargs.lc_source").Str() == "summarization" {
		base.Type = record.Summary
	}
	if m.Role == "tool" {
		var ended record.Event
		emit.ExitAfter(&ended, m.Text, "with exit code ", "]")
		if ended.Status != 0 {
			m.Status, m.Exit = ended.Status, ended.ExitCode
		}
	} else if strings.HasPrefix(m.Text, "[SYSTEM]") {
		base.Flags |= record.Injected
	}
	m.Reasoning = cmp.Or(m.Reasoning, message.Get("additional_kwargs.reasoning_content").Str())
	o.Session(record.Session{Model: message.Get("response_metadata.model_name").Str()})
	if usage := message.Get("usage_metadata"); usage.IsObject() {
		o.Reply(key, message.Get("response_metadata.model_name").Str(), langchainTokens.Read(usage))
	}
	m.Add(o, key, base)
}

// unpackMessages returns the fields of each message in a value:
//
//	value    message, or [message, …]
//	message  {fields}, or an extension whose bytes are [module, class, {fields}, method]
func unpackMessages(value []byte) (messages []provider.JSON, err error) {
	count := uint32(1)
	if msgp.NextType(value) == msgp.ArrayType {
		count, value, err = msgp.ReadArrayHeaderBytes(value)
	}
	for ; err == nil && count > 0; count-- {
		var rest []byte
		if rest, err = msgp.Skip(value); err != nil {
			break
		}
		packed := value[:len(value)-len(rest)]
		if first := packed[0]; first >= 0xc7 && first <= 0xc9 { // ext 8, 16 or 32: the marker, a length and a type
			packed = packed[2+1<<(first-0xc7):]
		}
		var text strings.Builder
		_, err = msgp.UnmarshalAsJSON(&text, packed)
		message := provider.ParseJSON(text.String())
		if message.IsArray() {
			message = message.Get("2")
		}
		messages, value = append(messages, message), rest
	}
	return messages, err
}

var langchainTokens = emit.TokenNames{
	Input: "input_tokens", Output: "output_tokens",
	CacheRead: "input_token_details.cache_read", CacheWrite: "input_token_details.cache_creation", InputHasCache: true,
}
