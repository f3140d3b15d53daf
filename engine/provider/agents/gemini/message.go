package gemini

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/provider"
	"ctx/engine/record"
)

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
		case strings.HasPrefix(content.text, "<session_context>"): // the same in every session
		case strings.HasPrefix(strings.TrimSpace(content.text), "<state_snapshot>"):
			o.Event(key, provider.Said(base, record.Assistant, record.Summary, content.text))
		default:
			content.prompt(o, key, base)
		}
	case "gemini", "tabnine":
		o.Session(record.Session{Model: message.Get("model").Str()})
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
		e = genaiResult(base, content.responses[max(0, own)])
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

// readSnapshot reads a line that lists the model's whole memory. Most of it is known,
// and better known: here times are reset, outputs masked, and after a compression
// ids are new. So only messages with a new id and a new text are taken.
func (g *chatLog) readSnapshot(o *provider.Output, line string) {
	if g.seen == nil {
		g.seen = seenMessages{}
		for earlier := range o.Peek() {
			if earlier.Raw() == line {
				break
			}
			g.seen.add(earlier)
			for _, message := range cmp.Or(earlier.Get("$set.messages"), earlier.Get("messages")).Items() {
				g.seen.add(message)
			}
		}
	}
	for _, message := range provider.ParseJSON(line).Get("$set.messages").Items() {
		if g.seen.add(message) {
			g.message(o, message)
		}
	}
}

// seenMessages holds hashes of the ids and texts of messages.
type seenMessages map[uint64]bool

// add notes a message, and reports whether it is new.
func (seen seenMessages) add(message provider.JSON) bool {
	if seen == nil {
		return false
	}
	var text strings.Builder
	for _, part := range message.Get("content").Items() {
		if !part.Get("thought").Bool() {
			text.WriteString(cmp.Or(part.Get("text"), part).Str())
		}
	}
	id, said := xxhash.Sum64String(message.Get("id").Str()), xxhash.Sum64String(strings.TrimSpace(text.String()))
	isNew := !seen[id] && (!seen[said] || message.Get("toolCalls.0").Exists())
	seen[id], seen[said] = true, true
	return isNew
}
