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
	if !c.class.IsRequest() && !c.class.IsSession() {
		return false
	}
	var later iter.Seq[uint32]
	session := s.sessionOf(c)
	switch {
	case session.isSubagent: // its answer may be on record only in its parent
		return false
	case c.class.IsSession(), s.Events: // as a single event, a conversation's last words are as good as any
		if session.events >= workEvents {
			return false
		}
		later = s.g.InOrder(c.Session)
	case session.events-int(s.g.Sequence(c.Doc)) >= workEvents:
		return false
	default:
		later = s.g.Walk(c.Doc, history.Later)
	}
	for doc := range later {
		if s.g.Class(doc).IsAnswer() && Closes(s.g, doc) {
			return false
		}
	}
	return true
}

// sessionFacts is what ranking needs to know of a session.
type sessionFacts struct {
	events     int
	isSubagent bool
}

func (s *search) sessionOf(c *candidate) sessionFacts {
	facts, seen := s.sessions[c.Session]
	if seen {
		return facts
	}
	if doc, ok := s.g.FindSessionOf(c.Doc); ok {
		facts = sessionFacts{int(s.g.EventCount(doc)), s.g.Class(doc).Relation() == record.Subagent}
	}
	s.sessions[c.Session] = facts
	return facts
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
