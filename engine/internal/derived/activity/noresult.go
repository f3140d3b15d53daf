package activity

import (
	"ctx/attribution"
	"ctx/engine/internal/archive/history"
	"ctx/engine/record"
)

// Some agents record their tool calls but not the results. Such a call is cited
// as its own result, and earns at most the outcome "possible".

// LacksResults reports whether a call is in a turn for which no result at all was recorded.
// Where other calls have results, one without was interrupted or is still running.
func (g Records) LacksResults(call uint32) bool {
	const furthest = 32 // events, so that a long turn does not cost its length for each call
	for _, way := range [...]history.Direction{history.Earlier, history.Later} {
		steps := 0
		for doc := range g.Walk(call, way) {
			class := g.Class(doc)
			if class.Type() == record.ToolOutput {
				return false
			}
			steps++
			if class.IsRequest() || steps == furthest {
				break
			}
		}
	}
	_, answered := g.Partner(call)
	return !answered
}

// Pending implements attribution.Records. A call is over once the agent has gone on to say
// something in the same turn. No result is awaited for a call without an id, nor from Cursor.
func (g Records) Pending(c attribution.Citation) bool {
	if _, call := g.Event(c.Call); call.CallID == "" {
		return false
	}
	if s := g.Session(c.Session); s != nil && s.Provider == record.CursorProvider {
		return false
	}
	_, wentOn := g.Conclusion(c.Call)
	return !wentOn
}
