package agents

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// codexCall is a recent tool call. Its result may come twice, in either order:
// as the output that the model saw, and as the event of its end.
type codexCall struct {
	ID     string    `json:"id"`
	Key    string    `json:"key"`
	Origin record.ID `json:"origin,omitzero"`
	Tool   string    `json:"tool,omitempty"`
	ByUser bool      `json:"byUser,omitempty"`
	// Size is the length of the result given so far, and Ended says that it had a status.
	Size     int  `json:"size,omitempty"`
	Answered bool `json:"answered,omitempty"`
	Ended    bool `json:"ended,omitempty"`
	// A program (the tool "exec") calls Inner tools, and Shown of them had events.
	Inner int `json:"inner,omitempty"`
	Shown int `json:"shown,omitempty"`
}

// maxCodexCalls is how many calls are remembered. Ended ones are forgotten first.
const maxCodexCalls = 32

func (c *codexLog) findCall(id string) *codexCall {
	for i := len(c.Calls) - 1; i >= 0 && id != ""; i-- {
		if c.Calls[i].ID == id {
			return &c.Calls[i]
		}
	}
	return nil
}

// open adds a call. Its key is not its id, which some models use again.
func (c *codexLog) open(o *provider.Output, kind string, e record.Event) *codexCall {
	call := codexCall{Key: o.Key(e.Time, kind), Tool: e.Tool, ByUser: e.Flags.Has(record.ByUser)}
	e.Origin = c.origin(o, e.CallID, e.Arguments)
	e.CallID = cmp.Or(e.CallID, call.Key)
	call.ID, call.Origin = e.CallID, e.Origin
	o.Event(call.Key, e)

	ended := func(old codexCall) bool { return old.Ended }
	if i := slices.IndexFunc(c.Calls, ended); i >= 0 && len(c.Calls) >= maxCodexCalls {
		c.Calls = slices.Delete(c.Calls, i, i+1)
	}
	c.Calls = append(c.Calls[max(0, len(c.Calls)-4*maxCodexCalls):], call)
	return &c.Calls[len(c.Calls)-1]
}

// answer adds a call's result. A second one replaces the first if it says more.
func (call *codexCall) answer(o *provider.Output, e record.Event) {
	// The two forms differ by a few bytes of wrapping even when neither is cut.
	fuller := len(e.Text) > call.Size+64
	if call.Answered && !fuller && (call.Ended || e.Status == 0) {
		return
	}
	key := call.Key + "/result"
	if call.Answered && len(e.Text)+64 < call.Size {
		key = call.Key + "/end" // it has the status, but must not displace the text
		e.Text = ""
	}
	call.Answered, call.Ended, call.Size = true, e.Status != 0, max(call.Size, len(e.Text))
	if e.Tool, e.CallID = call.Tool, call.ID; call.ByUser {
		e.Flags |= record.ByUser
	}
	if !call.Origin.IsZero() {
		e.Origin = o.Origin(call.Origin.String() + key[len(call.Key):])
	}
	o.Event(key, e)
}

func (c *codexLog) call(o *provider.Output, kind string, item provider.JSON, base record.Event) {
	arguments := cmp.Or(item.Get("arguments"), item.Get("input"), item.Get("action"), item.Get("revised_prompt"))
	tool, namespace := cmp.Or(item.Get("name").Str(), strings.TrimSuffix(kind, "_call")), item.Get("namespace").Str()
	e := provider.Call(base, tool, item.Get("call_id").Str(), arguments.Verbatim())
	e.Omitted = provider.Omit(nil, provider.Image, len(item.Get("result").Raw()))
	if strings.HasPrefix(namespace, "mcp__") {
		e.Tool = strings.TrimSuffix(namespace, "__") + "__" + e.Tool
	}
	call := c.open(o, "call", e)
	if call.Ended = kind == "web_search_call"; e.Tool == "exec" {
		call.Inner = strings.Count(e.Arguments, "tools.")
	}
}

func (c *codexLog) output(o *provider.Output, item provider.JSON, base record.Event) {
	id := item.Get("call_id").Str()
	call := c.findCall(id)
	if call == nil {
		call = &codexCall{ID: id, Key: o.Key(base.Time, "output")}
	}
	e := provider.Result(base, id, "", 0)
	e.Text, e.Omitted = provider.Flatten(item.Get("output"))
	unwrapCodexOutput(&e)
	if call.Shown > 0 && call.Shown >= call.Inner && e.Status == record.OK {
		e.Text = "" // the program printed what its tools' own results hold
	}
	call.answer(o, e)
	// Only a command that is still running has more to come.
	call.Ended = call.Ended || call.Tool != "exec_command"
}

