package agents

// OpenHands was checked against a recording of its CLI and its source.

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/provider/agents/internal/openai"
	"ctx/engine/record"
)

func openhands() *provider.Provider {
	return &provider.Provider{
		Name: "openhands", Title: "OpenHands",
		ResumeWith: []string{"openhands", "--resume"},
		OpenWith:   []string{"openhands", "--task"},
		Places: func(env provider.Env) []string {
			places := []string{env.InVar("OPENHANDS_CONVERSATIONS_DIR", "")}
			for _, home := range []string{env.InHome(".openhands"), env.InVar("OPENHANDS_PERSISTENCE_DIR", ""), env.InVar("OH_PERSISTENCE_DIR", "")} {
				places = append(places, provider.Under(home, "conversations"), provider.Under(home, "v1_conversations"))
				places = append(places, locate.Matching(home, "*/v1_conversations")...)
			}
			return places
		},
		Formats: []provider.Format{{
			Files:  []string{"events/event-*.json", "v1_conversations/*/*.json"},
			Side:   disk.Kept("base_state.json"),
			Reader: provider.Folder(readOpenhands),
		}},
	}
}

// readOpenhands reads a folder with a file for each event.
func readOpenhands(o *provider.Output, files iter.Seq2[string, string]) {
	defer addOpenhandsTokens(o)
	if filepath.Base(o.Path) == "events" {
		for _, text := range files {
			addOpenhandsEvent(o, filepath.Dir(o.Path), o.JSON(text))
		}
		return
	}
	// The server names its files by id, not by number.
	var events []provider.JSON
	for _, text := range files {
		events = append(events, o.JSON(text))
	}
	slices.SortStableFunc(events, func(a, b provider.JSON) int { return cmp.Compare(a.Get("timestamp").Str(), b.Get("timestamp").Str()) })
	for _, event := range events {
		addOpenhandsEvent(o, o.Path, event)
	}
}

func addOpenhandsEvent(o *provider.Output, folder string, event provider.JSON) {
	kind, key := event.Get("kind").Str(), event.Get("id").Verbatim()
	if key == "" {
		key = provider.Hash(event.Raw())
	}
	base := record.Event{Time: emit.LocalTime(event.Get("timestamp")), Cwd: event.Get("observation.metadata.working_dir").Str()}
	s := record.Session{Native: filepath.Base(folder), Cwd: base.Cwd}
	m := openai.Message{Role: "tool", Tool: event.Get("tool_name").Str(), CallID: event.Get("tool_call_id").Str(), Status: record.Failed}
	switch kind {
	case "MessageEvent":
		m = openai.Parse(event.Get("llm_message"))
		if event.Get("source").Str() == "environment" {
			base.Flags |= record.Injected
		} else if m.Role == "user" {
			state := provider.ReadJSON(filepath.Join(folder, "base_state.json"))
			s.Cwd, s.Model = state.Get("workspace.working_dir").Str(), state.Get("agent.llm.model").Str()
		}
	case "ActionEvent":
		m = openhandsAction(event)
	case "ObservationEvent":
		observation := event.Get("observation")
		if observation.Get("kind").Str() == "FinishObservation" {
			return // it repeats the answer
		}
		m.SetContent(cmp.Or(observation.Get("content"), observation.Get("output")))
		m.Status = provider.StatusOf(!observation.Get("is_error").Bool())
		if observation.Get("exit_code").Int() >= 0 { // or it is still running
			m.SetOutcome(observation)
		}
	case "AgentErrorEvent", "UserRejectObservation":
		m.Text = cmp.Or(event.Get("error").Str(), event.Get("rejection_reason").Str())
	case "ACPToolCallEvent": // by another agent, which OpenHands drives
		o.Session(s)
		key = cmp.Or(m.CallID, key) // it comes again as it ends
		o.Event(key+"/call", provider.Call(base, cmp.Or(event.Get("tool_kind").Str(), "tool"), m.CallID, event.Get("raw_input").Verbatim()))
		m.SetContent(event.Get("raw_output"))
		if event.Get("status").Str() == "completed" && !event.Get("is_error").Bool() {
			m.Status = record.OK
		} else if event.Get("status").Str() != "failed" && !event.Get("is_error").Bool() {
			return
		}
	case "Condensation":
		m.Role, m.Text, base.Type = "assistant", event.Get("summary").Str(), record.Summary
	case "ConversationErrorEvent":
		m.Role, m.Text, base.Type = "assistant", event.Get("detail").Str(), record.Notice
	case "SystemPromptEvent", "ConversationStateUpdateEvent", "CondensationRequest", "CondensationSummaryEvent", "PauseEvent",
		"TokenEvent", "LLMCompletionLogEvent", "HookExecutionEvent", "StreamingDeltaEvent", "InterruptEvent":
		return
	default:
		if kind != "" || event.Get("source").Exists() { // the server keeps its settings among the events
			o.Unknown("event", kind, event.Raw())
		}
		return
	}
	o.Session(s)
	m.Add(o, key, base)
}

func openhandsAction(event provider.JSON) openai.Message {
	m := openai.Message{Role: "assistant", Reasoning: event.Get("reasoning_content").Str()}
	m.SetContent(event.Get("thought"))
	if m.Reasoning == "" {
		m.SetContent(event.Get("thinking_blocks"))
	}
	action := event.Get("action")
	if action.Get("kind").Str() == "FinishAction" || event.Get("tool_name").Str() == "finish" {
		m.Text = provider.Join(m.Text, action.Get("message").Str())
		return m
	}
	m.Calls = []openai.Call{{
		Tool: cmp.Or(event.Get("tool_name").Str(), action.Get("kind").Str(), "tool"), ID: event.Get("tool_call_id").Str(),
		Arguments: cmp.Or(event.Get("tool_call.arguments").Verbatim(), action.Verbatim()),
	}}
	return m
}

// addOpenhandsTokens adds the totals that the conversation's state has for each use of a model.
func addOpenhandsTokens(o *provider.Output) {
	folder := strings.TrimSuffix(o.Path, string(filepath.Separator)+"events")
	for use, metrics := range provider.ReadJSON(filepath.Join(folder, "base_state.json")).Get("stats.usage_to_metrics").Fields() {
		o.Session(record.Session{Native: filepath.Base(folder)})
		tokens := openhandsTokens.Read(metrics.Get("accumulated_token_usage"))
		emit.AddTotal(o, "tokens/"+use, record.Event{}, metrics.Get("model_name").Str(), tokens)
	}
}

var openhandsTokens = emit.TokenNames{
	Input: "prompt_tokens", Output: "completion_tokens", CacheRead: "cache_read_tokens", CacheWrite: "cache_write_tokens", InputHasCache: true,
}
