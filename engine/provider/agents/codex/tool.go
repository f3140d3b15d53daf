package codex

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// recentCall is a recent tool call. Its result may come twice, in either order:
// as the output that the model saw, and as the event of its end.
type recentCall struct {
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
	// Reported names the tools among those shown that run commands or make edits.
	Reported []string `json:"reported,omitempty"`
	// Cell names a program that outlived its call, or the one that a "wait" asks after.
	Cell     string `json:"cell,omitempty"`
	SetsGoal bool   `json:"setsGoal,omitempty"`
	// Process numbers a command that outlived its call, or the one that a poll asks after.
	Process int64 `json:"process,omitempty"`
}

// maxCalls is how many calls are remembered. Ended ones are forgotten first.
const maxCalls = 32

func (c *rollout) findCall(id string) *recentCall {
	for i := len(c.Calls) - 1; i >= 0 && id != ""; i-- {
		if c.Calls[i].ID == id {
			return &c.Calls[i]
		}
	}
	return nil
}

// open adds a call. Its key is not its id, which some models use again.
func (c *rollout) open(o *provider.Output, kind string, e record.Event) *recentCall {
	call := recentCall{Key: o.Key(e.Time, kind), Tool: e.Tool, ByUser: e.Flags.Has(record.ByUser)}
	e.Origin = c.origin(o, e.CallID, e.Arguments)
	e.CallID = cmp.Or(e.CallID, call.Key)
	call.ID, call.Origin = e.CallID, e.Origin
	o.Event(call.Key, e)

	ended := func(old recentCall) bool { return old.Ended }
	if i := slices.IndexFunc(c.Calls, ended); i >= 0 && len(c.Calls) >= maxCalls {
		c.Calls = slices.Delete(c.Calls, i, i+1)
	}
	c.Calls = append(c.Calls[max(0, len(c.Calls)-4*maxCalls):], call)
	return &c.Calls[len(c.Calls)-1]
}

// answer adds a call's result. A second one replaces the first if it says more.
func (call *recentCall) answer(o *provider.Output, e record.Event) {
	// The two forms differ by a few bytes of wrapping even when neither is cut.
	fuller := len(e.Text) > call.Size+64
	if call.Answered && !fuller && (call.Ended || e.Status == 0) {
		return
	}
	part := "/result"
	if call.Answered && len(e.Text)+64 < call.Size {
		part, e.Text = "/end", "" // it has the status, but must not displace the text
	}
	call.Answered, call.Ended, call.Size = true, e.Status != 0, max(call.Size, len(e.Text))
	call.send(o, part, e)
}

func (call *recentCall) send(o *provider.Output, part string, e record.Event) {
	e.Tool, e.CallID, e.Result = call.Tool, call.ID, call.details()
	if call.ByUser {
		e.Flags |= record.ByUser
	}
	if !call.Origin.IsZero() {
		e.Origin = o.Origin(call.Origin.String() + part)
	}
	o.Event(call.Key+part, e)
}

func (c *rollout) call(o *provider.Output, kind string, item provider.JSON, base record.Event) {
	arguments := cmp.Or(item.Get("arguments"), item.Get("input"), item.Get("action"), item.Get("revised_prompt"))
	tool, namespace := cmp.Or(item.Get("name").Str(), strings.TrimSuffix(kind, "_call")), item.Get("namespace").Str()
	e := provider.Call(base, tool, item.Get("call_id").Str(), arguments.Verbatim())
	e.Omitted = provider.Omit(nil, provider.Image, len(item.Get("result").Raw()))
	if strings.HasPrefix(namespace, "mcp__") {
		e.Tool = strings.TrimSuffix(namespace, "__") + "__" + e.Tool
	}
	call := c.open(o, "call", e)
	switch e.Tool {
	case "web_search":
		call.Ended = true
	case "exec":
		call.describeProgram(e.Arguments)
	case "wait":
		call.Cell = provider.ParseJSON(e.Arguments).Get("cell_id").Verbatim()
	case "create_goal":
		call.SetsGoal = true
	case "write_stdin":
		call.Process = provider.ParseJSON(e.Arguments).Get("session_id").Int()
	}
}

