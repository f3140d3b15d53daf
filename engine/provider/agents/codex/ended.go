package codex

import (
	"cmp"
	"slices"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// ended returns the call that an event is the end of. If the model did not make
// it directly, but a program or the person did, the call is added here.
func (c *rollout) ended(o *provider.Output, id string, describe func() record.Event) *recentCall {
	if call := c.findCall(id); call != nil {
		return call
	}
	e := describe()
	for i := len(c.Calls) - 1; i >= 0 && !e.Flags.Has(record.ByUser); i-- {
		if program := &c.Calls[i]; program.Inner > 0 && (!program.Answered || !program.Ended) {
			program.noteReported(e.Tool)
			break
		}
	}
	return c.open(o, "ran", e)
}

// statusOf reads the status of an event, in its old form or its new.
func statusOf(event provider.JSON) record.Status {
	if success := event.Get("success"); success.Exists() {
		return provider.StatusOf(success.Bool())
	}
	switch event.Get("status").Str() {
	case "completed":
		return record.OK
	case "failed", "declined":
		return record.Failed
	}
	return 0
}

func (c *rollout) commandEnded(o *provider.Output, event provider.JSON, id string, base record.Event) {
	base.Cwd = cmp.Or(provider.LocalPath(event.Get("cwd").Str()), base.Cwd)
	e := provider.Result(base, id, event.Get("aggregated_output").Str(), 0)
	if e.Text == "" {
		e.Text = provider.Join(event.Get("stdout").Str(), event.Get("stderr").Str())
	}
	// The event is written at the end, but a call is dated by its start.
	took := event.Get("duration")
	base.Time -= min(base.Time, took.Get("secs").Int()*1000+took.Get("nanos").Int()/1e6)
	if event.Get("source").Str() == "user_shell" {
		base.Flags |= record.ByUser
	}
	if code := event.Get("exit_code"); code.IsNumber() {
		provider.SetExit(&e, code.Int())
	} else {
		e.Status = statusOf(event)
	}
	c.ended(o, id, func() record.Event {
		return provider.Call(base, "shell", id, `{"command":`+cmp.Or(event.Get("command").Raw(), `""`)+"}")
	}).answer(o, e)
}

// userCommand reads the person's own command as the model was told of it, unless
// its event came just before.
func (c *rollout) userCommand(o *provider.Output, text string, base record.Event) {
	if i := slices.IndexFunc(c.Calls, func(call recentCall) bool { return call.ByUser }); i >= 0 {
		c.Calls = slices.Delete(c.Calls, i, i+1)
		return
	}
	command, _ := provider.Between(text, "command")
	result, _ := provider.Between(text, "result")
	base.Flags |= record.ByUser
	e := provider.Result(base, "", strings.TrimSpace(result), 0)
	unwrapOutput(&e)
	call := c.open(o, "typed", provider.Call(base, "shell", "", emit.CommandArguments(strings.TrimSpace(command))))
	call.answer(o, e)
	c.Calls = c.Calls[:len(c.Calls)-1]
}

func (c *rollout) patchEnded(o *provider.Output, event provider.JSON, id string, base record.Event) {
	text := provider.Join(event.Get("stdout").Str(), event.Get("stderr").Str())
	c.ended(o, id, func() record.Event {
		return provider.Call(base, "apply_patch", id, `{"changes":`+cmp.Or(event.Get("changes").Raw(), "{}")+"}")
	}).answer(o, provider.Result(base, id, text, statusOf(event)))
}

func (c *rollout) mcpEnded(o *provider.Output, invocation, event provider.JSON, id string, base record.Event) {
	result := event.Get("result")
	if ok := result.Get("Ok"); ok.Exists() {
		result = ok
	}
	failure := cmp.Or(result.Get("Err").Str(), event.Get("error.message").Str())
	succeeded := failure == "" && !result.Get("isError").Bool() && statusOf(event) != record.Failed
	e := provider.Result(base, id, "", provider.StatusOf(succeeded))
	e.Text, e.Omitted = provider.Flatten(result.Get("content"))
	// Some servers put only an acknowledgement in the text.
	if structured := result.Get("structuredContent").Verbatim(); len(structured) > 2*len(e.Text) {
		e.Text = provider.Join(e.Text, structured)
	}
	e.Text = provider.Join(e.Text, failure)
	c.ended(o, id, func() record.Event {
		tool := "mcp__" + invocation.Get("server").Str() + "__" + invocation.Get("tool").Str()
		return provider.Call(base, tool, id, invocation.Get("arguments").Verbatim())
	}).answer(o, e)
}

// searchEnded reads a web search that a program made. One that the model made
// itself has no results here, and a response item of its own.
func (c *rollout) searchEnded(o *provider.Output, event provider.JSON, id string, base record.Event) {
	if results := event.Get("results"); results.IsArray() {
		call := provider.Call(base, "web_search", id, event.Get("action").Raw())
		c.open(o, "ran", call).answer(o, provider.Result(base, id, results.Raw(), record.OK))
	}
}
