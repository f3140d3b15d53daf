package query

import (
	"cmp"
	"context"
	"slices"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/record"
)

// The modes of a transcript.
const (
	Lite = "lite" // each request and the answer that closed it, with tool traffic folded, less what was rewound
	Full = "full" // all but what the agent's program injected
	Log  = "log"  // every event
)

const (
	maxChars = 1 << 30
	// pageBytes bounds one Transcript when there is no budget. Next leads on.
	pageBytes = 16 << 20
	// eventFrame is about what a printed event takes besides its text.
	eventFrame = 60
)

// ShowRequest asks for a session, or for an event and those around it.
type ShowRequest struct {
	ID string `json:"id" jsonschema:"ctx's id or the agent's own, or a unique prefix"`
	// Provider picks the agent, if two use the same session id.
	Provider string `json:"provider,omitempty" jsonschema:"the agent, if two use the id"`
	// Mode is by default Lite for a session with a budget, and otherwise Log.
	Mode string `json:"mode,omitempty" jsonschema:"lite (requests and closing answers), full or log"`
	// Query picks the exchanges that match it best, and the parts of long texts that do.
	Query string `json:"query,omitempty" jsonschema:"show only what matches this best"`
	// At is the sequence number of an event whose exchange is shown, whatever Query matches.
	At   uint64 `json:"at,omitempty" jsonschema:"an event's sequence number"`
	Tail bool   `json:"tail,omitempty" jsonschema:"start from the end"`
	// From is the sequence number to start at; with Tail, the one to end at.
	From uint64 `json:"from,omitempty" jsonschema:"the sequence number to go on from"`
	// Offset is the character of the shown event's text to start at.
	Offset int `json:"offset,omitempty" jsonschema:"the character of the event's text to go on from"`
	// Before and After are how many neighbours of an event to show.
	Before int `json:"before,omitempty" jsonschema:"events to show before it"`
	After  int `json:"after,omitempty" jsonschema:"events to show after it"`
	// Revisions also shows what an event said before its source changed it.
	Revisions bool `json:"revisions,omitempty" jsonschema:"also show its earlier revisions"`
	MaxEvents int  `json:"max_events,omitempty" jsonschema:"the most events"`
	Team      bool `json:"team,omitempty" jsonschema:"what colleagues shared"`
	// Diffs gives the text of an edit as a diff, not as the strings of its call.
	Diffs bool `json:"-"`
	// MaxChars is about how much text the transcript may take when printed, or 0 for all of it.
	MaxChars int `json:"-"`
}

// Validate checks the request without touching storage.
func (r ShowRequest) Validate() error {
	if r.ID == "" {
		return fault.New(fault.ErrInvalid, "an id is required")
	}
	return cmp.Or(Filter{Provider: r.Provider}.Validate(), fault.OneOf("mode", r.Mode, Lite, Full, Log), checkQuery(r.Query),
		fault.InRange("max chars", r.MaxChars, maxChars), fault.InRange("max events", r.MaxEvents, maxChars), fault.InRange("offset", r.Offset, maxChars),
		fault.InRange("before", r.Before, MaxLimit), fault.InRange("after", r.After, MaxLimit))
}

// PicksExchanges reports a request for some of a session's exchanges, not for a page of it.
func (r ShowRequest) PicksExchanges() bool { return r.Query != "" || r.At > 0 }

// Transcript is some of a session's events, in order.
type Transcript struct {
	Session Session `json:"session"`
	Events  []Event `json:"events"`
	// Earlier and Later count the events of the mode that were left out on each
	// side. Previous and Next are the sequence numbers to go on from.
	Earlier  int    `json:"earlier_events,omitzero"`
	Later    int    `json:"later_events,omitzero"`
	Previous uint64 `json:"previous,omitzero"`
	Next     uint64 `json:"next,omitzero"`
	// OtherExchanges counts those that match the query but did not fit.
	OtherExchanges int `json:"other_exchanges,omitzero"`
	// Skipped counts the events of the mode, in the exchanges shown, that did not fit.
	Skipped int `json:"skipped_events,omitzero"`
	// Abandoned counts the events that the mode leaves out because a rewind took them back.
	Abandoned int       `json:"abandoned_events,omitzero"`
	Mode      string    `json:"mode"`
	Team      *FromTeam `json:"team,omitempty"`
}

// step is an event of a transcript, before its text is read.
type step struct {
	doc    uint32
	folded int // tool calls left out just before it
}

