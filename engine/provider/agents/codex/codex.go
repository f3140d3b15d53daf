// Package codex reads Codex's transcripts, which it calls rollouts.
package codex

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/engine/provider/agenthome"
	"ctx/engine/record"
)

// Provider describes Codex.
func Provider() *provider.Provider {
	return &provider.Provider{
		Name: "codex", Title: "Codex",
		SessionEnv: []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID"},
		ResumeWith: []string{"codex", "resume"},
		OpenWith:   []string{"codex"},
		Places: func(env provider.Env) []string {
			return env.InAgent(agenthome.Codex, "sessions", "archived_sessions", "session_index.jsonl")
		},
		Formats: []provider.Format{{
			Files:        []string{"rollout-*.jsonl"},
			Sniff:        sniff,
			CountsFollow: true,
			Reader:       provider.Log((*rollout).read),
		}, {
			Files: []string{"session_index.jsonl"},
			Sniff: func(head string) bool { return gjson.Get(head, "thread_name").Exists() },
			Quiet: true,
			Reader: provider.Log(func(_ *struct{}, o *provider.Output, line provider.JSON) {
				o.Title(line.Get("id").Str(), line.Get("thread_name").Str())
			}),
		}},
	}
}

func sniff(head string) bool {
	first := gjson.Parse(head)
	kind := first.Get("type").Str
	return kind == "session_meta" || kind == "response_item" || kind == "" && first.Get("instructions").Exists() && first.Get("id").Exists()
}

// rollout reads a rollout. It holds most things twice: as a response item,
// which is what the model sent or saw, and as an event for the screen. Only the
// response items are the same in every version and after a migration, so they
// give the keys, and events add what they lack.
type rollout struct {
	Thread  string `json:"thread,omitempty"`
	Started int64  `json:"started,omitempty"`
	Cwd     string `json:"cwd,omitempty"`
	Branch  string `json:"branch,omitempty"`
	Turn    string `json:"turn,omitempty"`

	// Inherited is set among the lines that were copied from an ancestor. They
	// end at OwnFrom, if the header gives that ordinal.
	Inherited bool  `json:"inherited,omitempty"`
	Forked    bool  `json:"forked,omitempty"`
	OwnFrom   int64 `json:"ownFrom,omitempty"`
	Previous  int64 `json:"previous,omitempty"` // the time of the line before

	// Rebuilt says that `ctx resume` began the file. The lines that it wrote all have the time Started.
	Rebuilt bool `json:"rebuilt,omitempty"`

	// Mirrored says that the last prompt was a response item, as its answers will be.
	Mirrored bool         `json:"mirrored,omitempty"`
	Echoes   []echo       `json:"echoes,omitempty"`
	Calls    []recentCall `json:"calls,omitempty"`
	Goal     uint64       `json:"goal,omitempty"` // a hash of the goal's objective

	Model string        `json:"model,omitempty"`
	Total record.Tokens `json:"total,omitzero"` // as the last count gave it
	// Recorded is the last token_usage_record, until a token_count repeats it.
	Recorded  record.Tokens `json:"recorded,omitzero"`
	Uncounted bool          `json:"uncounted,omitempty"` // it has yet to be added to a reply
	// AwaitsReply says that the file goes on from another, and has had no reply of its own. A count is then the other's.
	AwaitsReply bool `json:"awaitsReply,omitempty"`

	prompts       []prompt // of this read
	hasAllPrompts bool     // they go back to the start of the file
	replaying     bool     // the file is read only for its prompts
}

func (c *rollout) read(o *provider.Output, line provider.JSON) {
	kind, payload, time := line.Get("type").Str(), line.Get("payload"), line.Get("timestamp").Time()
	if !payload.Exists() {
		// The first versions wrote a bare header and bare response items.
		payload = line
		switch {
		case kind != "":
			kind = "response_item"
		case line.Get("record_type").Exists():
			return
		case line.Get("id").Exists():
			kind = "session_meta"
		}
	}
	c.noteTime(time, line.Get("ordinal").Int())
	switch kind {
	case "session_meta":
		c.header(o, payload, time)
	case "turn_context":
		c.Cwd = cmp.Or(payload.Get("cwd").Str(), c.Cwd)
		c.Model = cmp.Or(payload.Get("model").Str(), c.Model)
		if !c.Inherited {
			o.Session(record.Session{Model: payload.Get("model").Str()})
		}
	case "response_item":
		c.response(o, payload, c.base(time))
	case "event_msg":
		c.event(o, payload, c.base(time))
	case "compacted":
		e := provider.Said(c.base(time), record.System, record.Summary, payload.Get("message").Str())
		if e.Text == "" {
			e.Type, e.Text = record.Notice, "Conversation compacted"
		}
		c.add(o, "compacted", e)
	case "token_usage_record":
		c.recordUsage(o, payload)
	case "world_state", "inter_agent_communication_metadata":
	default:
		o.Unknown("record", kind, line.Raw())
	}
}

func (c *rollout) base(time int64) record.Event {
	e := record.Event{Time: cmp.Or(time, c.Started), Cwd: c.Cwd, Branch: c.Branch}
	if c.Inherited || c.Rebuilt && time == c.Started {
		e.Flags = record.Copied
	}
	return e
}

