package vscode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/record"
)

// requestReader reads a prompt and its response, which is a list of what was
// shown. Once the response has ended, its metadata has the calls as the model
// made them, and these take the places of those shown, in order.
type requestReader struct {
	o    *provider.Output
	key  string
	base record.Event

	text   strings.Builder
	counts [4]int // of each kind of part
}

// The kinds of part in a response, each numbered on its own.
const (
	vscodeText = iota
	vscodeThinking
	vscodeCall
	vscodeShown
)

func (r *requestReader) next(kind int) string {
	r.counts[kind]++
	return r.key + "/" + [...]string{"text", "thinking", "call", "shown"}[kind] + "/" + strconv.Itoa(r.counts[kind])
}

func (r *requestReader) read(request provider.JSON) {
	message := request.Get("message")
	r.o.Event(r.key, provider.Said(r.base, record.User, record.Message, cmp.Or(message.Get("text").Str(), message.Str())))

	metadata, state := request.Get("result.metadata"), request.Get("modelState.value")
	// One request may take many calls of the model. The prompt's count is that of the last.
	r.o.Reply(r.key, request.Get("modelId").Str(), record.Tokens{
		Input:  emit.Count(cmp.Or(request.Get("promptTokens"), metadata.Get("promptTokens"), request.Get("result.usage.promptTokens")).Int()),
		Output: emit.Count(cmp.Or(request.Get("completionTokens"), metadata.Get("outputTokens"), request.Get("result.usage.completionTokens")).Int()),
	})
	calls := callsOf(request)
	// With calls, now or to come, an edit that is shown would be there twice.
	edits := len(calls) == 0 && (!state.Exists() || state.Int() == 1 || state.Int() == 2)
	for _, part := range request.Get("response").Items() {
		switch kind := part.Get("kind").Str(); kind {
		case "", "markdownContent", "markdownVuln":
			r.text.WriteString(markdownOf(cmp.Or(part.Get("content"), part)))
		case "inlineReference":
			reference := part.Get("inlineReference")
			name := cmp.Or(part.Get("name").Str(), reference.Get("name").Str(), filepath.Base(locate.EditorPath(cmp.Or(reference.Get("uri"), reference))))
			r.text.WriteString("`" + name + "`")
		case "thinking":
			r.flush()
			text, _ := provider.Flatten(part.Get("value"))
			r.o.Event(r.next(vscodeThinking), provider.Said(r.base, record.Assistant, record.Reasoning, text))
		case "toolInvocationSerialized", "toolInvocation":
			r.flush()
			if isSubagentCall(part) {
				r.call(r.next(vscodeShown), toolCall{shown: part}, metadata)
			} else if n := r.counts[vscodeCall]; n < len(calls) {
				r.call(r.next(vscodeCall), calls[n], metadata)
			} else {
				r.call(r.next(vscodeCall), toolCall{shown: part}, metadata)
			}
		case "textEditGroup":
			r.flush()
			key := r.next(vscodeShown)
			if edits {
				r.edit(key, part)
			}
		}
	}
	for r.counts[vscodeCall] < len(calls) {
		call := calls[r.counts[vscodeCall]]
		r.call(r.next(vscodeCall), call, metadata)
	}
	r.flush()

	end := provider.Said(r.base, record.System, record.Notice, request.Get("result.errorDetails.message").Str())
	if request.Get("isCanceled").Bool() || state.Int() == 2 {
		end.Flags = record.Interrupted
	}
	r.o.Event(r.key+"/end", end)
	r.o.Event(r.key+"/summary", provider.Said(r.base, record.System, record.Summary, metadata.Get("summary.text").Str()))
}

func markdownOf(value provider.JSON) string { return cmp.Or(value.Get("value"), value).Str() }

func isSubagentCall(shown provider.JSON) bool {
	return shown.Get("subAgentInvocationId").Str() != "" || shown.Get("fromSubAgent").Bool()
}

func (r *requestReader) flush() {
	// An edit is shown inside an otherwise empty code block.
	text := strings.TrimSpace(r.text.String())
	r.text.Reset()
	if strings.Trim(text, "`\n") != "" {
		r.o.Event(r.next(vscodeText), provider.Said(r.base, record.Assistant, record.Message, text))
	}
}

// toolCall is a call as the model made it and as it was shown. Either may be missing.
type toolCall struct{ made, shown provider.JSON }

