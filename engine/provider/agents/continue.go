package agents

// Continue was checked against the types in its source, and a sample written from them.

import (
	"cmp"
	"slices"
	"strconv"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/openai"
	"ctx/engine/record"
)

func continueDev() *provider.Provider {
	return &provider.Provider{
		Name: "continue", Title: "Continue",
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".continue/sessions"), env.InHome(".pearai/sessions"), env.InVar("CONTINUE_GLOBAL_DIR", "sessions")}
		},
		Formats: []provider.Format{{
			Files:  []string{"sessions/*.json"},
			Sniff:  disk.ContainsAll(`"sessionId"`, `"workspaceDirectory"`, `"history"`),
			Quiet:  true, // the index has the same pattern
			Reader: provider.Document(readContinue),
		}},
	}
}

func readContinue(o *provider.Output, file provider.JSON) {
	if file.IsArray() {
		return
	} else if !file.Get("history").IsArray() {
		o.Problem("unknown schema: no history")
		return
	}
	s := record.Session{
		Native: cmp.Or(file.Get("sessionId").Str(), o.Native()), Title: file.Get("title").Str(),
		Cwd: provider.LocalPath(file.Get("workspaceDirectory").Str()), Model: file.Get("chatModelTitle").Str(),
	}
	s.Started = cmp.Or(disk.IndexEntry(disk.NextTo(o.Path, "sessions.json"), s.Native).Get("dateCreated").Time(), disk.ChangedAt(o.Path))
	if s.Title == "New Session" || s.Title == "Untitled Session" {
		s.Title = ""
	}
	o.Session(s)
	c := continueSession{base: record.Event{Time: s.Started, Cwd: s.Cwd}, seen: emit.ContentKeys{}, answered: map[string]bool{}}
	for _, item := range file.Get("history").Items() {
		c.item(o, item)
	}
}

type continueSession struct {
	base     record.Event
	seen     emit.ContentKeys
	answered map[string]bool // the calls whose result came with them, and may come again as a message
}

func (c *continueSession) item(o *provider.Output, item provider.JSON) {
	m := openai.Parse(item.Get("message"))
	if m.Role == "tool" && c.answered[m.CallID] {
		return
	}
	states := cmp.Or(item.Get("toolCallStates"), item.Get("toolCallState"))
	for _, state := range states.Items() {
		if id := state.Get("toolCallId").Str(); !slices.ContainsFunc(m.Calls, func(call openai.Call) bool { return call.ID == id }) {
			m.SetCalls(state.Get("toolCall"))
		}
	}
	key := c.seen.Key(m.Sum())
	m.Reasoning = cmp.Or(m.Reasoning, item.Get("reasoning.text").Str())
	if m.Role == "thinking" {
		m.Role, m.Text, m.Reasoning = "assistant", "", m.Text
	}
	if usage := item.Get("message.usage"); usage.Exists() {
		o.Reply("", item.Get("promptLogs.0.completionOptions.model").Str(), continueTokens.Read(usage))
	}
	m.Add(o, key, c.base)
	if m.Role == "user" {
		o.Event(key+"/context", emit.Attached(c.base, continueItems(item.Get("contextItems"))))
	}
	for n, state := range states.Items() {
		status, id := state.Get("status").Str(), state.Get("toolCallId").Str()
		text := continueItems(state.Get("output"))
		c.answered[id] = text != ""
		if text != "" || status == "errored" || status == "canceled" {
			o.Event(key+"/result/"+strconv.Itoa(n), provider.Result(c.base, id, text, provider.StatusOf(status != "errored" && status != "canceled")))
		}
	}
	o.Event(key+"/summary", provider.Said(c.base, record.Assistant, record.Summary, item.Get("conversationSummary").Str()))
}

func continueItems(items provider.JSON) (text string) {
	for _, item := range items.Items() {
		text = provider.Join(text, item.Get("content").Str())
	}
	return text
}

var continueTokens = emit.TokenNames{
	Input: "promptTokens", Output: "completionTokens",
	CacheRead: "promptTokensDetails.cachedTokens", CacheWrite: "promptTokensDetails.cacheWriteTokens", InputHasCache: true,
}
