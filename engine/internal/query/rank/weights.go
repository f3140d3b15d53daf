package rank

import (
	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
)

// One set of weights serves all data. Each has a case in testdata that fails
// without it, and BenchmarkRelevance and BenchmarkQuestions measure a change.
const (
	phraseShare   = 0.5  // of the first stage's bonus for a path or the whole query
	nearWeight    = 0.3  // of the commoner word's IDF, for two words placed as in the query
	nearReach     = 8    // how many words out of place they may be
	leadWeight    = 0.55 // of a word's IDF, for opening a text
	headingWeight = 1.3  // of a word's IDF, for standing in the heading of a note's chunk
	leadReach     = 8.0  // the place in the text at which that has halved
	exactWords    = 4    // a query of this many words that occurs verbatim is a quotation

	injectedWeight    = 0.3  // of a message's weight, for what the agent's program put in
	writtenWeight     = 0.8  // for summaries, reasoning and notes
	toolWeight        = 0.55 // for tool calls and their output
	exactSessionShare = 0.1  // of what its other matches add, for a session with an exact match

	neighbourShare    = 0.25 // of the best adjacent message's score
	contextShare      = 0.4  // of the best score in an event's session
	eventContextShare = 0.7  // the same when single events are ranked, and nothing else tells that a session is on the topic

	unansweredPenalty = 0.6  // off a request that its session never answered
	remarkPenalty     = 0.15 // off what an agent says between tool calls

	repeatFactor = 0.4  // for output that an earlier event already had
	recencyNudge = 0.02 // for the newest candidate
	recencyDays  = 60.0 // the age at which the nudge has halved

	sessionShare  = 0.2   // of a session's second match; each further one counts half as much
	sessionWords  = 0.3   // for query words that only its other matches have
	lengthPenalty = 0.15  // for each factor of e by which a session is longer than shortSession
	shortSession  = 100.0 // events
	noteDecay     = 0.8   // for each further note on a page that also has history
)

// kindWeight favours what was said and concluded over what tools printed.
func kindWeight(c schema.Class) float64 {
	switch {
	case c.Has(record.Injected) && c.Type() != record.Summary:
		return injectedWeight
	case c.IsSaid(), c.IsSession():
		return 1
	case c.Type() == record.Summary, c.Type() == record.Reasoning, c.IsChunk():
		return writtenWeight
	default:
		return toolWeight
	}
}
