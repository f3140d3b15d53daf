package agents

// Kimi Code was checked against a recording, a made-up sample and its source.
// The earlier Kimi CLI was checked against its source alone.

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"path/filepath"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/openai"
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
			{Files: []string{"agents/*/wire.jsonl"}, Beside: disk.SideFile("../../state.json"), Indirect: true, CountsFollow: true, Reader: provider.Lines((*kimiLog).read)},
			{Files: []string{"wire.jsonl"}, Version: 1, Side: disk.Kept("state.json"), Indirect: true, CountsFollow: true, Reader: provider.Lines((*kimiCLILog).read)},
		},
	}
}

type kimiLog struct {
	emit.Stream
	base    record.Event
	prompts map[string]int // those that may still come again as a message
}

func (k *kimiLog) enter(o *provider.Output) {
	agent, id := disk.FolderName(o.Path), filepath.Base(disk.NextTo(o.Path, "../.."))
	state := provider.ReadJSON(disk.NextTo(o.Path, "../../state.json"))
	s := record.Session{Native: id, Cwd: cmp.Or(state.Get("workDir").Str(), state.Get("cwd").Str())}
	if s.Cwd == "" {
		s.Cwd = disk.IndexEntry(disk.NextTo(o.Path, "../../../../../session_index.jsonl"), id).Get("workDir").Str()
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
		if usage := line.Get("usage"); usage.Exists() && line.Get("usageScope").Str() != "session" {
			k.End(o)
			o.CountReply(line.Get("model").Str(), cmp.Or(kimiTokens.Read(usage), emit.AnthropicTokens.Read(usage)))
		}
	case "turn.prompt", "turn.steer":
		m := openai.Message{Role: "user"}
		m.SetContent(line.Get("input"))
		k.prompts[m.Text]++
		k.message(o, m, line.Get("origin"))
	case "context.append_message":
		if m := openai.Parse(line.Get("message")); m.Role == "user" && k.prompts[m.Text] > 0 {
			k.prompts[m.Text]--
		} else {
			k.message(o, m, line.Get("message.origin"))
		}
	case "context.append_loop_event":
		k.loop(o, line.Get("event"))
	case "context.apply_compaction":
		summary, _ := provider.Flatten(cmp.Or(line.Get("summary.content"), line.Get("summary"), line.Get("contextSummary")))
		k.Add(o, provider.Said(k.base, record.Assistant, record.Summary, summary))
	case "context.undo":
		k.Add(o, emit.Rewound(k.base))
	case "turn.cancel":
		k.Add(o, emit.Interrupted(k.base))
	case "turn.ended":
		k.Add(o, provider.Said(k.base, record.System, record.Notice, line.Get("error.message").Str()))
	default:
		if !kimiBookkeeping(kind) {
			o.Unknown("record", kind, line.Raw())
		}
	}
}

func kimiBookkeeping(kind string) bool {
	return excerpt.HasAnyPrefix(kind, "llm.", "tools.", "permission.", "plan", "context.clear", "context.update_token_count",
		"cron.", "forked", "full_compaction.", "micro_compaction.", "goal.", "interaction.", "interruptionReminder.", "mcp.", "plugin.",
		"prompt.", "runtime.", "staleGuard.", "swarm_mode.", "tower_mode.", "task.", "token_counting.")
}

func (k *kimiLog) message(o *provider.Output, m openai.Message, origin provider.JSON) {
	k.End(o)
	base := k.base
	switch kind := origin.Get("kind").Str(); {
	case kind == "compaction_summary":
		base.Type = record.Summary
	case kind != "" && kind != "user" && kind != "shell_command" && origin.Get("name").Str() != "subagent":
		base.Flags |= record.Injected
	}
	m.Copied = true
	m.Add(o, o.Key(base.Time, m.Role), base, "git-context", "system-reminder")
}

