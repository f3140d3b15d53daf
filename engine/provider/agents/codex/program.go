package codex

import (
	"encoding/json"
	"slices"
	"strings"

	"ctx/engine/internal/tool"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// Newer models call their tools from a JavaScript program, the argument of a tool
// named "exec". Package tool finds the commands and patches in it. This file reads
// what the program printed, which is as a rule what those tools returned:
//
//	{"chunk_id":"f7e8ce","wall_time_seconds":0.7,"exit_code":0,"output":"…"}

// commandReport is what a program printed of the commands that it ran.
type commandReport struct {
	text    string
	exit    provider.JSON // of the first command that failed, if one did
	process int64         // of a command that is still running
}

// unwrapProgramOutput gives a result the plain output and the exit code of its program's
// commands. It returns the number of a process that is still running.
func unwrapProgramOutput(e *record.Event, printed provider.JSON) (process int64) {
	var report commandReport
	for i, part := range printed.Items() {
		text, _ := provider.Flatten(part)
		if i == 0 {
			header := record.Event{Text: text}
			unwrapOutput(&header)
			text = header.Text
		}
		if strings.Contains(text, `"output"`) {
			if results, ok := commandResults(provider.ParseJSON(text), 2); ok {
				report.add(results)
				continue
			}
		}
		report.text = provider.Join(report.text, text)
	}
	e.Text = report.text
	if e.Status == record.OK && report.exit.IsNumber() {
		provider.SetExit(e, report.exit.Int())
	}
	return report.process
}

// commandResults returns the results in a value that holds nothing else, down to some depth.
func commandResults(value provider.JSON, depth int) (results []provider.JSON, ok bool) {
	if value.Get("output").IsString() {
		rest := value.Without("output", "chunk_id", "wall_time_seconds", "exit_code", "session_id", "original_token_count")
		return []provider.JSON{value}, rest == ""
	}
	var members []provider.JSON
	for _, member := range value.Fields() {
		members = append(members, member)
	}
	if value.IsArray() {
		for _, item := range value.Items() {
			members = append(members, item)
		}
	}
	if depth == 0 || len(members) == 0 {
		return nil, false
	}
	for _, member := range members {
		inner, ok := commandResults(member, depth-1)
		if !ok {
			return nil, false
		}
		results = append(results, inner...)
	}
	return results, true
}

func (r *commandReport) add(results []provider.JSON) {
	for _, result := range results {
		r.text = provider.Join(r.text, result.Get("output").Str())
		if code := result.Get("exit_code"); !code.IsNumber() {
			r.process = result.Get("session_id").Int()
		} else if r.exit.Int() == 0 { // one failure makes the call fail
			r.exit = code
		}
	}
}

// describeProgram notes what a program's result will have to be matched with.
func (call *recentCall) describeProgram(source string) {
	call.Inner = strings.Count(source, "tools.")
	call.SetsGoal = strings.Contains(source, "tools.create_goal")
	if !strings.Contains(source, "write_stdin") {
		return
	}
	if inner := tool.InnerCalls(call.Tool, source); len(inner) == 1 {
		call.Process = provider.ParseJSON(inner[0].Arguments).Get("session_id").Int()
	}
}

// noteReported counts an inner call that had an event of its own, and so is stored as a call too.
func (call *recentCall) noteReported(name string) {
	call.Shown++
	if (name == "shell" || name == "apply_patch") && !slices.Contains(call.Reported, name) {
		call.Reported = append(call.Reported, name)
	}
}

// details returns the structured part of a program's result, as tool.Done reads it.
func (call *recentCall) details() string {
	if len(call.Reported) == 0 {
		return ""
	}
	names, _ := json.Marshal(call.Reported) // strings cannot fail
	return `{"` + tool.ReportedApart + `":` + string(names) + "}"
}
