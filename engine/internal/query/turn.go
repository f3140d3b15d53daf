package query

import (
	"slices"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/query/rank"
	"ctx/engine/internal/query/wording"
	"ctx/engine/record"
)

const (
	// onTopic is the least share of a hit's score that makes another match about the same thing.
	onTopic = 0.5
	// followUps is how many more requests may belong to an exchange that has no conclusion yet, as when a person interrupts to add a detail.
	followUps = 3
	// reportBytes is the length from which an answer is a conclusion even if the agent then calls a tool.
	reportBytes = 400
)

// conclusion returns the substance of a turn's last answer. That is empty if the
// agent was only telling what it would do next, as when the turn was interrupted.
func (rd *Reader) conclusion(g *archive.Generation, answer uint32) (record.ID, string) {
	id, event := g.Event(answer)
	text := wording.Substance(rd.PlainText(event))
	if len(text) < reportBytes && !rank.Closes(g, answer) {
		return id, ""
	}
	return id, text
}

// restOfExchange returns the events from doc up to the first request after a conclusion.
func restOfExchange(g *archive.Generation, doc uint32) []uint32 {
	events, requests := []uint32{doc}, 0
	concluded := g.Class(doc).IsAnswer()
	for later := range g.Walk(doc, history.Later) {
		switch class := g.Class(later); {
		case class.IsChunk():
			return events
		case class.IsRequest():
			if concluded || requests == followUps {
				return events
			}
			requests++
		case class.IsAnswer():
			concluded = true
		case class.Has(record.Interrupted), class.Type() == record.ToolCall && !class.Has(record.ByUser):
			concluded = false
		}
		events = append(events, later)
	}
	return events
}

// lastAnswer returns the last answer after doc in its exchange.
func lastAnswer(g *archive.Generation, doc uint32) (uint32, bool) {
	for _, later := range slices.Backward(restOfExchange(g, doc)[1:]) {
		if g.Class(later).IsAnswer() {
			return later, true
		}
	}
	return 0, false
}

// lastWord returns the answer that ends the session's last turn on the topic,
// if that is a later turn than the hit's: a fix is often replaced by a better one.
func lastWord(g *archive.Generation, hit rank.Hit) (uint32, bool) {
	last, best := hit.Doc, hit.Own()
	for _, other := range hit.Others {
		if g.Class(other.Doc).IsSaid() && other.Own() >= onTopic*best && g.Sequence(other.Doc) > g.Sequence(last) {
			last = other.Doc
		}
	}
	if last == hit.Doc {
		return 0, false
	}
	answer := endOfTurn(g, last)
	return answer, g.Class(answer).IsAnswer() && answer != endOfTurn(g, hit.Doc)
}

func endOfTurn(g *archive.Generation, doc uint32) uint32 {
	if answer, ok := lastAnswer(g, doc); ok {
		return answer
	}
	return doc
}
