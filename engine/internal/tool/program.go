package tool

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/internal/tool/javascript"
)

// Codex's newer models make one call, "exec", whose argument is a JavaScript program
// that calls the real tools:
//
//	const r = await tools.exec_command({cmd: "git commit -m 'Fix it'"});
//	text(r.output);
//
// Such a call is read as the calls in it.

// InnerCall is a call that a program makes. Its arguments are JSON or free text, as any call's.
type InnerCall = javascript.Call

func isProgram(name, arguments string) bool {
	return name == "exec" && strings.Contains(arguments, "tools.") && !gjson.Valid(arguments)
}

// InnerCalls returns the calls that a program makes, or nil for a call that is no program.
func InnerCalls(name, arguments string) []InnerCall {
	if !isProgram(name, arguments) {
		return nil
	}
	return javascript.CallsOf("tools", arguments).Calls
}

// ReportedApart is the member of a program's structured result that lists the tools,
// "shell" and "apply_patch", whose calls the agent also logged one by one.
const ReportedApart = "reported_apart"

// Done is Parse for a caller that goes through all of a session's calls, and must meet
// each command and edit once. Details is the structured part of the call's result.
func Done(name, arguments, details string) Call {
	call := Parse(name, arguments)
	if !isProgram(name, arguments) {
		return call
	}
	apart := texts(gjson.Get(details, ReportedApart))
	if slices.Contains(apart, "shell") {
		call.Commands = nil
	}
	if slices.Contains(apart, "apply_patch") {
		call.Edits = nil
	}
	return call
}

func parseProgram(calls []InnerCall) (all Call) {
	for _, inner := range calls {
		call := Parse(inner.Name, inner.Arguments)
		all.Commands, all.Edits = append(all.Commands, call.Commands...), append(all.Edits, call.Edits...)
	}
	return all
}

func programPaths(calls []InnerCall) (paths []string) {
	seen := map[string]bool{}
	for _, inner := range calls {
		for _, path := range Paths(inner.Name, inner.Arguments) {
			if !seen[path] {
				seen[path] = true
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func programSummary(calls []InnerCall) string {
	summaries := make([]string, len(calls))
	for i, inner := range calls {
		summaries[i] = strings.TrimSpace(Summary(inner.Name, inner.Arguments))
	}
	return strings.ReplaceAll(strings.Join(summaries, "; "), "; $ ", "; ")
}

// appendProgram appends the text of a program's calls. The program itself follows
// if it does more than make them and print their results.
func appendProgram(dst []byte, source string) []byte {
	start, program := len(dst), javascript.CallsOf("tools", source)
	for _, inner := range program.Calls {
		if call := Parse(inner.Name, inner.Arguments); len(call.Commands)+len(call.Edits) == 0 {
			dst = append(append(dst, inner.Name...), ' ')
		}
		dst = append(AppendText(dst, inner.Name, inner.Arguments), '\n')
	}
	if program.DoesMore {
		return append(dst, source...)
	}
	return dst[:max(start, len(dst)-1)]
}

func programRecalls(calls []InnerCall) Recall {
	some, all := false, true
	for _, inner := range calls {
		recall := Recalls(inner.Name, inner.Arguments)
		some, all = some || recall != NoRecall, all && recall == WholeRecall
	}
	switch {
	case !some:
		return NoRecall
	case all:
		return WholeRecall
	}
	return SomeRecall
}

func programWithoutRecalls(calls []InnerCall) string {
	var rest []byte
	for _, inner := range calls {
		switch Recalls(inner.Name, inner.Arguments) {
		case NoRecall:
			rest = append(AppendText(rest, inner.Name, inner.Arguments), '\n')
		case SomeRecall:
			rest = append(rest, WithoutRecalls(inner.Name, inner.Arguments)...)
		}
	}
	return string(rest)
}