func callsOf(request provider.JSON) (calls []toolCall) {
	var shown []provider.JSON
	byID := map[string]provider.JSON{}
	for _, part := range request.Get("response").Items() {
		if id := part.Get("toolCallId").Str(); id != "" && part.Get("toolId").Exists() && !isSubagentCall(part) {
			shown, byID[id] = append(shown, part), part
		}
	}
	for _, round := range request.Get("result.metadata.toolCallRounds").Items() {
		for _, made := range round.Get("toolCalls").Items() {
			id, _, _ := strings.Cut(made.Get("id").Str(), "__vscode-")
			calls = append(calls, toolCall{made, cmp.Or(byID[made.Get("id").Str()], byID[id])})
		}
	}
	// Older versions give what they show ids of its own.
	if len(shown) == len(calls) && !slices.ContainsFunc(calls, func(c toolCall) bool { return c.shown.Exists() }) {
		for i := range calls {
			calls[i].shown = shown[i]
		}
	}
	return calls
}

func (r *requestReader) call(key string, c toolCall, metadata provider.JSON) {
	terminal, details := c.shown.Get("toolSpecificData"), c.shown.Get("resultDetails")
	command := cmp.Or(terminal.Get("commandLine.userEdited"), terminal.Get("commandLine.original"), terminal.Get("command")).Str()
	call := provider.Call(r.base, cmp.Or(c.made.Get("name").Str(), c.shown.Get("toolId").Str(), "tool"), key, c.made.Get("arguments").Verbatim())
	if call.Arguments == "" && command != "" {
		call.Arguments = emit.CommandArguments(command)
	} else {
		call.Arguments = cmp.Or(call.Arguments, details.Get("input").Str())
		if call.Arguments == "" {
			call.Text = markdownOf(c.shown.Get("invocationMessage"))
		}
	}
	r.o.Event(key, call)

	var text strings.Builder
	content := cmp.Or(metadata.Get("toolCallResults").Member(c.made.Get("id").Str()).Get("content"), details.Get("output"))
	result := provider.Result(r.base, key, "", 0)
	for _, item := range content.Items() {
		switch value := item.Get("value"); {
		case item.Get("data").Exists(), item.Get("type").Str() == "embed" && !item.Get("isText").Bool():
			result.Omitted = emit.OmitMedia(result.Omitted, item.Get("mimeType").Str(), len(item.Raw()))
		case value.IsObject():
			writePromptTree(&text, value.Get("node"))
		default:
			text.WriteString(cmp.Or(value, item).Str())
		}
	}
	result.Tool, result.Text = call.Tool, cmp.Or(text.String(), terminal.Get("terminalCommandOutput.text").Str())
	const denied, skipped = "0", "5"
	switch confirmed, exit := c.shown.Get("isConfirmed"), terminal.Get("terminalCommandState.exitCode"); {
	case confirmed.Raw() == "false", confirmed.Get("type").Raw() == denied, confirmed.Get("type").Raw() == skipped:
		result.Status, result.Flags = record.Failed, record.Interrupted
	case exit.IsNumber():
		provider.SetExit(&result, exit.Int())
	case details.Get("isError").Bool(), strings.HasPrefix(result.Text, "ERROR while calling tool"):
		result.Status = record.Failed
	case result.Text == "" && result.Omitted == nil:
		return
	}
	r.o.Event(key+"/result", result)
}

// writePromptTree writes the text of a result that is kept as a tree of elements.
func writePromptTree(text *strings.Builder, node provider.JSON) {
	if node.Get("lineBreakBefore").Bool() && text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
		text.WriteByte('\n')
	}
	text.WriteString(node.Get("text").Str())
	for _, child := range node.Get("children").Items() {
		writePromptTree(text, child)
	}
}

// edit adds an edit that was made without a tool. What it replaced is not recorded.
func (r *requestReader) edit(key string, group provider.JSON) {
	var text strings.Builder
	for _, batch := range group.Get("edits").Items() {
		for _, edit := range batch.Items() {
			piece := edit.Get("text").Str()
			if text.Len() > 0 && !strings.HasPrefix(piece, "\n") && !strings.HasSuffix(text.String(), "\n") {
				text.WriteByte('\n')
			}
			text.WriteString(piece)
		}
	}
	r.o.Event(key, provider.Call(r.base, "textEditGroup", key, emit.AsArguments(emit.FileEdit{Path: locate.EditorPath(group.Get("uri")), New: text.String()})))
	r.o.Event(key+"/result", provider.Result(r.base, key, "", record.OK))
}
