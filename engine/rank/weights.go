package rank

import (
	"ctx/engine/core"
	"ctx/engine/record"
)

// One set of weights serves all data. The relevance benchmark measures a change.
var (
	nearWeight      = tune("near", 0.35)     // of the commoner word's IDF, for two words placed as in the query
	nearReach       = tune("reach", 8)       // how many words out of place they may be
	neighbourShare  = tune("neighbour", 0.3) // of the best adjacent message's score
	sessionShare    = tune("share", 0.2)     // of a session's second match; each further one counts half as much
	sessionWords    = tune("words", 0.3)     // for query words that only its other matches have
	phraseShare     = tune("phrase", 0.5)    // of the first stage's bonus for a path or the whole query
	shareDecay      = tune("decay", 0.5)
	toolWeight      = tune("tool", 0.55)
	vectorNeighbour = tune("vn", 0)
	floorSlack      = tune("slack", 0)
)

const (
	exactWords    = 4    // a query of this many words that occurs verbatim is a quotation
	exactBonus    = 2.0  // lifts an exact match over any other, whose score is below it
	repeatPenalty = 0.4  // for output that an earlier event already had
	recencyNudge  = 0.02 // for the newest candidate
	recencyDays   = 60.0 // the age at which the nudge has halved
	noteDecay     = 0.8  // for each further note on a page that also has history
)

// kindWeight favours what was said and concluded over what tools printed.
func kindWeight(c core.Class) float64 {
	switch {
	case c.Has(record.Injected) && c.Type() != record.Summary:
		return 0.3
	case c.IsSaid(), c.IsSession():
		return 1
	case c.Type() == record.Summary, c.Type() == record.Reasoning, c.Type() == record.Note:
		return 0.8
	default:
		return toolWeight
	}
}
