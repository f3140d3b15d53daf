package resume

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"ctx/engine/excerpt"
	"ctx/engine/internal/query"
	"ctx/engine/record"
)

// outputLength is the most bytes that are kept of a tool's output.
const outputLength = 8000

// isTold reports an event that the next agent should know of. Reasoning is its model's own, and a rewind took back what is abandoned.
func isTold(e query.Event) bool {
	switch {
	case e.Abandoned || e.Superseded:
		return false
	case e.Type == record.Message:
		return !e.Injected && (e.Role == record.User || e.Role == record.Assistant) && strings.TrimSpace(e.Text) != ""
	}
	return e.Type == record.ToolCall || e.Type == record.ToolOutput || e.Type == record.Summary
}

func withShortOutput(e query.Event) query.Event {
	if e.Type == record.ToolOutput {
		e.Text = shorten(excerpt.Plain(e.Text), outputLength)
	}
	return e
}

// shorten keeps about n bytes of a text, from both ends: a command's verdict is at its end.
func shorten(text string, n int) string {
	if len(text) <= n {
		return text
	}
	from, to := n/2, len(text)-n/2
	for from > 0 && !utf8.RuneStart(text[from]) {
		from--
	}
	for to < len(text) && !utf8.RuneStart(text[to]) {
		to++
	}
	return fmt.Sprintf("%s\n[… %d characters left out …]\n%s", text[:from], utf8.RuneCountInString(text[from:to]), text[to:])
}

// turn is a request and all that followed it.
type turn struct {
	request string // empty if the session begins without one
	steps   []query.Event
}

// turnsOf groups the events that are told. Requests with nothing between them make one.
func turnsOf(events []query.Event) (turns []turn) {
	for _, e := range events {
		if !isTold(e) {
			continue
		}
		isRequest := e.Type == record.Message && e.Role == record.User
		if len(turns) == 0 || isRequest && len(turns[len(turns)-1].steps) > 0 {
			turns = append(turns, turn{})
		}
		t := &turns[len(turns)-1]
		if isRequest {
			t.request = strings.TrimSpace(t.request + "\n\n" + e.Text)
		} else {
			t.steps = append(t.steps, e)
		}
	}
	return turns
}

// last returns the turn's last step of a type, or an empty event.
func (t turn) last(kind record.Type) query.Event {
	for _, e := range slices.Backward(t.steps) {
		if e.Type == kind {
			return e
		}
	}
	return query.Event{}
}

// isAnswered reports that the agent had the last word.
func (t turn) isAnswered() bool {
	for _, e := range slices.Backward(t.steps) {
		if e.Type != record.Summary {
			return e.Type == record.Message
		}
	}
	return false
}
