package gemini

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// The starts of two messages that the program writes in the user's role.
const (
	sessionContext = "<session_context>"
	stateSnapshot  = "<state_snapshot>"
)

// tokensOf reads a reply's counts. Those of the prompt include the cached ones, and
// leave out what Google's own tools added to it.
func tokensOf(counts provider.JSON) record.Tokens {
	names := emit.TokenNames{Input: "input", Output: "output", Reasoning: "thoughts", CacheRead: "cached", InputHasCache: true}
	return names.Read(counts).Plus(record.Tokens{Input: emit.Count(counts.Get("tool").Int())})
}

func (g *chatLog) message(o *provider.Output, message provider.JSON) {
	base := record.Event{Time: cmp.Or(message.Get("timestamp").Time(), g.Time), Cwd: g.Cwd}
	key, kind := message.Get("id").Str(), message.Get("type").Str()
	g.Time = max(g.Time, base.Time)
	if key == "" {
		key = o.Key(base.Time, kind)
	}
	content := parseGenai(o, message.Get("content"))
	switch kind {
	case "user":
		// Its function responses repeat the results of the calls before it.
		switch {
		case strings.HasPrefix(content.text, sessionContext): // the same in every session
		case strings.HasPrefix(strings.TrimSpace(content.text), stateSnapshot):
			o.Event(key, provider.Said(base, record.Assistant, record.Summary, content.text))
		default:
			content.prompt(o, key, base)
		}
	case "gemini", "tabnine":
		o.Session(record.Session{Model: message.Get("model").Str()})
		o.Reply(key, message.Get("model").Str(), tokensOf(message.Get("tokens")))
		if message.Get("thoughts.0").Exists() {
			content.thought = ""
		}
		for _, thought := range message.Get("thoughts").Items() {
			content.thought = provider.Join(content.thought, provider.Join(thought.Get("subject").Str(), thought.Get("description").Str()))
		}
		content.addReply(o, key, base)
		for n, call := range message.Get("toolCalls").Items() {
			addCall(o, provider.Part(key+"/call", n), base, call)
		}
	case "info", "warning", "error":
		if content.text == "Request cancelled." {
			base.Flags |= record.Interrupted
		}
		o.Event(key, provider.Said(base, record.System, record.Notice, content.text))
	default:
		o.Unknown("message", kind, message.Raw())
	}
}

// addCall reads a call, which is stored together with its result.
func addCall(o *provider.Output, key string, base record.Event, call provider.JSON) {
	name, id := call.Get("name").Str(), cmp.Or(call.Get("id").Str(), key)
	result, status := call.Get("result"), call.Get("status").Str()
	if arguments := call.Get("args"); arguments.Exists() || result.IsNull() {
		o.Event(key, provider.Call(base, name, id, arguments.Verbatim()))
	}
	if result.IsNull() && status != "error" && status != "cancelled" {
		return
	}
	base.Time = cmp.Or(call.Get("timestamp").Time(), base.Time)
	content := parseGenai(o, result)
	e := provider.Result(base, id, "", record.OK)
	if len(content.responses) > 0 {
		// After a resume it may hold the responses to the whole turn.
		own := slices.IndexFunc(content.responses, func(r provider.JSON) bool { return r.Get("id").Str() == id })
		project, _ := projectOf(o.Path)
		e = genaiResult(base, content.responses[max(0, own)], filepath.Join(project, "tool-outputs"))
		useDisplayed(&e, call.Get("resultDisplay").Str())
	}
	e.Tool, e.CallID, e.Omitted = name, id, append(e.Omitted, content.omitted...)
	e.Text = cmp.Or(provider.Join(e.Text, content.text), call.Get("resultDisplay").Str())
	if status == "error" || status == "cancelled" {
		e.Status = record.Failed
	}
	if status == "cancelled" {
		e.Flags |= record.Interrupted
	}
	o.Event(key+"/result", e)
}
