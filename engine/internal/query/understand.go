package query

import (
	"context"
	"time"

	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/query/phrase"
)

// Understood is the time and the project that a question names. Their events
// are favoured, and no others are left out.
type Understood struct {
	Query     string    `json:"query"` // the rest of the question, which was searched for
	Since     time.Time `json:"since,omitzero"`
	Until     time.Time `json:"until,omitzero"`
	Workspace string    `json:"workspace,omitempty"`
}

// understand has s favour what the query names, and returns the words that are left to search for.
func (rd *Reader) understand(ctx context.Context, s *selection, req SearchRequest) (rest string, understood *Understood, err error) {
	// An order by time has no place for favour, and a credential may be known only by the words around it.
	if req.Sort == "time" || rd.Mask(req.Query) != req.Query {
		return req.Query, nil, nil
	}
	q := phrase.ReadQuestion(req.Query, time.Now(), func(name string) bool {
		if name == "." {
			return len(rd.workspaceIn(ctx, s.g, name).Projects) > 0
		}
		return len(s.g.Places.Atlas().Named(name).Projects) > 0
	})
	if q.Rest == req.Query {
		return req.Query, nil, nil
	}
	var named []criteria
	if q.Period != (phrase.Period{}) {
		named = append(named, criteria{period: PeriodOf(q.Period)})
	}
	if q.Project != "" {
		named = append(named, criteria{Filter: Filter{Workspace: q.Project}, period: history.Always()})
	}
	for _, c := range named {
		favoured, err := rd.selectFrom(ctx, s.g, c)
		if err != nil {
			return "", nil, err
		}
		s.favoured = append(s.favoured, favoured.events())
	}
	return q.Rest, &Understood{q.Rest, q.Period.First, q.Period.Last, q.Project}, nil
}

// PeriodOf returns a period in words as one of history.
func PeriodOf(p phrase.Period) history.Period {
	period := history.Always()
	if !p.First.IsZero() {
		period.Since = p.First.UnixMilli()
	}
	if !p.Last.IsZero() {
		period.Until = p.Last.UnixMilli()
	}
	return period
}
