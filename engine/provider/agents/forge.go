package agents

// ForgeCode was checked against a made-up sample and its source.

import (
	"cmp"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/openai"
	"ctx/engine/provider/agents/internal/sqlrows"
	"ctx/engine/record"
)

func forge() *provider.Provider {
	return &provider.Provider{
		Name: "forgecode", Title: "ForgeCode", Aliases: []string{"forge"},
		ResumeWith: []string{"forge", "--conversation-id"},
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".forge/.forge.db"), env.InHome("forge/.forge.db"), env.InVar("FORGE_CONFIG", ".forge.db")}
		},
		Formats: []provider.Format{{
			Files:  []string{".forge.db"},
			Reader: provider.Database([]string{"conversations"}, readForge),
		}},
	}
}

func readForge(rows *sqlrows.Rewritten, o *provider.Output, db *provider.DB) {
	for row := range rows.Changed(o, db, "conversations", "conversation_id", "context IS NOT NULL") {
		context := o.JSON(row.Text("context"))
		if !context.Exists() {
			continue
		}
		s := record.Session{Native: row.Text("conversation_id"), Title: row.Text("title"), Started: row.Time("created_at")}
		o.Session(s)
		f := forgeSession{id: s.Native, base: record.Event{Time: s.Started}, seen: emit.ContentKeys{}}
		for _, entry := range context.Get("messages").Items() {
			if text := entry.Get("message.text"); text.Get("role").Str() == "Assistant" {
				o.Reply("", text.Get("model").Str(), forgeTokens(entry.Get("usage")))
			}
			f.message(o, cmp.Or(entry.Get("message"), entry))
		}
		for _, child := range f.children {
			o.Session(record.Session{Native: child, Parent: s.Native, Relation: record.Subagent})
		}
	}
}

type forgeSession struct {
	id       string
	base     record.Event
	seen     emit.ContentKeys
	children []string
}

func (f *forgeSession) message(o *provider.Output, message provider.JSON) {
	var m openai.Message
	base := f.base
	switch text := message.Get("text"); {
	case text.Exists():
		m = f.text(o, text)
		if m.Role == "user" && text.Get("droppable").Bool() {
			base.Flags |= record.Injected
		} else if strings.HasPrefix(m.Text, "Use the following summary frames") {
			base.Type = record.Summary
		}
	case message.Get("tool").Exists():
		m = f.result(message.Get("tool"))
	case message.Get("image").Exists():
		m = openai.Message{Role: "user", Omitted: provider.Omit(nil, provider.Image, len(message.Raw()))}
	default:
		o.Unknown("message", "", message.Raw())
		return
	}
	m.Add(o, f.seen.Key(m.Sum()), base, "system_date")
}

func (f *forgeSession) text(o *provider.Output, text provider.JSON) openai.Message {
	m := openai.Parse(text)
	m.Role = strings.ToLower(m.Role)
	if f.base.Cwd == "" && m.Role != "assistant" {
		if _, rest, found := strings.Cut(m.Text, "<current_working_directory>"); found {
			f.base.Cwd, _, _ = strings.Cut(rest, "<")
		}
	}
	o.Session(record.Session{Cwd: f.base.Cwd, Model: text.Get("model").Str()})
	if m.Role == "user" { // the content is the prompt inside a template
		m.Text = cmp.Or(text.Get("raw_content.Text").Str(), m.Text)
	}
	for _, detail := range text.Get("reasoning_details").Items() {
		m.Reasoning = provider.Join(m.Reasoning, detail.Get("text").Str())
		m.Signature += len(detail.Get("signature").Str()) + len(detail.Get("data").Str())
	}
	return m
}

func (f *forgeSession) result(tool provider.JSON) openai.Message {
	m := openai.Message{
		Role: "tool", Tool: tool.Get("name").Str(), CallID: tool.Get("call_id").Str(),
		Status: provider.StatusOf(!tool.Get("output.is_error").Bool()),
	}
	for _, value := range tool.Get("output.values").Items() {
		agent := cmp.Or(value.Get("aI"), value.Get("ai"))
		if child := agent.Get("conversation_id").Str(); child != "" && child != f.id {
			f.children = append(f.children, child)
		}
		m.Text = provider.Join(m.Text, cmp.Or(value.Get("text"), value.Get("markdown"), value.Get("pair.0.text"), agent.Get("value")).Str())
		m.Omitted = provider.Omit(m.Omitted, provider.Image, len(value.Get("image").Raw()))
	}
	if strings.HasPrefix(m.Text, "<shell_output") {
		_, rest, _ := strings.Cut(m.Text, ` exit_code="`)
		code, _, _ := strings.Cut(rest, `"`)
		m.Exit = provider.ParseJSON(code).Int()
		m.Status = max(m.Status, provider.StatusOf(m.Exit == 0))
	}
	return m
}

// forgeTokens reads counts that are each {"actual": n}, or {"approx": n} for an estimate.
func forgeTokens(usage provider.JSON) record.Tokens {
	count := func(name string) uint64 {
		return emit.Count(cmp.Or(usage.Get(name+".actual"), usage.Get(name+".Actual")).Int())
	}
	prompt, cached := count("prompt_tokens"), count("cached_tokens")
	return record.Tokens{Input: prompt - min(prompt, cached), Output: count("completion_tokens"), CacheRead: cached}
}
