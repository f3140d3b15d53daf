package query

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/ingest"
	"ctx/engine/record"
)

// Gaps is the history that the agents have and an export lacks.
type Gaps struct {
	// Pending lists the sources with history that is not imported yet. With RefreshOff, none is looked at.
	Pending []string
	// Unread lists the sources and folders that could not be read, wholly or in part.
	Unread []ingest.SourceHealth
}

// gapsOf finds what a selection may lack. What is unread belongs to no known
// project or time, so only a provider or a session narrows it.
func (rd *Reader) gapsOf(s *selection, fresh ingest.Freshness) (gaps Gaps) {
	g := s.g
	var session *record.Session
	if s.Session != "" {
		session = g.Session(s.only)
	}
	concerns := func(provider, path string) bool {
		if session != nil {
			return record.SourceID(provider, path) == session.Source
		}
		return s.ContentScope != "notes" && (s.provider == "" || s.provider == provider)
	}
	for doc := range roaring.Values(g.Where(schema.Class.HasProblem)) {
		if health := ingest.HealthOf(g, doc); concerns(health.Provider, health.Path) {
			gaps.Unread = append(gaps.Unread, health)
		}
	}
	if fresh.State == ingest.Current || fresh.Refresh == ingest.RefreshOff {
		return gaps
	}
	reported := map[string]bool{}
	for _, health := range gaps.Unread {
		reported[health.Path] = true
	}
	sources, roots := rd.Importer.FindAll(nil, ingest.Roots(g))
	for _, root := range roots {
		if root.Problem != "" && !reported[root.Path] && concerns(root.Provider, root.Path) {
			gaps.Unread = append(gaps.Unread, ingest.RootHealth(&root))
		}
	}
	for _, src := range sources {
		if concerns(src.Provider.Name, src.Path) && !ingest.IsCurrent(g, src) {
			gaps.Pending = append(gaps.Pending, src.Path)
		}
	}
	slices.Sort(gaps.Pending)
	gaps.Pending = slices.Compact(gaps.Pending) // roots may overlap
	return gaps
}
