package agents

import (
	"cmp"
	"strconv"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// chatMessage is a message in the shape of OpenAI's chat API, which many agents
// store as it is, or in camel case.
type chatMessage struct {
	role, text, reasoning string
	omitted               []record.Omission
	signature             int // the size of the reasoning's
	calls                 []chatCall

	tool, callID string // of a result
	status       record.Status
	exit         int64

	copied bool // forks copy it, and its key is the same in every copy
}

type chatCall struct{ tool, id, arguments string }

func parseChat(value provider.JSON) (m chatMessage) {
	for name, member := range value.Fields() {
		switch name {
		case "role":
			m.role = member.Str()
		case "content":
			m.setContent(member)
		case "reasoning", "reasoning_content":
			m.reasoning = cmp.Or(m.reasoning, member.Str())
		case "tool_calls", "toolCalls":
			m.setCalls(member)
		case "tool_call_id", "toolCallId":
			m.callID = member.Verbatim()
		case "name", "tool_name":
			m.tool = cmp.Or(m.tool, member.Str())
		}
	}
	return m
}

// setContent takes a string, a part or a list of parts.
func (m *chatMessage) setContent(content provider.JSON) {
	for _, part := range content.Items() {
		switch kind := part.Get("type").Str(); kind {
		case "think", "thinking", "reasoning":
			m.reasoning = provider.Join(m.reasoning, cmp.Or(part.Get(kind).Str(), part.Get("text").Str()))
			m.signature += len(part.Get("signature").Str()) + len(part.Get("encrypted").Str())
		case "tool_use", "tool_call", "tool-call", "function_call", "redacted_thinking": // calls are listed again beside the content
		case "imageUrl", "image_blob_ref":
			m.omitted = provider.Omit(m.omitted, provider.Image, len(part.Raw()))
		case "audio_url", "video_url":
			m.omitted = provider.Omit(m.omitted, provider.Attachment, len(part.Raw()))
		default:
			text, omitted := provider.Flatten(part)
			m.text, m.omitted = provider.Join(m.text, text), append(m.omitted, omitted...)
		}
	}
}

func (m *chatMessage) setCalls(list provider.JSON) {
	for _, call := range list.Items() {
		function := call.Get("function")
		if !function.Exists() {
			function = call
		}
		m.calls = append(m.calls, chatCall{
			tool:      cmp.Or(function.Get("name").Str(), "tool"),
			id:        cmp.Or(call.Get("id").Verbatim(), call.Get("call_id").Verbatim()),
			arguments: cmp.Or(function.Get("arguments").Verbatim(), function.Get("args").Verbatim()),
		})
	}
}

// sum stands for what the message says.
func (m *chatMessage) sum() string {
	sums := m.role + m.callID + provider.Hash(m.text)
	for _, call := range m.calls {
		sums += call.id + call.tool + provider.Hash(call.arguments)
	}
	return provider.Hash(sums)
}

// add adds the message's events. Base gives the time, folder, branch and flags, and
// may give the type of the text. Tags name what the agent injects around a prompt.
func (m *chatMessage) add(o *provider.Output, key string, base record.Event, tags ...string) {
	with := func(suffix string, e record.Event) (string, record.Event) {
		if m.copied {
			e.Origin = copyOrigin(o, key+suffix, &e)
		}
		return key + suffix, e
	}
	said := provider.Said(base, record.Assistant, cmp.Or(base.Type, record.Message), m.text)
	said.Omitted = m.omitted
	switch m.role {
	case "user", "human":
		said.Role = record.User
		key, said = with("", said)
		o.Prompt(key, said, tags...)
	case "assistant", "ai":
		thought := provider.Said(base, record.Assistant, record.Reasoning, m.reasoning)
		thought.Omitted = provider.Omit(nil, provider.Signature, m.signature)
		o.Event(with("/reasoning", thought))
		o.Event(with("", said))
		for n, call := range m.calls {
			o.Event(with("/call/"+strconv.Itoa(n), provider.Call(base, call.tool, call.id, call.arguments)))
		}
	case "tool", "function":
		result := provider.Result(said, m.callID, m.text, m.status)
		result.Tool, result.ExitCode = m.tool, m.exit
		o.Event(with("", result))
	case "system", "developer": // standing instructions, the same in every session
	default:
		o.Unknown("role", m.role, m.text)
	}
}

// setOutcome takes the status from a result that is an object in the usual style:
// {"success":false}, {"error":"…"} or {"exit_code":1}.
func (m *chatMessage) setOutcome(result provider.JSON) {
	for name, member := range result.Fields() {
		switch name {
		case "exit_code", "exitCode":
			if member.IsNumber() {
				m.exit = member.Int()
				m.status = max(m.status, provider.StatusOf(m.exit == 0))
			}
		case "success", "ok":
			m.status = max(m.status, provider.StatusOf(member.Raw() != "false"))
		case "error":
			if member.Str() != "" {
				m.status = record.Failed
			}
		}
	}
}

// addChat adds a session's whole list of messages that have no ids.
func addChat(o *provider.Output, base record.Event, list provider.JSON, tags ...string) {
	seen := repeats{}
	for _, item := range list.Items() {
		switch m := parseChat(item); {
		case m.role == "":
			o.Unread("message", item.Get("type").Str(), item)
		case m.role[0] != '_': // one such as "_checkpoint" is bookkeeping
			m.add(o, seen.key(m.sum()), base, tags...)
		}
	}
}
