package rank

import (
	"iter"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/record"
)

// workEvents is how many events after a request show that the agent took it up, however that ended.
const workEvents = 40

// Closes reports that an answer stands by itself: no tool call or interruption came before the next message.
func Closes(g *archive.Generation, answer uint32) bool {
	for doc := range g.Walk(answer, history.Later) {
		switch class := g.Class(doc); {
		case class.Has(record.Interrupted), class.Type() == record.ToolCall && !class.Has(record.ByUser):
			return false
		case class.IsSaid():
			return true
		}
	}
	return true
}

// onlyAsks reports a request, or a session's title, after which the session
// has neither an answer that closes a turn nor much work.
func (s *search) onlyAsks(c *candidate) bool {
	var later iter.Seq[uint32]
	switch {
	case c.class.IsRequest() && s.Events: // the last words of a conversation are as good an event as any
		later = s.g.InOrder(c.Session)
	case c.class.IsRequest():
		later = s.g.Walk(c.Doc, history.Later)
	case c.class.IsSession() && int(s.g.EventCount(c.Doc)) < workEvents:
		later = s.g.InOrder(c.Session)
	default:
		return false
	}
	events := 0
	for doc := range later {
		events++
		if events == workEvents || s.g.Class(doc).IsAnswer() && Closes(s.g, doc) {
			return false
		}
	}
	session, ok := s.g.Find(c.Session)
	return !ok || s.g.Class(session).Relation() != record.Subagent // whose answer may be on record only in its parent
}

// weighTurns favours what settled something: over a request that its session never
// answered, and over the remarks with which an agent goes from one tool call to the next.
func (s *search) weighTurns(events []*candidate) {
	for _, c := range events {
		p := &c.Parts
		switch {
		case c.unanswered:
			p.Turn = 1 - unansweredPenalty
			// To have asked in the same words is no quotation. A quoted phrase or an identifier is wanted wherever it is.
			p.Exact = p.Exact && (s.Query.whole < 0 || s.Query.literal)
		case c.class.IsAnswer() && !Closes(s.g, c.Doc):
			p.Turn = 1 - remarkPenalty
		default:
			p.Turn = 1
		}
		c.Score *= p.Turn
	}
}
