package agents

// DeepSeek Harness was checked against a made-up sample and its source.

import (
	"cmp"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/openai"
	"ctx/engine/record"
)

func deepseek() *provider.Provider {
	return &provider.Provider{
		Name: "deepseek-harness", Title: "DeepSeek Harness", Aliases: []string{"dsh"},
		SessionEnv: []string{"DSH_SESSION_ID"},
		ResumeWith: []string{"dsh", "--profile", "tui", "--resume"},
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".dsh/sessions"), env.InVar("DSH_HOME", "sessions")}
		},
		Formats: []provider.Format{{
			Files:  []string{"session.jsonl.zstd", "session.jsonl"},
			Sniff:  disk.ContainsAll(`{"type":"session"`, `"delegationDepth":`),
			Reader: provider.Lines((*deepseekLog).read),
		}},
	}
}

// deepseekLog holds back the chunks of an answer, which count only if the whole
// message never comes. Both have the key of their step.
type deepseekLog struct {
	base            record.Event
	inherited       int64 // how many records came from the parent
	seen            emit.ContentKeys
	model           string
	step            string
	text, reasoning strings.Builder
}

func (d *deepseekLog) read(o *provider.Output, line provider.JSON) {
	if d.seen == nil {
		d.seen = emit.ContentKeys{}
		o.Session(record.Session{Native: cmp.Or(line.Get("id").Str(), disk.FolderName(o.Path))})
	}
	d.base.Time, d.base.Flags = cmp.Or(line.Get("time").Time(), line.Get("time0").Time(), d.base.Time), 0
	if cmp.Or(line.Get("seq"), line.Get("seq0")).Int() < d.inherited {
		d.base.Flags = record.Copied
	}
	data := line.Get("data")
	switch kind := line.Get("type").Str(); kind {
	case "session":
		d.header(o, line)
	case "session/title":
		o.Session(record.Session{Title: data.Get("title").Str()})
	case "request/context":
		d.model = data.Get("model").Str()
		o.Session(record.Session{Model: d.model})
	case "assistant/chunk", "text-chunks", "reasoning-chunks":
		d.chunk(kind, data)
	case "llm/retry", "assistant/message":
		d.text.Reset()
		d.reasoning.Reset()
		m := openai.Parse(data.Get("message"))
		if kind == "assistant/message" {
			m.Role = "assistant"
			o.Reply("", cmp.Or(data.Get("message.source.model").Str(), d.model), deepseekTokens.Read(data.Get("usage")))
			m.Add(o, d.seen.Key(deepseekStep(data)), d.base)
		}
	case "step/end", "turn/end":
		d.End(o)
		if data.Get("reason.kind").Str() == "aborted" {
			o.Event(o.Key(d.base.Time, kind), emit.Interrupted(d.base))
		}
	default:
		d.record(o, kind, line)
	}
}

func (d *deepseekLog) header(o *provider.Output, line provider.JSON) {
	s := record.Session{Parent: line.Get("parentSession").Str(), Cwd: line.Get("cwd").Str(), Started: line.Get("createdAt").Time()}
	if line.Get("origin").Str() == "subagent" {
		s.Relation = record.Subagent
	} else if s.Parent != "" {
		s.Relation = record.Fork
	}
	o.Session(s)
	d.base.Time, d.base.Cwd, d.inherited = s.Started, s.Cwd, line.Get("seedLength").Int()
}

func deepseekStep(data provider.JSON) string {
	return "step/" + data.Get("turn").Raw() + "/" + data.Get("step").Raw()
}

func (d *deepseekLog) chunk(kind string, data provider.JSON) {
	into := &d.text
	if strings.HasPrefix(cmp.Or(data.Get("chunk.type").Str(), kind), "reasoning") {
		into = &d.reasoning
	}
	if into.Len() == 0 {
		d.step = deepseekStep(data)
	}
	for _, text := range cmp.Or(data.Get("texts"), data.Get("chunk.text")).Items() {
		into.WriteString(text.Str())
	}
}

// End adds the chunks that no message followed.
func (d *deepseekLog) End(o *provider.Output) {
	if m := (openai.Message{Role: "assistant", Text: d.text.String(), Reasoning: d.reasoning.String()}); m.Text != "" || m.Reasoning != "" {
		m.Add(o, d.seen.Key(d.step), d.base)
	}
	d.text.Reset()
	d.reasoning.Reset()
}

func (d *deepseekLog) record(o *provider.Output, kind string, line provider.JSON) {
	data, e := line.Get("data"), d.base
	result := func(id string, block provider.JSON) {
		e := provider.Result(d.base, id, "", provider.StatusOf(!block.Get("isError").Bool()))
		e.Text, e.Omitted = provider.Flatten(block.Get("content"))
		emit.ExitAfter(&e, e.Text, "[exit code: ", "]")
		o.Event(o.Key(e.Time, "result"), e)
	}
	switch {
	case line.Get("surfaceOp.op").Str() == "replace": // a shortened form of earlier records
	case kind == "user/message":
		m := openai.Parse(data)
		if source := data.Get("source.kind").Str(); source != "" && source != "user" {
			e.Flags |= record.Injected
		}
		m.Role = "user"
		m.Add(o, o.Key(e.Time, "user"), e)
	case kind == "tool/call" || kind == "tool/code-dispatch":
		id := cmp.Or(data.Get("callId").Str(), data.Get("subCallId").Str())
		o.Event(o.Key(e.Time, "call"), provider.Call(e, data.Get("name").Str(), id, data.Get("arguments").Verbatim()))
		if kind == "tool/code-dispatch" {
			result(id, data)
		}
	case kind == "tool/result":
		for _, block := range data.Get("message.content").Items() {
			result(block.Get("toolCallId").Str(), block)
		}
	case kind == "compaction/summary":
		summary, _ := provider.Flatten(data.Get("summary"))
		o.Event(o.Key(e.Time, "summary"), provider.Said(e, record.Assistant, record.Summary, summary))
	case !excerpt.HasAnyPrefix(kind, "agent", "approval/", "command/", "compaction/", "feedback/", "goal/", "hook/", "llm/", "permission/", "plan/",
		"request/", "sandbox/", "schedule/", "session/", "step/", "subagent/", "team/", "todo/", "tool-", "tool/code-", "turn/", "web/"):
		o.Unknown("record", kind, line.Raw())
	}
}

var deepseekTokens = emit.TokenNames{
	Input: "inputTokens", Output: "outputTokens", CacheRead: "cacheReadTokens", CacheWrite: "cacheWriteTokens",
}
