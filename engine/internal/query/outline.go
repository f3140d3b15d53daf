package query

import (
	"cmp"
	"context"
	"slices"

	"ctx/engine/excerpt"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/query/wording"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

const (
	defaultOutlineTurns = 100
	turnLength          = 120
)

// OutlineRequest asks for the requests of a session: all of them, or the Limit nearest to a sequence number.
type OutlineRequest struct {
	ID    string
	Near  uint64
	Limit int // 100 by default
}

// Outline is some consecutive requests of a session.
type Outline struct {
	Turns          []Turn
	Earlier, Later int // how many were left out on each side
}

// Turn is a request in one line.
type Turn struct {
	Number    int // from 1
	EventID   record.ID
	Sequence  uint64
	Text      string
	Abandoned bool // a rewind took it back
}

// Outline lists a session's requests.
func (rd *Reader) Outline(ctx context.Context, req OutlineRequest) (outline Outline, err error) {
	if err := cmp.Or(ShowRequest{ID: req.ID}.Validate(), fault.InRange("limit", req.Limit, MaxLimit)); err != nil {
		return outline, err
	}
	limit := cmp.Or(req.Limit, defaultOutlineTurns)
	err = rd.viewSelection(ctx, Filter{Session: req.ID}, func(s *selection) error {
		g := s.g
		requests := slices.DeleteFunc(g.Timeline(s.only), func(doc uint32) bool { return !g.Class(doc).IsRequest() })
		near, _ := g.Seek(requests, req.Near)
		from := max(0, min(near-limit/2, len(requests)-limit))
		to := min(len(requests), from+limit)
		outline = Outline{Turns: make([]Turn, to-from), Earlier: from, Later: len(requests) - to}
		blob.Each(to-from, func(i int) {
			doc := requests[from+i]
			id, event := g.Event(doc)
			text := rd.PlainText(event)
			outline.Turns[i] = Turn{
				Number: from + i + 1, EventID: id, Sequence: event.Sequence, Abandoned: g.IsAbandoned(doc),
				Text: cmp.Or(wording.Request(text, turnLength), excerpt.Head(text, turnLength)),
			}
		})
		return ctx.Err()
	})
	return outline, err
}