func (k *kimiLog) loop(o *provider.Output, event provider.JSON) {
	id, name := event.Get("toolCallId").Str(), cmp.Or(event.Get("name").Str(), event.Get("toolName").Str())
	switch kind := event.Get("type").Str(); kind {
	case "step.begin", "step.end":
		k.End(o)
	case "content.part":
		k.Piece(o, kimiPart(k.base, event.Get("part")))
	case "tool.call":
		k.Add(o, provider.Call(k.base, cmp.Or(name, "tool"), id, cmp.Or(event.Get("args"), event.Get("input")).Verbatim()))
	case "tool.result":
		e := kimiResult(k.base, id, cmp.Or(event.Get("result"), event))
		e.Tool = name
		k.Add(o, e)
	default:
		o.Unknown("event", kind, event.Raw())
	}
}

func kimiPart(base record.Event, part provider.JSON) record.Event {
	var m openai.Message
	m.SetContent(part)
	e := provider.Said(base, record.Assistant, record.Message, m.Text)
	if part.Get("type").Str() == "think" {
		e.Type, e.Text = record.Reasoning, m.Reasoning
	}
	e.Omitted = provider.Omit(m.Omitted, provider.Signature, m.Signature)
	return e
}

func kimiResult(base record.Event, id string, result provider.JSON) record.Event {
	failed := result.Get("isError").Bool() || result.Get("is_error").Bool()
	e := provider.Result(base, id, "", provider.StatusOf(!failed))
	e.Text, e.Omitted = provider.Flatten(result.Get("output"))
	e.Text = provider.Join(e.Text, result.Get("message").Str())
	if failed {
		emit.ExitAfter(&e, e.Text, "exit code: ", ".")
	}
	return e
}

// kimiCLILog reads the earlier Kimi CLI, which also streams a call's arguments.
type kimiCLILog struct {
	emit.Stream
	entered bool
	call    record.Event
}

func (k *kimiCLILog) read(o *provider.Output, line provider.JSON) {
	if !k.entered {
		s := record.Session{Native: disk.FolderName(o.Path), Title: provider.ReadJSON(disk.NextTo(o.Path, "state.json")).Get("custom_title").Str()}
		// The folder above is named by a hash of the working folder.
		for _, folder := range provider.ReadJSON(disk.NextTo(o.Path, "../../../kimi.json")).Get("work_dirs").Items() {
			if path := folder.Get("path").Str(); fmt.Sprintf("%x", md5.Sum([]byte(path))) == filepath.Base(disk.NextTo(o.Path, "..")) {
				s.Cwd = path
			}
		}
		if filepath.Base(disk.NextTo(o.Path, "..")) == "subagents" {
			s.Parent, s.Relation = filepath.Base(disk.NextTo(o.Path, "../..")), record.Subagent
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
		k.Add(o, e)
	case "ContentPart":
		k.Piece(o, kimiPart(base, payload))
	case "ToolCall":
		k.call = provider.Call(base, payload.Get("function.name").Str(), payload.Get("id").Str(), payload.Get("function.arguments").Verbatim())
	case "ToolResult":
		k.Add(o, kimiResult(base, payload.Get("tool_call_id").Str(), payload.Get("return_value")))
	case "StatusUpdate":
		k.End(o)
		o.CountReply("", kimiCLITokens.Read(payload.Get("token_usage")))
	case "StepInterrupted":
		k.Add(o, emit.Interrupted(base))
	case "":
		o.Unread("record", kind, line)
	default: // the rest drives the screen
		k.End(o)
	}
}

// endCall adds the call whose arguments were still arriving, if there is one.
func (k *kimiCLILog) endCall(o *provider.Output) {
	if k.call.Tool != "" {
		k.Add(o, k.call)
		k.call = record.Event{}
	}
}

// End adds what is held back: a call, or the text so far.
func (k *kimiCLILog) End(o *provider.Output) {
	k.endCall(o)
	k.Stream.End(o)
}

var kimiTokens = emit.TokenNames{
	Input: "inputOther", Output: "output", CacheRead: "inputCacheRead", CacheWrite: "inputCacheCreation",
}

var kimiCLITokens = emit.TokenNames{
	Input: "input_other", Output: "output", CacheRead: "input_cache_read", CacheWrite: "input_cache_creation",
}
