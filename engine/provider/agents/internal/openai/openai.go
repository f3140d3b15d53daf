// Package openai reads messages in the shape of OpenAI's chat API.
package openai

import (
	"cmp"
	"strconv"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// Message is a message in the shape of OpenAI's chat API, which many agents
// store as it is, or in camel case.
type Message struct {
	Role, Text, Reasoning string
	Omitted               []record.Omission
	Signature             int // the size of the reasoning's
	Calls                 []Call

	Tool, CallID string // of a result
	Status       record.Status
	Exit         int64

	Copied bool // forks copy it, and its key is the same in every copy
}

// Call is a tool call that a message asks for.
type Call struct{ Tool, ID, Arguments string }

// Parse reads a message from its JSON.
func Parse(value provider.JSON) (m Message) {
	for name, member := range value.Fields() {
		switch name {
		case "role":
			m.Role = member.Str()
		case "content":
			m.SetContent(member)
		case "reasoning", "reasoning_content":
			m.Reasoning = cmp.Or(m.Reasoning, member.Str())
		case "tool_calls", "toolCalls":
			m.SetCalls(member)
		case "tool_call_id", "toolCallId":
			m.CallID = member.Verbatim()
		case "name", "tool_name":
			m.Tool = cmp.Or(m.Tool, member.Str())
		}
	}
	return m
}

// SetContent takes a string, a part or a list of parts.
func (m *Message) SetContent(content provider.JSON) {
	for _, part := range content.Items() {
		switch kind := part.Get("type").Str(); kind {
		case "think", "thinking", "reasoning":
			m.Reasoning = provider.Join(m.Reasoning, cmp.Or(part.Get(kind).Str(), part.Get("text").Str()))
			m.Signature += len(part.Get("signature").Str()) + len(part.Get("encrypted").Str())
		case "tool_use", "tool_call", "tool-call", "function_call", "redacted_thinking": // calls are listed again beside the content
		case "imageUrl", "image_blob_ref":
			m.Omitted = provider.Omit(m.Omitted, provider.Image, len(part.Raw()))
		case "audio_url", "video_url":
			m.Omitted = provider.Omit(m.Omitted, provider.Attachment, len(part.Raw()))
		default:
			text, omitted := provider.Flatten(part)
			m.Text, m.Omitted = provider.Join(m.Text, text), append(m.Omitted, omitted...)
		}
	}
}

// SetCalls takes a list of tool calls.
func (m *Message) SetCalls(list provider.JSON) {
	for _, call := range list.Items() {
		function := call.Get("function")
		if !function.Exists() {
			function = call
		}
		m.Calls = append(m.Calls, Call{
			Tool:      cmp.Or(function.Get("name").Str(), "tool"),
			ID:        cmp.Or(call.Get("id").Verbatim(), call.Get("call_id").Verbatim()),
			Arguments: cmp.Or(function.Get("arguments").Verbatim(), function.Get("args").Verbatim()),
		})
	}
}

// Sum stands for what the message says.
func (m *Message) Sum() string {
	sums := m.Role + m.CallID + provider.Hash(m.Text)
	for _, call := range m.Calls {
		sums += call.ID + call.Tool + provider.Hash(call.Arguments)
	}
	return provider.Hash(sums)
}

// Add adds the message's events. Base gives the time, folder, branch and flags, and
// may give the type of the text. Tags name what the agent injects around a prompt.
func (m *Message) Add(o *provider.Output, key string, base record.Event, tags ...string) {
	with := func(suffix string, e record.Event) (string, record.Event) {
		if m.Copied {
			e.Origin = emit.CopyOrigin(o, key+suffix, &e)
		}
		return key + suffix, e
	}
	said := provider.Said(base, record.Assistant, cmp.Or(base.Type, record.Message), m.Text)
	said.Omitted = m.Omitted
	switch m.Role {
	case "user", "human":
		said.Role = record.User
		key, said = with("", said)
		o.Prompt(key, said, tags...)
	case "assistant", "ai":
		thought := provider.Said(base, record.Assistant, record.Reasoning, m.Reasoning)
		thought.Omitted = provider.Omit(nil, provider.Signature, m.Signature)
		o.Event(with("/reasoning", thought))
		o.Event(with("", said))
		for n, call := range m.Calls {
			o.Event(with("/call/"+strconv.Itoa(n), provider.Call(base, call.Tool, call.ID, call.Arguments)))
		}
	case "tool", "function":
		result := provider.Result(said, m.CallID, m.Text, m.Status)
		result.Tool, result.ExitCode = m.Tool, m.Exit
		o.Event(with("", result))
	case "system", "developer": // standing instructions, the same in every session
	default:
		o.Unknown("role", m.Role, m.Text)
	}
}

// SetOutcome takes the status from a result that is an object in the usual style:
// {"success":false}, {"error":"…"} or {"exit_code":1}.
func (m *Message) SetOutcome(result provider.JSON) {
	for name, member := range result.Fields() {
		switch name {
		case "exit_code", "exitCode":
			if member.IsNumber() {
				m.Exit = member.Int()
				m.Status = max(m.Status, provider.StatusOf(m.Exit == 0))
			}
		case "success", "ok":
			m.Status = max(m.Status, provider.StatusOf(member.Raw() != "false"))
		case "error":
			if member.Str() != "" {
				m.Status = record.Failed
			}
		}
	}
}

// AddAll adds a session's whole list of messages that have no ids.
func AddAll(o *provider.Output, base record.Event, list provider.JSON, tags ...string) {
	seen := emit.ContentKeys{}
	for _, item := range list.Items() {
		switch m := Parse(item); {
		case m.Role == "":
			o.Unread("message", item.Get("type").Str(), item)
		case m.Role[0] != '_': // one such as "_checkpoint" is bookkeeping
			m.Add(o, seen.Key(m.Sum()), base, tags...)
		}
	}
}