// unwrapCodexOutput takes the status from the wrapping of a tool's output, and
// leaves the plain text.
func unwrapCodexOutput(e *record.Event) {
	switch text := e.Text; {
	case strings.HasPrefix(text, `{"output":`):
		wrapped := provider.ParseJSON(text)
		if code := wrapped.Get("metadata.exit_code"); code.Exists() {
			e.Text = wrapped.Get("output").Str()
			provider.SetExit(e, code.Int())
		}
	case provider.HasAnyPrefix(text, "Chunk ID: ", "Command: ", "Exit code: ", "Wall time", "Script "):
		header, body, found := strings.Cut(text, "\nOutput:")
		if !found {
			return
		}
		e.Text = strings.TrimPrefix(body, "\n")
		for line := range strings.SplitSeq(header, "\n") {
			digits := strings.TrimPrefix(strings.TrimPrefix(line, "Process exited with code "), "Exit code: ")
			if code, err := strconv.ParseInt(digits, 10, 64); err == nil && digits != line {
				provider.SetExit(e, code)
			} else if line == "Script completed" || line == "Script failed" {
				e.Status, e.Text = provider.StatusOf(line == "Script completed"), strings.TrimPrefix(e.Text, "\n")
			}
		}
	case strings.HasPrefix(text, "aborted"):
		e.Status = record.Failed
		e.Flags |= record.Interrupted
	case provider.HasAnyPrefix(text, "apply_patch verification failed", "patch rejected", "exec command rejected", "failed in sandbox",
		"failed to parse", "execution error", "error: ", "exec_command failed", "write_stdin failed", "unsupported call"):
		e.Status = record.Failed
	}
}

// ended returns the call that an event is the end of. If the model did not make
// it directly, but a program or the person did, the call is added here.
func (c *codexLog) ended(o *provider.Output, id string, describe func() record.Event) *codexCall {
	if call := c.findCall(id); call != nil {
		return call
	}
	e := describe()
	for i := len(c.Calls) - 1; i >= 0 && !e.Flags.Has(record.ByUser); i-- {
		if program := &c.Calls[i]; program.Inner > 0 && !program.Answered {
			program.Shown++
			break
		}
	}
	return c.open(o, "ran", e)
}

// codexStatus reads the status of an event, in its old form or its new.
func codexStatus(event provider.JSON) record.Status {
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

func (c *codexLog) commandEnded(o *provider.Output, event provider.JSON, id string, base record.Event) {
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
		e.Status = codexStatus(event)
	}
	c.ended(o, id, func() record.Event {
		return provider.Call(base, "shell", id, `{"command":`+cmp.Or(event.Get("command").Raw(), `""`)+"}")
	}).answer(o, e)
}

// userCommand reads the person's own command as the model was told of it, unless
// its event came just before.
func (c *codexLog) userCommand(o *provider.Output, text string, base record.Event) {
	if i := slices.IndexFunc(c.Calls, func(call codexCall) bool { return call.ByUser }); i >= 0 {
		c.Calls = slices.Delete(c.Calls, i, i+1)
		return
	}
	command, _ := provider.Between(text, "command")
	result, _ := provider.Between(text, "result")
	base.Flags |= record.ByUser
	e := provider.Result(base, "", strings.TrimSpace(result), 0)
	unwrapCodexOutput(&e)
	call := c.open(o, "typed", provider.Call(base, "shell", "", provider.Command(strings.TrimSpace(command))))
	call.answer(o, e)
	c.Calls = c.Calls[:len(c.Calls)-1]
}

func (c *codexLog) patchEnded(o *provider.Output, event provider.JSON, id string, base record.Event) {
	text := provider.Join(event.Get("stdout").Str(), event.Get("stderr").Str())
	c.ended(o, id, func() record.Event {
		return provider.Call(base, "apply_patch", id, `{"changes":`+cmp.Or(event.Get("changes").Raw(), "{}")+"}")
	}).answer(o, provider.Result(base, id, text, codexStatus(event)))
}

func (c *codexLog) mcpEnded(o *provider.Output, invocation, event provider.JSON, id string, base record.Event) {
	result := event.Get("result")
	if ok := result.Get("Ok"); ok.Exists() {
		result = ok
	}
	failure := cmp.Or(result.Get("Err").Str(), event.Get("error.message").Str())
	succeeded := failure == "" && !result.Get("isError").Bool() && codexStatus(event) != record.Failed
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
func (c *codexLog) searchEnded(o *provider.Output, event provider.JSON, id string, base record.Event) {
	if results := event.Get("results"); results.IsArray() {
		call := provider.Call(base, "web_search", id, event.Get("action").Raw())
		c.open(o, "ran", call).answer(o, provider.Result(base, id, results.Raw(), record.OK))
	}
}