// stepsOf returns the events of a timeline that a mode shows.
func stepsOf(g *archive.Generation, timeline []uint32, mode string) (steps []step) {
	folded, open := 0, false // open: the last step is an answer that a later one may replace
	for _, doc := range timeline {
		switch class := g.Class(doc); {
		case mode == Log, mode == Full && (!class.Has(record.Injected) || class.Type() == record.Summary):
			steps = append(steps, step{doc: doc})
		case mode == Full:
		case class.Type() == record.ToolCall:
			folded++
		case class.IsAnswer() && open:
			last := &steps[len(steps)-1]
			*last, folded = step{doc, last.folded + folded}, 0
		case class.IsSaid(), class.IsChunk():
			steps, folded, open = append(steps, step{doc, folded}), 0, class.IsAnswer()
		}
	}
	return steps
}

// seekStep returns where a sequence number is, or would be, among steps.
func seekStep(g *archive.Generation, steps []step, sequence uint64) (int, bool) {
	return slices.BinarySearchFunc(steps, sequence, func(s step, at uint64) int { return cmp.Compare(g.Sequence(s.doc), at) })
}

// withLastCall ends the steps of a session that stopped amid tool calls with the last of those.
func withLastCall(g *archive.Generation, steps []step, timeline []uint32) []step {
	var calls []uint32
	for _, doc := range slices.Backward(timeline) {
		if len(steps) > 0 && doc == steps[len(steps)-1].doc {
			break
		}
		if g.Class(doc).Type() == record.ToolCall {
			calls = append(calls, doc)
		}
	}
	if len(calls) == 0 {
		return steps
	}
	return append(steps, step{calls[0], len(calls) - 1})
}

// ShowSession returns a session, or as much of it as the request allows. Even
// without a budget a very long one comes in pages: ask again from Next.
func (rd *Reader) ShowSession(ctx context.Context, req ShowRequest) (t Transcript, err error) {
	if err := req.Validate(); err != nil {
		return t, err
	}
	if req.Mode == "" {
		req.Mode = Log
		if req.MaxChars > 0 || req.PicksExchanges() {
			req.Mode = Lite
		}
	}
	err = rd.viewSelection(ctx, Filter{Session: req.ID, Provider: req.Provider}, func(s *selection) error {
		t = Transcript{Session: rd.sessionView(s.g, s.only), Events: []Event{}, Mode: req.Mode}
		if req.PicksExchanges() {
			return rd.showExchanges(s, req, &t)
		}
		timeline := s.g.Timeline(s.only)
		abandoned := s.g.Abandoned(s.only)
		if req.Mode == Lite {
			timeline, t.Abandoned = slices.DeleteFunc(timeline, abandoned.Contains), int(abandoned.GetCardinality())
		}
		rd.showPage(s.g, withLastCall(s.g, stepsOf(s.g, timeline, req.Mode), timeline), req, &t)
		return nil
	})
	return t, err
}

// showPage takes steps from one end until the budget is spent.
func (rd *Reader) showPage(g *archive.Generation, steps []step, req ShowRequest, t *Transcript) {
	from, found := seekStep(g, steps, req.From)
	if req.Tail && req.From == 0 {
		from = len(steps)
	} else if req.Tail && found {
		from++
	}
	to := from
	for chars, bytes := 0, 0; req.MaxEvents == 0 || to-from < req.MaxEvents; {
		next := to
		if req.Tail {
			next = from - 1
		}
		if next < 0 || next >= len(steps) || bytes > pageBytes && !req.Tail {
			break
		}
		event := rd.shownEvent(g, steps[next].doc, req)
		event.FoldedCalls = steps[next].folded
		if req.MaxChars > 0 {
			event.cut(nil, shareOf(event, req.MaxChars, len(steps)))
			chars += event.size()
			if chars > req.MaxChars && to > from {
				break
			}
		}
		t.Events, bytes = append(t.Events, event), bytes+len(event.Text)
		from, to = min(from, next), max(to, next+1)
	}
	if req.Tail {
		slices.Reverse(t.Events)
	}
	t.Earlier = from
	if from > 0 {
		t.Previous = g.Sequence(steps[from-1].doc)
	}
	t.Later = len(steps) - to
	if to < len(steps) {
		t.Next = g.Sequence(steps[to].doc)
	}
}

// shareOf is the most of a budget that one of n events may take.
func shareOf(event Event, budget, n int) int {
	parts := 4
	if event.Type == record.ToolCall || event.Type == record.ToolOutput || event.Injected {
		parts = 12
	}
	return max(budget/min(parts, n)-eventFrame, min(budget, 80))
}
