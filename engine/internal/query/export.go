package query

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/interchange"
	"ctx/engine/internal/query/rank"
)

// ExportRequest says what to export. The zero value is all history and notes.
type ExportRequest struct {
	Filter
	// Query keeps the sessions that a search sorted by time would find.
	Query string
	// Events keeps only the events that match Query, not their whole sessions.
	Events bool
	// Refresh is as for a search, but by default an export in auto mode catches up fully.
	Refresh string
}

// Validate checks the request without touching storage.
func (r ExportRequest) Validate() error {
	return cmp.Or(checkQuery(r.Query), r.Filter.Validate(), ingest.ValidateRefresh(r.Refresh))
}

// ExportReport says what an export holds, and what it lacks.
type ExportReport struct {
	Sessions, Events int
	Masked           bool
	Corrections      []rank.Correction // of the query's spelling
	Freshness        ingest.Freshness
	Gaps             Gaps
}

// Export writes sessions, the oldest first, as ctx-history-jsonl-v1. It holds one
// event in memory at a time. If it is called through Reveal, importing the
// file gives the same records.
func (rd *Reader) Export(ctx context.Context, req ExportRequest, fresh ingest.Freshness, to io.Writer) (report ExportReport, err error) {
	w := interchange.NewWriter(to, rd.MaskEncoded, !rd.Reveals)
	report, err = rd.export(ctx, req, fresh,
		func(g *archive.Generation, key uint64) error {
			s := g.Session(key)
			s.Title = rd.MaskedTitle(s)
			return w.Session(s)
		},
		func(g *archive.Generation, doc uint32) error {
			id, event := g.Event(doc)
			event.Heading = rd.MaskShortened(event.Heading)
			return w.Event(id, event)
		})
	if err != nil {
		return report, err
	}
	return report, w.Flush()
}

// ExportViews is Export for a caller that writes its own format. Each session
// comes before its events, and an error from either function ends the export.
func (rd *Reader) ExportViews(ctx context.Context, req ExportRequest, fresh ingest.Freshness, session func(Session) error, event func(Event) error) (report ExportReport, err error) {
	return rd.export(ctx, req, fresh,
		func(g *archive.Generation, key uint64) error {
			view := rd.sessionView(g, key)
			rd.MaskAll(&view)
			return session(view)
		},
		func(g *archive.Generation, doc uint32) error {
			view := rd.eventView(g, doc)
			rd.MaskAll(&view)
			return event(view)
		})
}

func (rd *Reader) export(ctx context.Context, req ExportRequest, fresh ingest.Freshness, session func(*archive.Generation, uint64) error, event func(*archive.Generation, uint32) error) (ExportReport, error) {
	const releaseEvery = 1 << 12 // events, after which the pages that were read are given back
	report := ExportReport{Masked: !rd.Reveals}
	criteria, err := req.parse(time.Now())
	if err != nil {
		return report, err
	}
	err = rd.ViewOnce(ctx, func(g *archive.Generation) error {
		s, err := rd.selectFrom(ctx, g, criteria)
		if err != nil {
			return err
		}
		report.Freshness, report.Gaps = fresh.Of(g), rd.gapsOf(s, fresh)
		sessions, wanted := s.exported(req, &report)
		if rd.Mask(req.Query) != req.Query { // its words would give the credential away
			report.Corrections = nil
		}
		for _, key := range sessions {
			events := g.Timeline(key)
			if wanted != nil {
				events = slices.DeleteFunc(events, func(doc uint32) bool { return !wanted(doc) })
			}
			// A note without chunks was removed.
			if len(events) == 0 && (wanted != nil || g.Session(key).IsNote()) {
				continue
			}
			if err := session(g, key); err != nil {
				return err
			}
			report.Sessions++
			for _, doc := range events {
				if err := cmp.Or(ctx.Err(), event(g, doc)); err != nil {
					return err
				}
				report.Events++
				if report.Events%releaseEvery == 0 {
					g.Release()
				}
			}
		}
		return nil
	})
	return report, err
}

// exported returns the keys of the sessions to export, in order, and which of
// their events are wanted; nil for all.
func (s *selection) exported(req ExportRequest, report *ExportReport) (keys []uint64, wanted func(uint32) bool) {
	g, filter := s.g, s.events()
	sessions := g.Where(schema.Class.IsSession)
	if s.sessions != nil {
		sessions.And(s.sessions)
	}
	if s.narrowsClass() || s.period != history.Always() {
		wanted = filter.Passes
	}
	if strings.TrimSpace(req.Query) != "" {
		query, matches := rank.NewQuery(g, req.Query, nil), roaring.New()
		hits, _ := rank.Latest(g, rank.Request{Query: query, Filter: filter, Period: s.period, Limit: int(g.Records()), Events: req.Events})
		for _, hit := range hits {
			matches.Add(hit.Doc)
		}
		sessions.And(s.sessionsOf(matches))
		if req.Events {
			wanted = matches.Contains
		}
		report.Corrections = query.Corrections
	}
	started := map[uint64]int64{}
	for doc := range roaring.Values(sessions) {
		if key := g.Key(doc); !slices.Contains(s.excluded, key) {
			keys, started[key] = append(keys, key), g.Session(key).Started
		}
	}
	slices.SortFunc(keys, func(a, b uint64) int { return cmp.Or(cmp.Compare(started[a], started[b]), cmp.Compare(a, b)) })
	return keys, wanted
}