func (c *rollout) output(o *provider.Output, item provider.JSON, base record.Event) {
	id := item.Get("call_id").Str()
	call := c.findCall(id)
	if call == nil {
		call = &recentCall{ID: id, Key: o.Key(base.Time, "output")}
	}
	e := provider.Result(base, id, "", 0)
	e.Text, e.Omitted = provider.Flatten(item.Get("output"))
	if rest, running := strings.CutPrefix(e.Text, "Script running with cell ID "); running && call.Tool == "exec" {
		call.Cell, _, _ = strings.Cut(rest, "\n")
	}
	fromProgram := strings.HasPrefix(e.Text, "Script ")
	process := unwrapOutput(&e)
	if fromProgram {
		process = unwrapProgramOutput(&e, item.Get("output"))
	}
	command := c.polled(call)
	running := command == nil && (process != 0 || call.Tool == "exec" && call.Cell != "")
	if running {
		call.Process = process
	} else if command != nil && process == 0 && e.Status != 0 {
		// The poll that sees a command end has that command's status and last output.
		command.Ended = true
		command.send(o, "/end", e)
		e.Text = ""
	}
	if call.Shown > 0 && call.Shown >= call.Inner && (e.Status == record.OK || e.ExitCode != 0) {
		e.Text = "" // the program printed what its tools' own results hold
	}
	call.answer(o, e)
	// Only a command that is still running has more to come.
	call.Ended = !running || call.Ended && call.Tool != "exec"
}

// polled returns the running command that a call asks after, or nil.
func (c *rollout) polled(poll *recentCall) *recentCall {
	for i := len(c.Calls) - 1; i >= 0; i-- {
		call := &c.Calls[i]
		same := poll.Process != 0 && call.Process == poll.Process || poll.Cell != "" && call.Cell == poll.Cell
		if same && call != poll && call.Answered && !call.Ended {
			return call
		}
	}
	return nil
}

// unwrapOutput takes the status from the wrapping of a tool's output, and
// leaves the plain text. It returns the number of a process that is still running.
func unwrapOutput(e *record.Event) (process int64) {
	switch text := e.Text; {
	case strings.HasPrefix(text, `{"output":`):
		wrapped := provider.ParseJSON(text)
		if code := wrapped.Get("metadata.exit_code"); code.Exists() {
			e.Text = wrapped.Get("output").Str()
			provider.SetExit(e, code.Int())
		}
	case excerpt.HasAnyPrefix(text, "Chunk ID: ", "Command: ", "Exit code: ", "Wall time", "Script "):
		header, body, found := strings.Cut(text, "\nOutput:")
		if !found {
			return 0
		}
		e.Text = strings.TrimPrefix(body, "\n")
		for line := range strings.SplitSeq(header, "\n") {
			digits := strings.TrimPrefix(strings.TrimPrefix(line, "Process exited with code "), "Exit code: ")
			if code, err := strconv.ParseInt(digits, 10, 64); err == nil && digits != line {
				provider.SetExit(e, code)
			} else if number, ok := strings.CutPrefix(line, "Process running with session ID "); ok {
				process, _ = strconv.ParseInt(number, 10, 64)
			} else if line == "Script completed" || line == "Script failed" {
				e.Status, e.Text = provider.StatusOf(line == "Script completed"), strings.TrimPrefix(e.Text, "\n")
			}
		}
	case strings.HasPrefix(text, "aborted"):
		e.Status = record.Failed
		e.Flags |= record.Interrupted
	case excerpt.HasAnyPrefix(text, "apply_patch verification failed", "patch rejected", "exec command rejected", "failed in sandbox",
		"failed to parse", "execution error", "error: ", "exec_command failed", "write_stdin failed", "unsupported call"):
		e.Status = record.Failed
	}
	return process
}
