package archive

import (
	"strings"

	"ctx/engine/internal/tool"
	"ctx/engine/record"
)

// Calls of ctx and what it printed are stored and shown, but not indexed. Were
// they ranked, each search would make its results likelier to come back.

const recallFlags = record.Recalled | record.OnlyRecalled

// ownCalls holds the flags of a session's calls of ctx itself, by call id.
type ownCalls map[string]record.Flags

// markRecalled sets the flags that say how much of an event is ctx's own.
func (s *Session) markRecalled(e *record.Event) {
	switch e.Type {
	case record.ToolCall:
		e.Flags = e.Flags&^recallFlags | flagsOfCall(e)
		// Some agents use a call's id again.
		if _, reused := s.recall[e.CallID]; e.CallID != "" && (reused || e.Flags.Has(record.Recalled)) {
			if s.recall == nil {
				s.recall = ownCalls{}
			}
			s.recall[strings.Clone(e.CallID)] = e.Flags & recallFlags
		}
	case record.ToolOutput:
		e.Flags |= s.flagsOfOutput(e)
	default:
		if e.Flags.Has(record.Injected) && tool.HasBanner(e.Text) {
			e.Flags |= record.Recalled
		}
	}
}

func flagsOfCall(call *record.Event) record.Flags {
	switch tool.Recalls(call.Tool, call.Arguments) {
	case tool.WholeRecall:
		return recallFlags
	case tool.SomeRecall:
		return record.Recalled
	}
	return 0
}

func (s *Session) flagsOfOutput(e *record.Event) record.Flags {
	flags, inBatch := s.recall[e.CallID]
	if !inBatch && s.stored {
		g := s.writer.base
		doc, found := g.RecentCall(s.id.Key(), e.CallID)
		if found && g.Class(doc).Has(record.Recalled) {
			_, call := g.Event(doc)
			flags = flagsOfCall(call)
		}
	}
	if flags == 0 && tool.MayBeOwnOutput(e.Text) {
		return record.Recalled
	}
	return flags
}
