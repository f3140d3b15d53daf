package pi

import (
	"cmp"
	"strconv"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// entryReader turns one entry into events.
type entryReader struct {
	*provider.Output
	key  string
	base record.Event
}

// add gives an event its origin. Ids are too short for that and format 1 has
// none, but a fork's copies keep their time and content.
func (t *entryReader) add(key string, e record.Event) {
	e.Origin = t.origin(e.Type.String(), cmp.Or(e.CallID, e.Text))
	t.Event(key, e)
}

func (t *entryReader) origin(kind, content string) record.ID {
	return t.Origin(strconv.FormatInt(t.base.Time, 10) + "/" + kind + "/" + provider.Hash(content))
}

func (t *entryReader) message(message provider.JSON) {
	content := message.Get("content")
	switch role := message.Get("role").Str(); role {
	case "user":
		e := provider.Said(t.base, record.User, record.Message, "")
		e.Text, e.Omitted = provider.Flatten(content)
		if message.Get("synthetic").Bool() {
			e.Flags |= record.Injected
		}
		e.Origin = t.origin(role, e.Text)
		t.Prompt(t.key, e, "skill", "system-reminder")
	case "assistant":
		t.assistant(message)
	case "toolResult":
		t.result(message)
	case "bashExecution", "pythonExecution":
		t.command(message)
	case "custom", "hookMessage", "developer", "system":
		t.injected(content)
	case "fileMention":
		for n, file := range message.Get("files").Items() {
			e := provider.Said(t.base, record.System, record.Notice, provider.Join(file.Get("path").Str(), file.Get("content").Str()))
			e.Flags |= record.Injected
			t.add(provider.Part(t.key, n), e)
		}
	case "branchSummary", "compactionSummary":
		t.add(t.key, provider.Said(t.base, record.Assistant, record.Summary, message.Get("summary").Str()))
	default:
		t.Unknown("message", role, message.Raw())
	}
}

// injected adds what an extension told the model.
func (t *entryReader) injected(content provider.JSON) {
	e := provider.Said(t.base, record.System, record.Notice, "")
	e.Flags |= record.Injected
	e.Text, e.Omitted = provider.Flatten(content)
	t.add(t.key, e)
}

func (t *entryReader) assistant(message provider.JSON) {
	t.Session(record.Session{Model: message.Get("model").Str()})
	t.Reply(t.key, message.Get("model").Str(), tokenNames.Read(message.Get("usage")))
	base := provider.Said(t.base, record.Assistant, record.Message, "")
	for n, block := range message.Get("content").Items() {
		key := provider.Part(t.key, n)
		switch block.Get("type").Str() {
		case "toolCall":
			t.add(key, provider.Call(base, block.Get("name").Str(), block.Get("id").Str(), cmp.Or(block.Get("arguments"), block.Get("input")).Verbatim()))
		case "thinking", "redactedThinking":
			e := provider.Said(base, record.Assistant, record.Reasoning, block.Get("thinking").Str())
			e.Omitted = provider.Omit(nil, provider.Signature, len(cmp.Or(block.Get("thinkingSignature"), block.Get("data")).Str()))
			t.add(key, e)
		default:
			for key, e := range t.Blocks(key, base, block) {
				t.add(key, e)
			}
		}
	}
	e := provider.Said(t.base, record.System, record.Notice, message.Get("errorMessage").Str())
	if message.Get("stopReason").Str() == "aborted" {
		e.Flags |= record.Interrupted
	}
	t.add(t.key+"/error", e)
}

func (t *entryReader) result(message provider.JSON) {
	e := provider.Result(t.base, message.Get("toolCallId").Str(), "", provider.StatusOf(!message.Get("isError").Bool()))
	e.Tool = message.Get("toolName").Str()
	e.Text, e.Omitted = provider.Flatten(message.Get("content"))
	details := message.Get("details")
	if code := details.Get("exitCode"); code.IsNumber() && code.Int() != 0 {
		provider.SetExit(&e, code.Int())
	} else if e.Status == record.Failed {
		emit.ExitAfter(&e, e.Text, "Command exited with code ", "")
	}
	e.Result = details.Without("diff", "patch", "truncation", "aggregated", "exitCode", "displayContent", "oldText", "newText")
	key := t.key
	if message.Get("prunedAt").Exists() {
		key += "/pruned" // the stub must not take the place of the output
	}
	t.add(key, e)
}

// command adds what the person ran with "!".
func (t *entryReader) command(message provider.JSON) {
	command, base := cmp.Or(message.Get("command"), message.Get("code")).Str(), t.base
	e := provider.Result(base, "", message.Get("output").Str(), 0)
	emit.TakeExit(&e, message.Get("exitCode"))
	if message.Get("cancelled").Bool() {
		e.Status, e.Flags = record.Failed, e.Flags|record.Interrupted
	}
	base.Origin, e.Origin = t.origin("command", command), t.origin("output", command)
	emit.AddUserCommand(t.Output, t.key, base, command, e)
}

var tokenNames = emit.TokenNames{
	Input: "input", Output: "output", CacheRead: "cacheRead", CacheWrite: "cacheWrite",
}
