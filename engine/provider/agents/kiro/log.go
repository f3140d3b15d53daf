package kiro

import (
	"cmp"
	"path/filepath"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// headerName is the file beside a log that has its session's title, folder and model.
const headerName = "session.json"

// messageLog reads lines of {id, timestamp, payload}:
//
//	sessions/<workspace>/<session>/messages.jsonl
//	sessions/<workspace>/<session>/sub-executions/<sub-agent>.jsonl
type messageLog struct {
	Time int64 `json:"time,omitempty"` // the latest, for a line that has none

	session record.Session
}

func (m *messageLog) read(o *provider.Output, line provider.JSON) {
	m.Time = cmp.Or(line.Get("timestamp").Time(), m.Time)
	if m.session.Native == "" {
		m.enter(o)
	}
	payload := line.Get("payload")
	kind, key := payload.Get("type").Str(), line.Get("id").Str()
	if key == "" {
		key = o.Key(m.Time, kind)
	}
	base := record.Event{Time: m.Time, Cwd: m.session.Cwd}
	text, omitted := provider.Flatten(payload.Get("content"))
	switch kind {
	case "user":
		e := provider.Said(base, record.User, record.Message, text)
		e.Omitted = omitted
		for _, image := range payload.Get("images").Items() {
			e.Omitted = provider.Omit(e.Omitted, provider.Image, len(image.Raw()))
		}
		if meta := payload.Get("_meta.kiro"); meta.Get("syntheticUserMessageReason").Exists() || meta.Get("steeringClearedIds").Exists() {
			e.Flags |= record.Injected
		}
		o.Event(key, e)
	case "assistant":
		o.Event(key, reply(base, payload.Get("operationType").Str(), text))
	case "tool_call": // it is written again each time that its status changes
		id := payload.Get("toolCallId").Str()
		o.Event(cmp.Or(id, key)+"/call", provider.Call(base, payload.Get("toolName").Str(), id, payload.Get("args").Verbatim()))
	case "tool_result":
		e := provider.Result(base, payload.Get("toolCallId").Str(), text, provider.StatusOf(payload.Get("success").Raw() != "false"))
		e.Omitted = omitted
		emit.ExitAfter(&e, strings.TrimSpace(text), "Exit Code: ", "")
		o.Event(key, e)
	case "sub_agent_start":
		o.Event(key, provider.Call(base, "invoke_sub_agent", payload.Get("subSessionId").Str(), payload.Without("type", "executionId")))
	case "sub_agent_complete":
		status := provider.StatusOf(payload.Get("status").Str() == "success")
		o.Event(key, provider.Result(base, payload.Get("subSessionId").Str(), payload.Get("response").Verbatim(), status))
	case "agent_note", "system":
		o.Event(key, emit.Attached(base, text))
	case "error":
		o.Event(key, provider.Said(base, record.System, record.Notice, payload.Get("message").Str()))
	case "tombstone":
		if payload.Get("kind").Str() != "summarization" {
			o.Event(key, emit.Rewound(base))
		}
	case "session_start", "turn_start", "turn_end", "usage_summary", "session_event", "session_metadata", "mode_change",
		"steering_inclusion", "pending_interaction", "interaction_resolved", "sub_agent_progress", "ContextualHookInvoked":
	default:
		o.Unread("record", kind, payload)
	}
}

// reply returns one part of the model's answer.
func reply(base record.Event, operation, text string) record.Event {
	switch operation {
	case "Reasoning": // three dots stand for what Kiro withheld
		return provider.Said(base, record.Assistant, record.Reasoning, strings.TrimPrefix(text, "..."))
	case "Summary":
		return provider.Said(base, record.System, record.Summary, text)
	}
	return provider.Said(base, record.Assistant, record.Message, text)
}

func (m *messageLog) enter(o *provider.Output) {
	folder := filepath.Dir(o.Path)
	isSubagent := filepath.Base(folder) == "sub-executions"
	if isSubagent {
		folder = filepath.Dir(folder)
	}
	header := provider.ReadJSON(filepath.Join(folder, headerName))
	id := cmp.Or(header.Get("id").Str(), filepath.Base(folder))
	m.session = record.Session{Cwd: header.Get("workspacePaths.0").Str(), Model: header.Get("modelId").Str()}
	if isSubagent {
		m.session.Native, m.session.Started = o.Native(), m.Time
		m.session.Parent, m.session.Relation = id, record.Subagent
	} else {
		m.session.Native, m.session.Started = id, cmp.Or(header.Get("createdAt").Time(), m.Time)
		m.session.Title = header.Get("title").Str()
	}
	o.Session(m.session)
}
