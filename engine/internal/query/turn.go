package query

import (
	"ctx/engine/internal/archive"
	"ctx/engine/internal/query/rank"
	"ctx/engine/internal/query/wording"
	"ctx/engine/record"
)

const (
	// onTopic is the least share of a hit's score that makes another match about the same thing.
	onTopic = 0.4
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

// lastWord returns the answer that ends the session's last turn on the topic,
// if that is a later turn than the hit's: a fix is often replaced by a better one.
func lastWord(g *archive.Generation, hit rank.Hit) (uint32, bool) {
	last, best := hit.Doc, hit.Parts.Keyword+hit.Parts.Meaning
	for _, other := range hit.Others {
		if g.Class(other.Doc).IsSaid() && other.Parts.Keyword+other.Parts.Meaning >= onTopic*best && g.Sequence(other.Doc) > g.Sequence(last) {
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
	if answer, ok := g.Conclusion(doc); ok {
		return answer
	}
	return doc
}