func (c *rollout) response(o *provider.Output, item provider.JSON, base record.Event) {
	kind := item.Get("type").Str()
	if !c.Inherited && (kind != "message" || item.Get("role").Str() == "assistant") {
		c.AwaitsReply = false
	}
	switch kind {
	case "message":
		c.message(o, item, base)
	case "reasoning":
		summary, _ := provider.Flatten(item.Get("summary"))
		content, _ := provider.Flatten(item.Get("content"))
		e := provider.Said(base, record.Assistant, record.Reasoning, provider.Join(summary, content))
		e.Omitted = provider.Omit(nil, provider.EncryptedReasoning, len(item.Get("encrypted_content").Str()))
		c.addOnce(o, "reasoning", e, true)
	case "agent_message": // from another agent
		e := provider.Said(base, record.User, record.Message, "")
		e.Text, e.Omitted = provider.Flatten(item.Get("content"))
		if !strings.HasPrefix(e.Text, "Message Type: NEW_TASK") {
			e.Flags |= record.Injected
		}
		c.add(o, "relayed", e)
	case "function_call", "custom_tool_call", "local_shell_call", "tool_search_call", "web_search_call", "image_generation_call":
		c.call(o, kind, item, base)
	case "function_call_output", "custom_tool_call_output":
		c.output(o, item, base)
	case "additional_tools", "tool_search_output", "ghost_snapshot", "compaction", "compaction_summary", "context_compaction":
	default:
		o.Unknown("response item", kind, item.Raw())
	}
}

func (c *rollout) event(o *provider.Output, event provider.JSON, base record.Event) {
	switch kind := event.Get("type").Str(); kind {
	case "item_completed":
		c.completed(o, event.Get("item"), base)
	case "user_message":
		c.promptFromEvent(o, provider.Said(base, record.User, record.Message, event.Get("message").Str()))
	case "agent_message":
		c.answerFromEvent(o, "assistant", record.Message, base, event.Get("message"))
	case "exec_command_end":
		c.commandEnded(o, event, event.Get("call_id").Str(), base)
	case "patch_apply_end":
		c.patchEnded(o, event, event.Get("call_id").Str(), base)
	case "mcp_tool_call_end":
		c.mcpEnded(o, event.Get("invocation"), event, event.Get("call_id").Str(), base)
	case "web_search_end":
		c.searchEnded(o, event, event.Get("call_id").Str(), base)
	case "task_started", "turn_started":
		c.startTurn(event.Get("turn_id").Str())
	case "task_complete", "turn_complete":
		c.countRecorded(o)
	case "turn_aborted":
		c.countRecorded(o)
		base.Flags |= record.Interrupted
		c.add(o, "aborted", provider.Said(base, record.System, record.Notice, "Turn aborted: "+event.Get("reason").Str()))
	case "error":
		c.add(o, "error", provider.Said(base, record.System, record.Notice, event.Get("message").Str()))
	case "thread_name_updated":
		if !c.Inherited {
			o.Title(o.Native(), event.Get("thread_name").Str())
		}
	case "token_count":
		c.countTokens(o, event.Get("info"))
	case "thread_rolled_back":
		c.rollBack(o, event.Get("num_turns").Int(), base)
	case "thread_goal_updated":
		c.goal(o, event.Get("goal.objective").Str(), base)
	case "thread_settings_applied", "item_started",
		"agent_reasoning", "agent_reasoning_raw_content", "context_compacted", "entered_review_mode", "exited_review_mode",
		"sub_agent_activity", "dynamic_tool_call_request", "dynamic_tool_call_response", "view_image_tool_call",
		"image_generation_end", "guardian_assessment", "undo_completed":
	default:
		if !strings.HasPrefix(kind, "collab_") {
			o.Unknown("event", kind, event.Raw())
		}
	}
}

// completed reads an item, the form that newer versions give their events.
func (c *rollout) completed(o *provider.Output, item provider.JSON, base record.Event) {
	switch kind, id := item.Get("type").Str(), item.Get("id").Str(); kind {
	case "UserMessage":
		e := provider.Said(base, record.User, record.Message, "")
		for _, part := range item.Get("content").Items() {
			e.Text = provider.Join(e.Text, part.Get("text").Str())
		}
		c.promptFromEvent(o, e)
	case "AgentMessage":
		c.answerFromEvent(o, "assistant", record.Message, base, item.Get("content"))
	case "Reasoning":
		c.answerFromEvent(o, "reasoning", record.Reasoning, base, item.Get("summary_text"), item.Get("raw_content"))
	case "CommandExecution":
		c.commandEnded(o, item, id, base)
	case "FileChange":
		c.patchEnded(o, item, id, base)
	case "McpToolCall":
		c.mcpEnded(o, item, item, id, base)
	case "WebSearch":
		c.searchEnded(o, item, id, base)
	case "Plan", "ImageView", "ImageGeneration", "SubAgentActivity", "CollabAgentToolCall", "ContextCompaction",
		"DynamicToolCall", "EnteredReviewMode", "ExitedReviewMode", "HookPrompt", "Sleep":
		// Response items hold all that these say.
	default:
		o.Unknown("item", kind, item.Raw())
	}
}
