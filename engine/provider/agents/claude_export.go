package agents

// Claude's export was checked against a real file of the older shape, and a
// made-up one with blocks.

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

func claudeExport() *provider.Provider {
	return webExport("claude-ai-export", "Claude export", "chat_messages", readClaudeExport)
}

func readClaudeExport(o *provider.Output, chat provider.JSON) {
	if !chat.Get("chat_messages").IsArray() || chat.Get("uuid").Str() == "" {
		o.Damaged("not a conversation", chat.Raw())
		return
	}
	s := record.Session{Native: chat.Get("uuid").Str(), Title: chat.Get("name").Str(), Started: chat.Get("created_at").Time(), Model: chat.Get("model").Str()}
	type entry struct {
		provider.JSON
		key  string
		base record.Event
	}
	var messages []entry
	time := s.Started
	for n, message := range chat.Get("chat_messages").Items() {
		time = cmp.Or(message.Get("created_at").Time(), time)
		base := record.Event{Time: time, Role: emit.Role(message.Get("sender").Str())}
		messages = append(messages, entry{message, cmp.Or(message.Get("uuid").Str(), strconv.Itoa(n)), base})
	}
	slices.SortStableFunc(messages, func(a, b entry) int { return cmp.Compare(a.base.Time, b.base.Time) })
	for _, m := range messages {
		o.Session(s)
		if !claudeExportBlocks(o, m.key, m.base, m.Get("content")) {
			o.Event(m.key, provider.Said(m.base, m.base.Role, record.Message, strings.TrimSpace(m.Get("text").Str())))
		}
		for n, file := range m.Get("attachments").Items() {
			text := provider.Join(file.Get("file_name").Str(), file.Get("extracted_content").Str())
			o.Event(provider.Part(m.key+"/attachment", n), provider.Said(m.base, m.base.Role, record.Message, text))
		}
	}
}

// claudeExportBlocks adds a message's blocks, and reports whether they held anything.
func claudeExportBlocks(o *provider.Output, key string, base record.Event, content provider.JSON) (held bool) {
	var call string
	for n, block := range content.Items() {
		if kind := block.Get("type").Str(); kind == "token_budget" || kind == "flag" {
			continue
		}
		for key, e := range o.Blocks(provider.Part(key, n), base, block) {
			// Older calls have no id, and are followed by their result.
			switch e.Type {
			case record.ToolCall:
				call = cmp.Or(e.CallID, key)
				e.CallID = call
			case record.ToolOutput:
				e.CallID = cmp.Or(e.CallID, call)
			}
			held = held || e.Text != "" || e.Type != record.Message
			o.Event(key, e)
		}
	}
	return held
}
