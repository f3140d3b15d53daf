package kiro

import (
	"cmp"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// olderLog reads sessions/cli/ID.jsonl, which has its header in ID.json.
type olderLog struct {
	Time int64 `json:"time,omitempty"` // of the last prompt, as nothing else has one

	entered bool
}

func (k *olderLog) read(o *provider.Output, line provider.JSON) {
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
			o.Event(key, readResult(base, value.Get("toolUseId").Str(), value))
		default:
			o.Unknown("block", kind, block.Raw())
		}
	}
}

// readResult reads a result in the log or the database.
func readResult(base record.Event, id string, result provider.JSON) record.Event {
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
