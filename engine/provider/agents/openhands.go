package agents

// OpenHands was checked against a recording of its CLI and its source.

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"

	"ctx/engine/provider"
	"ctx/engine/record"
)

func openhands() *provider.Provider {
	return &provider.Provider{
		Name: "openhands", Title: "OpenHands",
		ResumeWith: []string{"openhands", "--resume"},
		Places: func(env provider.Env) []string {
			places := []string{env.InVar("OPENHANDS_CONVERSATIONS_DIR", "")}
			for _, home := range []string{env.InHome(".openhands"), env.InVar("OPENHANDS_PERSISTENCE_DIR", ""), env.InVar("OH_PERSISTENCE_DIR", "")} {
				places = append(places, provider.Under(home, "conversations"), provider.Under(home, "v1_conversations"))
				places = append(places, matching(home, "*/v1_conversations")...)
			}
			return places
		},
		Formats: []provider.Format{{
			Files:  []string{"events/event-*.json", "v1_conversations/*/*.json"},
			Reader: provider.Folder(readOpenhands),
		}},
	}
}

// readOpenhands reads a folder with a file for each event.
func readOpenhands(o *provider.Output, files iter.Seq2[string, string]) {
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
	base := record.Event{Time: localTime(event.Get("timestamp")), Cwd: event.Get("observation.metadata.working_dir").Str()}
	s := record.Session{Native: filepath.Base(folder), Cwd: base.Cwd}
	m := chatMessage{role: "tool", tool: event.Get("tool_name").Str(), callID: event.Get("tool_call_id").Str(), status: record.Failed}
	switch kind {
	case "MessageEvent":
		m = parseChat(event.Get("llm_message"))
		if event.Get("source").Str() == "environment" {
			base.Flags |= record.Injected
		} else if m.role == "user" {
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
		m.setContent(cmp.Or(observation.Get("content"), observation.Get("output")))
		m.status = provider.StatusOf(!observation.Get("is_error").Bool())
		if observation.Get("exit_code").Int() >= 0 { // or it is still running
			m.setOutcome(observation)
		}
	case "AgentErrorEvent", "UserRejectObservation":
		m.text = cmp.Or(event.Get("error").Str(), event.Get("rejection_reason").Str())
	case "ACPToolCallEvent": // by another agent, which OpenHands drives
		o.Session(s)
		key = cmp.Or(m.callID, key) // it comes again as it ends
		o.Event(key+"/call", provider.Call(base, cmp.Or(event.Get("tool_kind").Str(), "tool"), m.callID, event.Get("raw_input").Verbatim()))
		m.setContent(event.Get("raw_output"))
		if event.Get("status").Str() == "completed" && !event.Get("is_error").Bool() {
			m.status = record.OK
		} else if event.Get("status").Str() != "failed" && !event.Get("is_error").Bool() {
			return
		}
	case "Condensation":
		m.role, m.text, base.Type = "assistant", event.Get("summary").Str(), record.Summary
	case "ConversationErrorEvent":
		m.role, m.text, base.Type = "assistant", event.Get("detail").Str(), record.Notice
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
	m.add(o, key, base)
}

func openhandsAction(event provider.JSON) chatMessage {
	m := chatMessage{role: "assistant", reasoning: event.Get("reasoning_content").Str()}
	m.setContent(event.Get("thought"))
	if m.reasoning == "" {
		m.setContent(event.Get("thinking_blocks"))
	}
	action := event.Get("action")
	if action.Get("kind").Str() == "FinishAction" || event.Get("tool_name").Str() == "finish" {
		m.text = provider.Join(m.text, action.Get("message").Str())
		return m
	}
	m.calls = []chatCall{{
		tool: cmp.Or(event.Get("tool_name").Str(), action.Get("kind").Str(), "tool"), id: event.Get("tool_call_id").Str(),
		arguments: cmp.Or(event.Get("tool_call.arguments").Verbatim(), action.Verbatim()),
	}}
	return m
}
