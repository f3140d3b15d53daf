package claude

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

func (c *transcript) message(o *provider.Output, l *entry) {
	content, model := l.message.Get("content"), l.message.Get("model").Str()
	if model == "<synthetic>" {
		model = ""
	}
	if !content.Exists() {
		o.Damaged("message without content", l.raw)
		return
	}
	key, base := c.enter(o, l, model)
	base.Role = record.Assistant
	if l.kind == "user" {
		base.Role = record.User
	} else if model != "" || l.message.Get("usage").Exists() {
		// Each block of a reply has a line, which repeats the usage as it then stood.
		o.Reply(l.message.Get("id").Str(), model, emit.AnthropicTokens.Read(l.message.Get("usage")))
	}
	for key, e := range o.Blocks(key, base, content) {
		switch {
		case e.Type == record.ToolOutput:
			addResult(o, l, key, e)
		case e.Role == record.User:
			addPrompt(o, l, key, e)
		case l.apiError:
			o.Event(key, provider.Said(e, record.System, record.Notice, e.Text))
		default:
			o.Event(key, e)
		}
	}
}

// addPrompt adds text that is recorded as the user's. Much of it is not.
func addPrompt(o *provider.Output, l *entry, key string, e record.Event) {
	switch text := e.Text; {
	case l.summary:
		e.Role, e.Type = record.System, record.Summary
	case strings.HasPrefix(text, interruptedMark):
		e.Role, e.Type = record.System, record.Notice
		e.Flags |= record.Interrupted
	case strings.HasPrefix(text, "<bash-input>"):
		command, _ := provider.Between(text, "bash-input")
		e.Flags |= record.ByUser
		e = provider.Call(e, "Bash", l.uuid, emit.CommandArguments(command))
	case excerpt.HasAnyPrefix(text, "<bash-stdout>", "<bash-stderr>"):
		stdout, _ := provider.Between(text, "bash-stdout")
		stderr, _ := provider.Between(text, "bash-stderr")
		e.Flags |= record.ByUser
		e = provider.Result(e, l.parent, provider.Join(stdout, stderr), 0)
	case excerpt.HasAnyPrefix(text, "<command-name>", "<command-message>"):
		name, _ := provider.Between(text, "command-name")
		arguments, _ := provider.Between(text, "command-args")
		e.Text = strings.TrimSpace(name + " " + arguments)
		// The program's own commands, such as /clear, put their name first, and ask
		// nothing of the model.
		if strings.HasPrefix(text, "<command-name>") {
			e.Type = record.Notice
		}
	case l.injected, !startsWithAddedTags(text) && (isFromProgram(l, text) || isContextBlock(l, text)):
		e.Flags |= record.Injected
	default:
		e.Text = unwrapPasted(text)
		o.Prompt(key, e, addedTags...)
		return
	}
	o.Event(key, e)
}

// unwrapPasted takes the tags from around text that the person pasted.
func unwrapPasted(text string) string {
	if !strings.Contains(text, "<pasted_content") {
		return text
	}
	var plain strings.Builder
	for line := range strings.Lines(text) {
		tag := strings.TrimSpace(line)
		if !excerpt.HasAnyPrefix(tag, "<pasted_content", "</pasted_content") || strings.IndexByte(tag, '>') != len(tag)-1 {
			plain.WriteString(line)
		}
	}
	return strings.TrimSpace(plain.String())
}

func addResult(o *provider.Output, l *entry, key string, e record.Event) {
	var reminder string
	if strings.HasSuffix(strings.TrimRight(e.Text, "\n"), "</system-reminder>") {
		if i := strings.LastIndex(e.Text, "\n<system-reminder>"); i >= 0 {
			e.Text, reminder = e.Text[:i], strings.TrimSpace(e.Text[i:])
		}
	}
	if strings.HasPrefix(e.Text, "<persisted-output>") {
		readPersisted(o.Path, l, &e)
	}
	if e.Status == record.Failed {
		unwrapFailure(&e)
	}
	keepDetails(l.result, &e)
	said := cmp.Or(cutFeedback(&e), answersIn(l.result, &e))
	o.Event(key, e)
	base := record.Event{Time: e.Time, Cwd: e.Cwd, Branch: e.Branch, Flags: e.Flags & record.Copied}
	o.Event(key+"/reminder", emit.Attached(base, reminder))
	o.Event(key+"/said", provider.Said(base, record.User, record.Message, said))
}

func unwrapFailure(e *record.Event) {
	first, rest, _ := strings.Cut(e.Text, "\n")
	if digits, ok := strings.CutPrefix(first, "Exit code "); ok {
		if code, err := strconv.ParseInt(digits, 10, 64); err == nil {
			e.ExitCode, e.Text = code, rest
		}
	} else if strings.HasPrefix(e.Text, "<tool_use_error>") {
		e.Text, _ = provider.Between(e.Text, "tool_use_error")
	}
	if excerpt.HasAnyPrefix(e.Text, "The user doesn't want to proceed", interruptedMark, "User rejected tool use") {
		e.Flags |= record.Interrupted
	}
}

// keepDetails keeps a result's structured part, less what the call or the text has.
func keepDetails(details provider.JSON, e *record.Event) {
	patch := "structuredPatch"
	if details.Get("type").Str() == "update" {
		patch = "" // only the patch tells which lines of an overwritten file are new
	}
	e.Result = details.Without(patch, "stdout", "stderr", "content", "file", "filePath", "filenames", "oldString", "newString",
		"edits", "prompt", "plan", "result", "results", "oldTodos", "newTodos", "usage", "questions", "originalFile", "originalFileContents")
	if before := cmp.Or(details.Get("originalFile"), details.Get("originalFileContents")); before.IsString() {
		e.Omitted = provider.Omit(e.Omitted, record.FileBeforeEdit, len(before.Raw())-len(`""`))
	}
	if details.Get("interrupted").Bool() {
		e.Flags |= record.Interrupted
	}
}

// readPersisted replaces the preview of a large output by the whole.
func readPersisted(transcript string, l *entry, e *record.Event) {
	_, rest, _ := strings.Cut(e.Text, "saved to: ")
	path, _, _ := strings.Cut(rest, "\n")
	if stdout := l.result.Get("stdout").Str(); len(stdout) > len(e.Text) {
		e.Text = stdout
	}
	provider.ReadSpilled(e, filepath.Join(sideFolder(transcript), "tool-results"), path)
	if !strings.HasSuffix(path, ".json") {
		return
	}
	if blocks := provider.ParseJSON(e.Text); blocks.IsArray() {
		e.Text, e.Omitted = provider.Flatten(blocks)
	}
}

// sideFolder returns the folder of a session's side files, given its
// transcript or one of its sub-agents'.
func sideFolder(transcript string) string {
	if i := strings.LastIndex(filepath.ToSlash(transcript), "/subagents/"); i >= 0 {
		return transcript[:i]
	}
	return strings.TrimSuffix(strings.TrimSuffix(transcript, ".zst"), ".jsonl")
}
