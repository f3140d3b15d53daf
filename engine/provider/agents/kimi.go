package agents

// Kimi Code was checked against a recording, a made-up sample and its source.
// The earlier Kimi CLI was checked against its source alone.

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"path/filepath"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/record"
)

func kimi() *provider.Provider {
	return &provider.Provider{
		Name: "kimi-code-cli", Title: "Kimi Code", Aliases: []string{"kimi"},
		ResumeWith: []string{"kimi", "--session"},
		Places: func(env provider.Env) []string {
			return []string{
				env.InHome(".kimi-code/sessions"), env.InVar("KIMI_CODE_HOME", "sessions"),
				env.InHome(".kimi/sessions"), env.InVar("KIMI_SHARE_DIR", "sessions"),
			}
		},
		Formats: []provider.Format{
			{Files: []string{"agents/*/wire.jsonl"}, Beside: sideFile("../../state.json"), Reader: provider.Lines((*kimiLog).read)},
			{Files: []string{"wire.jsonl"}, Version: 1, Reader: provider.Lines((*kimiCLILog).read)},
		},
	}
}

type kimiLog struct {
	stream
	base    record.Event
	prompts map[string]int // those that may still come again as a message
}

func (k *kimiLog) enter(o *provider.Output) {
	agent, id := folderName(o.Path), filepath.Base(nextTo(o.Path, "../.."))
	state := provider.ReadJSON(nextTo(o.Path, "../../state.json"))
	s := record.Session{Native: id, Cwd: cmp.Or(state.Get("workDir").Str(), state.Get("cwd").Str())}
	if s.Cwd == "" {
		s.Cwd = indexEntry(nextTo(o.Path, "../../../../../session_index.jsonl"), id).Get("workDir").Str()
	}
	if agent != "main" {
		s.Native, s.Parent, s.Relation = id+"/"+agent, id, record.Subagent
		if parent := state.Get("agents").Member(agent).Get("parentAgentId").Str(); parent != "" && parent != "main" {
			s.Parent += "/" + parent
		}
	} else {
		s.Title, s.Started = strings.TrimPrefix(state.Get("title").Str(), "New Session"), state.Get("createdAt").Time()
		s.Parent = state.Get("forkedFrom").Str()
		if s.Parent != "" {
			s.Relation = record.Fork
		}
	}
	o.Session(s)
	k.base.Cwd, k.prompts = s.Cwd, map[string]int{}
}

func (k *kimiLog) read(o *provider.Output, line provider.JSON) {
	if k.prompts == nil {
		k.enter(o)
	}
	k.base.Time = cmp.Or(line.Get("time").Time(), k.base.Time)
	switch kind := line.Get("type").Str(); kind {
	case "metadata":
		o.Session(record.Session{Started: line.Get("created_at").Time()})
	case "config.update", "profile.bind", "usage.record":
		k.base.Cwd = cmp.Or(line.Get("cwd").Str(), k.base.Cwd)
		o.Session(record.Session{Cwd: k.base.Cwd, Model: cmp.Or(line.Get("modelAlias").Str(), line.Get("model").Str())})
	case "turn.prompt", "turn.steer":
		m := chatMessage{role: "user"}
		m.setContent(line.Get("input"))
		k.prompts[m.text]++
		k.message(o, m, line.Get("origin"))
	case "context.append_message":
		if m := parseChat(line.Get("message")); m.role == "user" && k.prompts[m.text] > 0 {
			k.prompts[m.text]--
		} else {
			k.message(o, m, line.Get("message.origin"))
		}
	case "context.append_loop_event":
		k.loop(o, line.Get("event"))
	case "context.apply_compaction":
		summary, _ := provider.Flatten(cmp.Or(line.Get("summary.content"), line.Get("summary"), line.Get("contextSummary")))
		k.add(o, provider.Said(k.base, record.Assistant, record.Summary, summary))
	case "context.undo":
		k.add(o, rewound(k.base))
	case "turn.cancel":
		k.add(o, interrupted(k.base))
	case "turn.ended":
		k.add(o, provider.Said(k.base, record.System, record.Notice, line.Get("error.message").Str()))
	default:
		if !kimiBookkeeping(kind) {
			o.Unknown("record", kind, line.Raw())
		}
	}
}

func kimiBookkeeping(kind string) bool {
	return provider.HasAnyPrefix(kind, "llm.", "tools.", "permission.", "plan", "context.clear", "context.update_token_count",
		"cron.", "forked", "full_compaction.", "micro_compaction.", "goal.", "interaction.", "interruptionReminder.", "mcp.", "plugin.",
		"prompt.", "runtime.", "staleGuard.", "swarm_mode.", "tower_mode.", "task.", "token_counting.")
}

