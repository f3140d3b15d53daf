package query

import (
	"strings"

	"ctx/engine/internal/fault"
	"ctx/segment/analysis"
)

// MaxLimit is the most results of one search or listing.
const MaxLimit = 100_000

// Window says how much of an answer was returned.
type Window struct {
	Limit         int  `json:"limit"`
	Returned      int  `json:"returned"`
	MoreAvailable bool `json:"more_available"`
}

// unsearched says what part of a query no search by keyword can take into account, if any.
func unsearched(text string, q analysis.Query) string {
	switch {
	case q.Truncated:
		return "Only the first 1,024 words of the query were searched for."
	case len(q.Terms) == 0 && strings.TrimSpace(text) != "":
		return "The query has no words, and symbols are not indexed; use grep, or add a word that stands near them."
	default:
		return ""
	}
}

// checkQuery refuses what is past the limits, for a call whose answer has no place to say what it left out.
func checkQuery(text string) error {
	if len(text) > MaxQueryBytes || analysis.Parse(text).Truncated {
		return fault.New(fault.ErrInvalid, "the query is longer than the limit of %d bytes or %d words", MaxQueryBytes, analysis.MaxQueryWords)
	}
	return nil
}
