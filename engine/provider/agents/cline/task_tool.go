package cline

import (
	"cmp"
	"strconv"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// For most models a task has no tool blocks. A call is markup at the end of the
// assistant's text, and its result is the user's next text:
//
//	<write_to_file>                      [write_to_file for 'a.txt'] Result:
//	<path>a.txt</path>                   The content was successfully saved…
//	<content>
//	…
//	</content>
//	</write_to_file>

func isTaskTool(name string) bool {
	switch name {
	case "execute_command", "read_file", "write_to_file", "replace_in_file", "apply_diff", "apply_patch", "insert_content",
		"search_and_replace", "edit_file", "delete_file", "search_files", "list_files", "list_code_definition_names",
		"codebase_search", "browser_action", "use_mcp_tool", "access_mcp_resource", "web_fetch", "web_search", "new_task",
		"new_rule", "switch_mode", "update_todo_list", "fetch_instructions", "use_skill", "summarize_task", "condense":
		return true
	}
	return speaksToUser(name)
}

// speaksToUser reports a tool whose call is really an answer, and whose result is the person's reply.
func speaksToUser(name string) bool {
	return name == "attempt_completion" || name == "ask_followup_question" || name == "plan_mode_respond" || name == "act_mode_respond"
}

// answer splits an assistant's text into reasoning, prose and calls.
func (r *taskReader) answer(key string, e record.Event) {
	text, n := e.Text, 0
	next := func() string { n++; return provider.Part(key, n-1) }
	for from := 0; ; {
		start := strings.IndexByte(text[from:], '<')
		if start < 0 {
			break
		}
		start += from
		from = start + 1
		name, _, _ := strings.Cut(text[from:min(len(text), from+32)], ">")
		if name != "thinking" && !isTaskTool(name) {
			continue
		}
		body, rest, closed := strings.Cut(text[min(len(text), from+len(name)+1):], "</"+name+">")
		if !closed {
			break
		}
		r.Event(next(), provider.Said(e, record.Assistant, record.Message, strings.TrimSpace(text[:start])))
		id := next()
		if name == "thinking" {
			r.Event(id, provider.Said(e, record.Assistant, record.Reasoning, strings.TrimSpace(body)))
		} else {
			r.call(id, provider.Call(e, name, id, markupArguments(body)))
		}
		text, from = rest, 0
	}
	r.Event(next(), provider.Said(e, record.Assistant, record.Message, strings.TrimSpace(text)))
}

// markupArguments turns a call's elements into a JSON object. It is not XML:
// nothing is escaped, so a value runs to the last end tag of its name.
func markupArguments(body string) string {
	arguments := map[string]string{}
	for range 32 {
		_, rest, _ := strings.Cut(body, "<")
		name, rest, _ := strings.Cut(rest, ">")
		end := strings.LastIndex(rest, "</"+name+">")
		if end < 0 {
			break
		}
		if name != "content" && name != "diff" {
			end = strings.Index(rest, "</"+name+">")
		}
		arguments[name], body = strings.TrimPrefix(rest[:end], "\n"), rest[end+len(name)+3:]
		if name == "args" || name == "file" { // Roo's wrappers
			body = arguments[name]
			delete(arguments, name)
		}
	}
	if len(arguments) == 0 {
		return strings.TrimSpace(body)
	}
	return emit.AsArguments(arguments)
}

func (r *taskReader) call(key string, e record.Event) {
	r.tools[e.CallID], r.last = e.Tool, e.CallID
	if speaksToUser(e.Tool) {
		arguments := provider.ParseJSON(e.Arguments)
		if text := cmp.Or(arguments.Get("result"), arguments.Get("question"), arguments.Get("response")).Str(); text != "" {
			e = provider.Said(r.base, record.Assistant, record.Message, strings.TrimSpace(text))
		}
	}
	r.Event(key, e)
}

// cutTaskResult takes the heading off a result. Other text comes back whole.
func cutTaskResult(text string) (name, body string, found bool) {
	if end := strings.IndexAny(text[:min(len(text), 32)], " ]"); end > 1 && text[0] == '[' && isTaskTool(text[1:end]) {
		if _, body, found := strings.Cut(text, "] Result:"); found {
			return text[1:end], strings.TrimPrefix(body, "\n"), true
		}
	}
	return "", text, false
}

// result adds a result, if there is one, and what the person said in it. Only its
// wording tells how the call ended.
func (r *taskReader) result(key string, e record.Event) {
	if key == "" {
		return
	}
	if speaksToUser(e.Tool) || excerpt.HasAnyPrefix(e.Text, "The user denied", "The user approved") {
		var typed string
		typed, e.Text = cutTyped(e.Text)
		r.Event(key+"/reply", provider.Said(r.base, record.User, record.Message, typed))
	}
	if speaksToUser(e.Tool) {
		return
	}
	if excerpt.HasAnyPrefix(e.Text, "The user denied", "The tool execution failed", "Unable to apply diff", "<error_details>", `{"status":"error"`, `{"status":"denied"`) {
		e.Status = record.Failed
	}
	if e.Tool == "execute_command" {
		heading, _, _ := strings.Cut(e.Text, "\nOutput:")
		_, code, _ := strings.Cut(strings.ToLower(heading[:min(len(heading), 512)]), "exit code")
		code, _, _ = strings.Cut(strings.TrimLeft(code, ": "), "\n")
		if number, err := strconv.ParseInt(strings.TrimRight(code, ".)"), 10, 64); err == nil {
			provider.SetExit(&e, number)
		}
	}
	r.Event(key, e)
}