func (k *kimiLog) message(o *provider.Output, m chatMessage, origin provider.JSON) {
	k.End(o)
	base := k.base
	switch kind := origin.Get("kind").Str(); {
	case kind == "compaction_summary":
		base.Type = record.Summary
	case kind != "" && kind != "user" && kind != "shell_command" && origin.Get("name").Str() != "subagent":
		base.Flags |= record.Injected
	}
	m.copied = true
	m.add(o, o.Key(base.Time, m.role), base, "git-context", "system-reminder")
}

func (k *kimiLog) loop(o *provider.Output, event provider.JSON) {
	id, name := event.Get("toolCallId").Str(), cmp.Or(event.Get("name").Str(), event.Get("toolName").Str())
	switch kind := event.Get("type").Str(); kind {
	case "step.begin", "step.end":
		k.End(o)
	case "content.part":
		k.piece(o, kimiPart(k.base, event.Get("part")))
	case "tool.call":
		k.add(o, provider.Call(k.base, cmp.Or(name, "tool"), id, cmp.Or(event.Get("args"), event.Get("input")).Verbatim()))
	case "tool.result":
		e := kimiResult(k.base, id, cmp.Or(event.Get("result"), event))
		e.Tool = name
		k.add(o, e)
	default:
		o.Unknown("event", kind, event.Raw())
	}
}

func kimiPart(base record.Event, part provider.JSON) record.Event {
	var m chatMessage
	m.setContent(part)
	e := provider.Said(base, record.Assistant, record.Message, m.text)
	if part.Get("type").Str() == "think" {
		e.Type, e.Text = record.Reasoning, m.reasoning
	}
	e.Omitted = provider.Omit(m.omitted, provider.Signature, m.signature)
	return e
}

func kimiResult(base record.Event, id string, result provider.JSON) record.Event {
	failed := result.Get("isError").Bool() || result.Get("is_error").Bool()
	e := provider.Result(base, id, "", provider.StatusOf(!failed))
	e.Text, e.Omitted = provider.Flatten(result.Get("output"))
	e.Text = provider.Join(e.Text, result.Get("message").Str())
	if failed {
		exitAfter(&e, e.Text, "exit code: ", ".")
	}
	return e
}

// kimiCLILog reads the earlier Kimi CLI, which also streams a call's arguments.
type kimiCLILog struct {
	stream
	entered bool
	call    record.Event
}

func (k *kimiCLILog) read(o *provider.Output, line provider.JSON) {
	if !k.entered {
		s := record.Session{Native: folderName(o.Path), Title: provider.ReadJSON(nextTo(o.Path, "state.json")).Get("custom_title").Str()}
		// The folder above is named by a hash of the working folder.
		for _, folder := range provider.ReadJSON(nextTo(o.Path, "../../../kimi.json")).Get("work_dirs").Items() {
			if path := folder.Get("path").Str(); fmt.Sprintf("%x", md5.Sum([]byte(path))) == filepath.Base(nextTo(o.Path, "..")) {
				s.Cwd = path
			}
		}
		if filepath.Base(nextTo(o.Path, "..")) == "subagents" {
			s.Parent, s.Relation = filepath.Base(nextTo(o.Path, "../..")), record.Subagent
		}
		o.Session(s)
		k.entered = true
	}
	base, payload := record.Event{Time: line.Get("timestamp").Time()}, line.Get("message.payload")
	kind := line.Get("message.type").Str()
	if kind == "ToolCallPart" {
		k.call.Arguments += payload.Get("arguments_part").Str()
		return
	}
	k.endCall(o)
	switch kind {
	case "TurnBegin", "SteerInput":
		e := provider.Said(base, record.User, record.Message, "")
		e.Text, e.Omitted = provider.Flatten(payload.Get("user_input"))
		k.add(o, e)
	case "ContentPart":
		k.piece(o, kimiPart(base, payload))
	case "ToolCall":
		k.call = provider.Call(base, payload.Get("function.name").Str(), payload.Get("id").Str(), payload.Get("function.arguments").Verbatim())
	case "ToolResult":
		k.add(o, kimiResult(base, payload.Get("tool_call_id").Str(), payload.Get("return_value")))
	case "StepInterrupted":
		k.add(o, interrupted(base))
	case "":
		o.Unread("record", kind, line)
	default: // the rest drives the screen
		k.End(o)
	}
}

// endCall adds the call whose arguments were still arriving, if there is one.
func (k *kimiCLILog) endCall(o *provider.Output) {
	if k.call.Tool != "" {
		k.add(o, k.call)
		k.call = record.Event{}
	}
}

// End adds what is held back: a call, or the text so far.
func (k *kimiCLILog) End(o *provider.Output) {
	k.endCall(o)
	k.stream.End(o)
}
