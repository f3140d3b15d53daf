package query

import (
	"cmp"
	"context"
	"slices"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/query/rank"
)

// ShowEvent returns an event with the neighbours that the request asks for.
func (rd *Reader) ShowEvent(ctx context.Context, req ShowRequest) (t Transcript, err error) {
	if err := req.Validate(); err != nil {
		return t, err
	}
	err = rd.View(ctx, func(g *archive.Generation) error {
		doc, err := findEvent(g, req.ID)
		if err != nil {
			return err
		}
		t = Transcript{Session: rd.sessionView(g, g.SessionKey(doc)), Mode: cmp.Or(req.Mode, Log)}
		docs := around(g, doc, req, t.Mode)
		find, budget := marksOf(g, req.Query), req.MaxChars
		if len(docs) > 1 {
			budget /= 2 // half for the event itself, half for its neighbours
		}
		for _, other := range docs {
			event := rd.shownEvent(g, other, req)
			switch {
			case other == doc:
				event.window(find, req.Offset, budget)
			case budget > 0:
				event.cut(find, max(80, budget/(len(docs)-1)-eventFrame))
			}
			t.Events = append(t.Events, event)
		}
		return nil
	})
	return t, err
}

func around(g *archive.Generation, doc uint32, req ShowRequest, mode string) []uint32 {
	side := func(way history.Direction, n int) (docs []uint32) {
		if n == 0 {
			return nil
		}
		for other := range g.Walk(doc, way) {
			if len(stepsOf(g, []uint32{other}, mode)) > 0 {
				docs = append(docs, other)
				if len(docs) == n {
					break
				}
			}
		}
		return docs
	}
	before, itself := side(history.Earlier, req.Before), []uint32{doc}
	slices.Reverse(before)
	if req.Revisions {
		itself = g.Revisions(g.Key(doc))
	}
	return slices.Concat(before, itself, side(history.Later, req.After))
}

func marksOf(g *archive.Generation, query string) marker {
	if query == "" {
		return nil
	}
	return rank.NewQuery(g, query, nil).Marks
}
