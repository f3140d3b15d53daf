package integration

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"mvdan.cc/sh/v3/syntax"

	"ctx/attribution"
)

// hookFile is where an agent keeps a user's own hooks. All have one shape:
//
//	{"hooks": {"EVENT": [{"matcher": "TOOL", "hooks": [{"type": "command", "command": "…"}]}]}}
//
// Ours are groups of their own, after the user's. Codex remembers by its place which hook the user has trusted.
type hookFile struct {
	agent, path  string
	afterCommand string // the event that follows a command that may have failed
	shellTool    string
	timeout      int // in the agent's own unit
}

func hookFileOf(a agent) (file hookFile, ok bool) {
	switch a.name {
	case "claude":
		return hookFile{a.name, filepath.Join(a.home, "settings.json"), "PostToolUseFailure", "Bash", 5}, true
	case "codex":
		return hookFile{a.name, filepath.Join(a.home, "hooks.json"), "PostToolUse", "Bash", 5}, true
	case "gemini":
		return hookFile{a.name, a.settings, "AfterTool", "run_shell_command", 5000}, true
	}
	return file, false
}

// HookAgents returns the agents that ctx has hooks for.
func HookAgents() []string { return []string{"claude", "codex", "gemini"} }

// hooksResult does a request to an agent's hooks, if it is about them. One that names no kind covers only hooks that are installed.
func hooksResult(req Request, a agent) (r Result, ok bool) {
	isNamed := slices.Contains(req.Kinds, Hooks)
	file, hasHooks := hookFileOf(a)
	switch {
	case !isNamed && (len(req.Kinds) > 0 || req.Verb == Install):
		return r, false
	case !hasHooks:
		return Result{Kind: Hooks}.failed(errNoHooks), isNamed && slices.Contains(req.Agents, a.name)
	}
	r = Result{Kind: Hooks, Path: file.path}
	if err := r.apply(req, file.edit); err != nil {
		return r.failed(err), isNamed
	}
	return r, isNamed || r.Changed || r.State != Absent
}

var errNoHooks = errors.New("ctx has hooks only for Claude Code, Codex and Gemini CLI")

// neverBlock follows the command, since even a crash must not exit with 2, which tells an agent to block.
const neverBlock = " || true"

// commandLine turns the command that starts the server into the script that answers a hook.
func (h hookFile) commandLine(serve []string) string {
	at := slices.Index(serve, "mcp")
	words := slices.Concat(serve[:at], []string{"hook", h.agent}, serve[at+2:])
	for i, word := range words {
		if runtime.GOOS == "windows" { // Git Bash, cmd and PowerShell all read these
			word = filepath.ToSlash(word)
			if strings.ContainsAny(word, " &()") {
				word = `"` + word + `"`
			}
			words[i] = word
		} else {
			words[i], _ = syntax.Quote(word, syntax.LangBash) // fails only on a NUL, which no path has
		}
	}
	if runtime.GOOS == "windows" {
		return strings.Join(words, " ")
	}
	return strings.Join(words, " ") + neverBlock
}

// isOurs reports a script that does nothing but answer the hook, wherever ctx was then.
func (h hookFile) isOurs(script string) bool {
	steps := attribution.Steps(strings.TrimSuffix(script, neverBlock), "", true)
	if len(steps) != 1 || len(steps[0].Writes) > 0 {
		return false
	}
	words := steps[0].Words()
	return len(words) >= 3 && words[1] == "hook" && words[2] == h.agent && isCtx(words[0])
}

// edit keeps comments, order and layout, and whatever the user has added to our entries.
func (h hookFile) edit(text []byte, serve []string) ([]byte, error) {
	return editJSON(text, serve != nil, func(root *hujson.Value, l layout) error {
		for _, event := range [...]string{h.afterCommand, "SessionStart"} {
			if serve == nil {
				h.remove(root, event)
			} else if err := h.install(root, l, event, h.commandLine(serve)); err != nil {
				return err
			}
		}
		return nil
	})
}

// listAt returns the array at a JSON pointer, or nil.
func listAt(v *hujson.Value, pointer string) *hujson.Array {
	if found := v.Find(pointer); found != nil {
		list, _ := found.Value.(*hujson.Array)
		return list
	}
	return nil
}

