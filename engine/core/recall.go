package core

import (
	"strings"

	"ctx/engine/record"
	"ctx/engine/tool"
)

// ownCalls holds a session's calls of ctx itself, by call id.
type ownCalls map[string]bool

// markRecalled flags an event that is a call of ctx itself, or what ctx printed.
func (s *Session) markRecalled(e *record.Event) {
	if s.recalls(e) {
		e.Flags |= record.Recalled
	}
}

// recalls reports a call of ctx itself, or what ctx printed. Were those ranked,
// each search would make its results likelier to come back.
func (s *Session) recalls(e *record.Event) bool {
	switch e.Type {
	case record.ToolCall:
		if !tool.Recalls(e.Tool, e.Arguments) {
			return false
		}
		if s.recall == nil {
			s.recall = ownCalls{}
		}
		s.recall[strings.Clone(e.CallID)] = e.CallID != ""
		return true
	case record.ToolOutput:
		if s.recall[e.CallID] || citesOurIDs(e.Text) {
			return true
		}
		if s.stored {
			g := s.writer.base
			call, ok := g.findCall(s.id.Key(), callKey(s.id.Key(), e.CallID), record.ToolCall, g.Records())
			return ok && g.Class(call).Has(record.Recalled)
		}
	}
	return false
}

// citesOurIDs knows search results that came through a script or an alias.
func citesOurIDs(text string) bool {
	text = text[:min(len(text), 4096)]
	// A search is fastest for a string whose first letter is rare.
	for _, lead := range [...]string{"x show session ", "x show event ", `x_event_id":"`} {
		_, id, _ := strings.Cut(text, lead)
		if len(id) >= 12 && strings.Trim(id[:12], "0123456789abcdef") == "" {
			return true
		}
	}
	return false
}
