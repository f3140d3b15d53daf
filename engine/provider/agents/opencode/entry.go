package opencode

import (
	"cmp"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// entry reads a row of session_message, where newer versions keep a message
// together with its parts.
func (r *reader) entry(o *provider.Output, id, kind string, data provider.JSON, created int64) {
	if kind == "idle" { // the end of a turn
		r.unfinished = false
		if data.Get("outcome").Str() == "interrupted" {
			o.Event(id, emit.Interrupted(record.Event{Time: data.Get("time.created").Time(), Cwd: r.session.Cwd}))
		}
		return
	}
	r.message(o, id, data, created)
	r.unfinished = r.unfinished && (kind == "assistant" || kind == "shell") || data.Get("status").Str() == "running"
	e := provider.Said(r.base, record.User, record.Message, data.Get("text").Str())
	switch kind {
	case "user":
		e.Text = unquotePrompt(e.Text)
		if r.session.Relation == record.Subagent {
			e.Text = strings.TrimPrefix(e.Text, "You are a subagent spawned by another session.\n")
		}
		for _, file := range data.Get("files").Items() {
			e.Omitted = omitFile(e.Omitted, file)
		}
		r.add(o, id, e)
	case "synthetic", "system", "skill":
		e.Flags |= record.Injected
		r.add(o, id, e)
	case "assistant":
		for i, part := range data.Get("content").Items() {
			r.part(o, provider.Part(id, i), part)
		}
	case "shell":
		e.Flags |= record.ByUser
		r.add(o, id, provider.Call(e, "bash", id, emit.CommandArguments(data.Get("command").Str())))
		e = provider.Result(e, id, cmp.Or(data.Get("output").Str(), data.Get("output.output").Str()), 0)
		emit.TakeExit(&e, data.Get("exit"))
		if !r.unfinished {
			r.add(o, id+"/result", e)
		}
	case "compaction":
		r.add(o, id, provider.Said(e, record.Assistant, record.Summary, data.Get("summary").Str()))
	case "agent-switched", "model-switched", "location-switched":
	default:
		o.Unknown("message", kind, data.Raw())
	}
}
