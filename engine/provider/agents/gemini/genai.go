package gemini

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// genaiContent is a list of parts in the shape of Google's API, sorted by kind.
// Gemini CLI and its forks all store them.
type genaiContent struct {
	text, thought    string
	omitted          []record.Omission
	calls, responses []provider.JSON
}

func parseGenai(o *provider.Output, parts provider.JSON) (c genaiContent) {
	for _, part := range parts.Items() {
		switch text := part.Get("text"); {
		case !part.IsObject():
			c.text = provider.Join(c.text, part.Verbatim())
		case text.Exists() && part.Get("thought").Bool():
			c.thought = provider.Join(c.thought, text.Str())
		case text.Exists():
			c.text = provider.Join(c.text, text.Str())
		case part.Get("functionCall").Exists():
			c.calls = append(c.calls, part.Get("functionCall"))
		case part.Get("functionResponse").Exists():
			c.responses = append(c.responses, part.Get("functionResponse"))
		case part.Get("inlineData").Exists() || part.Get("fileData").Exists():
			c.omitted = emit.OmitMedia(c.omitted, part.Get("inlineData.mimeType").Str(), len(part.Raw()))
		case part.Without("thought", "thoughtSignature") != "":
			o.Unknown("part", part.Get("type").Str(), part.Raw())
		}
	}
	return c
}

// addReply adds the reasoning and the text of an assistant's turn.
func (c *genaiContent) addReply(o *provider.Output, key string, base record.Event) {
	o.Event(key+"/thought", provider.Said(base, record.Assistant, record.Reasoning, c.thought))
	base.Omitted = c.omitted
	o.Event(key, provider.Said(base, record.Assistant, record.Message, c.text))
}

// prompt adds a user's turn, apart from what the program put into it.
func (c *genaiContent) prompt(o *provider.Output, key string, base record.Event) {
	if rest, ran := strings.CutPrefix(c.text, "I ran the following shell command:\n```sh\n"); ran {
		command, output, _ := strings.Cut(rest, "\n```\n\nThis produced the following result:\n```\n")
		emit.AddUserCommand(o, key, base, command, provider.Result(base, key, strings.TrimSuffix(output, "\n```"), 0))
		return
	}
	typed, files, _ := strings.Cut(c.text, "\n--- Content from referenced files ---")
	e := provider.Said(base, record.User, record.Message, typed)
	e.Omitted = c.omitted
	if hint, wrapped := provider.Between(typed, "user_input"); wrapped && excerpt.HasAnyPrefix(typed, "User steering update:", "User hints:") {
		e.Text = strings.TrimSpace(hint) // typed while the agent was busy
	}
	if typed == "System: Please continue." || strings.HasPrefix(typed, "Background execution update:\n<background_output>") {
		e.Flags |= record.Injected
	}
	o.Prompt(key, e, "hook_context", "system-reminder")
	base.Flags |= record.Injected
	o.Event(key+"/files", provider.Said(base, record.User, record.Message, files))
}

// genaiResult returns the result that a functionResponse holds. Outputs is the
// folder in which the agent saves those that are too large.
func genaiResult(base record.Event, function provider.JSON, outputs string) record.Event {
	response := function.Get("response")
	e := provider.Result(base, function.Get("id").Str(), "", provider.StatusOf(response.Get("error").IsNull()))
	e.Tool = function.Get("name").Str()
	if output := cmp.Or(response.Get("output"), response.Get("content")); output.Exists() || e.Status == record.Failed {
		e.Text, e.Omitted = provider.Flatten(output)
		e.Text = provider.Join(e.Text, response.Get("error").Verbatim())
	} else {
		e.Text = response.Verbatim()
	}
	for _, part := range function.Get("parts").Items() {
		e.Omitted = emit.OmitMedia(e.Omitted, part.Get("inlineData.mimeType").Str(), len(part.Raw()))
	}
	readWholeOutput(&e, outputs)
	var hooked string // what hooks added after the output, which would hide its end
	if at := strings.LastIndex(e.Text, "\n\n<hook_context>"); at >= 0 && strings.HasSuffix(e.Text, "</hook_context>") {
		e.Text, hooked = e.Text[:at], e.Text[at:]
	}
	if inside, wrapped := strings.CutPrefix(e.Text, "<untrusted_context>\n"); wrapped {
		e.Text = strings.TrimSuffix(inside, "\n</untrusted_context>")
	}
	if e.Tool == "run_shell_command" {
		unwrapShellReport(&e)
	}
	e.Text += hooked
	return e
}

// unwrapShellReport reduces the shell tool's report to what the command printed,
// and takes the exit code from it. Newer versions leave out what says nothing.
//
//	Command: false
//	Directory: (root)
//	Output: (empty)
//	Error: (none)
//	Exit Code: 1
//	Signal: (none)
//	Background PIDs: (none)
//	Process Group PGID: 80
func unwrapShellReport(e *record.Event) {
	text := e.Text
	if _, rest, found := strings.Cut(text, "\nDirectory: "); found && strings.HasPrefix(text, "Command: ") {
		_, text, _ = strings.Cut(rest, "\n")
	}
	if !excerpt.HasAnyPrefix(text, "Output: ", "Stdout: ") {
		return
	}
	text, notes := text[len("Output: "):], ""
	// Each label comes once and in order, so output that ends like one is mostly safe.
	for _, label := range [...]string{"Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: "} {
		start := strings.LastIndexByte(text, '\n')
		value, found := strings.CutPrefix(text[start+1:], label)
		if start < 0 || !found {
			continue
		}
		if code, err := strconv.ParseInt(value, 10, 64); err == nil && label == "Exit Code: " {
			provider.SetExit(e, code)
		} else if label != "Process Group PGID: " && !slices.Contains([]string{"(none)", "0"}, value) {
			notes = provider.Join(label+value, notes)
			if label == "Signal: " {
				e.Status = record.Failed
			}
		}
		text = text[:start]
	}
	if text == "(empty)" {
		text = ""
	}
	e.Text = provider.Join(text, notes)
}