func (h hookFile) isOurHandler(handler hujson.Value) bool {
	return h.isOurs(gjson.GetBytes(pretty.Spec(handler.Pack()), "command").Str)
}

func (h hookFile) install(root *hujson.Value, l layout, event, script string) error {
	if found := root.Find("/hooks/" + event); found == nil || found.Value.Kind() == 'n' {
		if err := l.set(root, []string{"hooks", event}, 1, "[]"); err != nil {
			return err
		}
	}
	groups := listAt(root, "/hooks/"+event)
	if groups == nil {
		return fmt.Errorf("its hooks for %s are not a list", event)
	}
	for i := range groups.Elements {
		if handlers := listAt(&groups.Elements[i], "/hooks"); handlers != nil {
			if at := slices.IndexFunc(handlers.Elements, h.isOurHandler); at >= 0 {
				if command := handlers.Elements[at].Find("/command"); command.Value.(hujson.Literal).String() != script {
					command.Value = hujson.String(script)
				}
				return nil
			}
		}
	}
	matcher := ""
	if event == h.afterCommand {
		matcher = `"matcher": ` + quote(h.shellTool) + ", "
	}
	group, err := hujson.Parse(fmt.Appendf(nil, `{%s"hooks": [{"type": "command", "command": %s, "timeout": %d}]}`, matcher, []byte(hujson.String(script)), h.timeout))
	appendTo(groups, group, l)
	return err
}

// appendTo adds an element, and leaves any comment at the list's end with the element before.
func appendTo(list *hujson.Array, element hujson.Value, l layout) {
	const depth = 3
	element.BeforeExtra = hujson.Extra(l.line(depth))
	n := len(list.Elements)
	if n > 0 && list.Elements[n-1].AfterExtra != nil { // which stands for a trailing comma
		element.AfterExtra = hujson.Extra{}
	}
	if comment := bytes.TrimRight(list.AfterExtra, " \t\r\n"); len(comment) > 0 {
		element.BeforeExtra, list.AfterExtra = slices.Concat(comment, element.BeforeExtra), list.AfterExtra[len(comment):]
	} else if n == 0 && len(list.AfterExtra) == 0 {
		list.AfterExtra = hujson.Extra(l.line(depth - 1))
	}
	list.Elements = append(list.Elements, element)
}

// remove takes out our handlers, and the groups and lists that held nothing else.
func (h hookFile) remove(root *hujson.Value, event string) {
	groups := listAt(root, "/hooks/"+event)
	if groups == nil {
		return
	}
	emptied := deleteFrom(groups, func(group hujson.Value) bool {
		handlers := listAt(&group, "/hooks")
		return handlers != nil && deleteFrom(handlers, h.isOurHandler)
	})
	if emptied && len(bytes.TrimSpace(groups.AfterExtra)) == 0 {
		jsonEntry{}.remove(root, []string{"hooks", event})
	}
}

// deleteFrom takes some elements out of a list but keeps the comments before them, and reports whether that emptied it.
func deleteFrom(list *hujson.Array, goes func(hujson.Value) bool) (emptied bool) {
	n := len(list.Elements)
	hasTrailingComma := n > 0 && list.Elements[n-1].AfterExtra != nil
	for i := n - 1; i >= 0; i-- {
		if !goes(list.Elements[i]) {
			continue
		}
		comment := bytes.TrimRight(list.Elements[i].BeforeExtra, " \t\r\n")
		list.Elements = slices.Delete(list.Elements, i, i+1)
		next := &list.AfterExtra
		if i < len(list.Elements) {
			next = &list.Elements[i].BeforeExtra
		}
		if len(comment) > 0 && !bytes.HasSuffix(comment, []byte("*/")) && !bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
			comment = slices.Concat(comment, []byte("\n"))
		}
		*next = slices.Concat(comment, *next)
	}
	if last := len(list.Elements) - 1; last >= 0 && last < n-1 {
		after := &list.Elements[last].AfterExtra
		if hasTrailingComma {
			*after = append(hujson.Extra{}, *after...)
		} else {
			list.AfterExtra, *after = slices.Concat(*after, list.AfterExtra), nil
		}
	}
	return n > 0 && len(list.Elements) == 0
}
