package agents

// Factory's Droid was checked against made-up samples.

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

func droid() *provider.Provider {
	return &provider.Provider{
		Name: "factory-ai-droid", Title: "Factory Droid", Aliases: []string{"droid", "factory"},
		ResumeWith: []string{"droid", "--resume"},
		OpenWith:   []string{"droid"},
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".factory/sessions"), env.InVar("FACTORY_HOME_OVERRIDE", ".factory/sessions")}
		},
		Formats: []provider.Format{{
			Files:  []string{".factory/sessions/*.jsonl", ".factory/sessions/*/*.jsonl"},
			Sniff:  func(head string) bool { return gjson.Get(head, "type").Str == "session_start" },
			Beside: func(path string) []string { return []string{droidSettings(path)} },
			Reader: provider.Log((*droidLog).read),
		}},
	}
}

func droidSettings(transcript string) string {
	return strings.TrimSuffix(transcript, ".jsonl") + ".settings.json"
}

type droidLog struct {
	Time int64 `json:"time,omitempty"` // of the latest line
}

// End adds the session's tokens, which only its settings have.
func (d *droidLog) End(o *provider.Output) {
	settings := provider.ReadJSON(droidSettings(o.Path))
	emit.AddTotal(o, "tokens", record.Event{Time: d.Time}, settings.Get("model").Str(), droidTokens.Read(settings.Get("tokenUsage")))
}

func (d *droidLog) read(o *provider.Output, line provider.JSON) {
	base := record.Event{Time: line.Get("timestamp").Time()}
	d.Time = max(d.Time, base.Time)
	key := func(kind string) string {
		if id := line.Get("id").Str(); id != "" {
			return id
		}
		return o.Key(base.Time, kind)
	}
	switch kind := line.Get("type").Str(); kind {
	case "session_start":
		s := record.Session{
			Native: cmp.Or(line.Get("sessionId").Str(), line.Get("id").Str()), Cwd: line.Get("cwd").Str(), Started: base.Time,
			Title:  cmp.Or(line.Get("sessionTitle").Str(), line.Get("title").Str()),
			Parent: cmp.Or(line.Get("callingSessionId").Str(), line.Get("parent").Str()),
		}
		if s.Title == "New Session" {
			s.Title = ""
		}
		emit.MarkSubagent(&s)
		o.Session(s)
	case "message":
		message := cmp.Or(line.Get("message"), line)
		base.Role = emit.Role(message.Get("role").Str())
		if message.Get("visibility").Str() == "llm_only" && base.Role == record.User {
			base.Flags = record.Injected
		}
		o.Session(record.Session{Started: base.Time, Model: message.Get("modelId").Str()})
		for key, e := range o.Blocks(key(kind), base, message.Get("content")) {
			if e.Type == record.ToolOutput {
				emit.ExitAfter(&e, e.Text, "[Process exited with code ", "]")
			}
			if e.Role == record.User {
				o.Prompt(key, e, "system-reminder", "system-notification")
			} else {
				o.Event(key, e)
			}
		}
	case "compaction_state":
		o.Event(key(kind), provider.Said(base, record.System, record.Summary, cmp.Or(line.Get("summaryText"), line.Get("summary")).Str()))
	case "todo_state", "session_end", "agent_turn_outcome":
	default:
		o.Unknown("record", kind, line.Raw())
	}
}

var droidTokens = emit.TokenNames{
	Input: "inputTokens", Output: "outputTokens", Reasoning: "thinkingTokens", CacheRead: "cacheReadTokens", CacheWrite: "cacheCreationTokens",
}
