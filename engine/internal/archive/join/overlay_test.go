package join

import (
	"strings"
	"testing"

	"ctx/engine/record"
)

// entries makes events of words such as "u:ask", "a:answer", "t:thought" and "c:command".
func entries(words string) (events []*entry) {
	for _, word := range strings.Fields(words) {
		kind, text, _ := strings.Cut(strings.ReplaceAll(word, "+", "\n"), ":")
		e := &record.Event{Role: record.Assistant, Type: record.Message, Text: text}
		switch kind {
		case "u":
			e.Role = record.User
		case "t":
			e.Type = record.Reasoning
		case "c":
			e.Type, e.Tool, e.Arguments = record.ToolCall, "shell", `{"command":"`+text+`"}`
		}
		events = append(events, &entry{Event: e, words: wordsOf(e)})
	}
	return events
}

func TestOverlay(t *testing.T) {
	for _, c := range []struct{ name, best, other, want string }{
		{"an answer in pieces", "u:ask t:hmm a:one a:two", "u:ask a:hmm+one+two", "ask hmm one two"},
		{"a call that the best lacks", "u:ask c:make a:done", "u:ask c:ls c:make a:done", "ask ls make done"},
		{"a request that recurs", "u:go a:two", "u:go a:one u:go a:two", "go one go two"},
		{"a request in other words", "u:fix+@a.go a:done", "u:fix a:done", "fix @a.go done"},
		{"an equal answer in another turn", "u:a a:ok", "u:a a:ok u:b a:ok", "a ok b ok"},
		{"nothing in common", "u:new a:two", "u:old a:one", "old one new two"},
	} {
		var got []string
		for _, e := range overlay(entries(c.best), layer{events: entries(c.other)}) {
			got = append(got, e.words)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
