package engine

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/core"
	"ctx/engine/ingest"
	"ctx/engine/ledger"
	"ctx/engine/provider"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
)

// Status is the state of a data root.
type Status struct {
	DataRoot    string       `json:"data_root"`
	Mode        string       `json:"mode"`
	Generation  uint64       `json:"generation"`
	PublishedAt time.Time    `json:"published_at"`
	Sessions    uint64       `json:"sessions"`
	Notes       uint64       `json:"notes"`
	Events      uint64       `json:"events"` // the notes' sections too
	Bytes       int64        `json:"core_bytes"`
	Refresh     Health       `json:"refresh"`
	Derived     []Coverage   `json:"derived"`
	Daemon      DaemonStatus `json:"daemon"`
}

// Health is how the last refresh of each source went.
type Health struct {
	Sources uint64 `json:"sources"`
	// Troubled lists the sources with problems, then those that are gone, whose records stay.
	Troubled []SourceHealth `json:"problems"`
	Gone     uint64         `json:"sources_gone"`
}

// Problems counts the sources that exist and have problems.
func (h Health) Problems() int { return len(h.Troubled) - int(min(h.Gone, goneListed)) }

// SourceHealth is one source that has a problem or is gone.
type SourceHealth struct {
	Provider string           `json:"provider"`
	Path     string           `json:"path"`
	Gone     bool             `json:"gone,omitzero"`
	Problems []record.Problem `json:"problems,omitempty"`
}

// goneListed bounds the vanished sources in a Status: in time, most sources are.
const goneListed = 20

// Status observes the root. It changes nothing.
func (e *Engine) Status() (status Status, err error) {
	defer e.exit(&status, &err)
	err = e.view(func(g *core.Generation) error {
		settings, err := e.settings()
		if err != nil {
			return err
		}
		count := func(is func(core.Class) bool) uint64 { return g.Where(is).GetCardinality() }
		gone, notes := e.goneAndKept(g).ToArray(), g.OfProvider(record.NotesProvider).GetCardinality()
		status = Status{
			DataRoot: e.root, Mode: settings.Index.Mode, Generation: g.Number, PublishedAt: timeOf(g.Published),
			Sessions: count(core.Class.IsSession) - notes, Notes: notes, Events: g.Events().GetCardinality(),
			Refresh: Health{Sources: count(core.Class.IsSource), Gone: uint64(len(gone)), Troubled: []SourceHealth{}},
			Derived: []Coverage{{Name: Lexical, Enabled: true, Covered: uint64(g.Index.Len()), Total: uint64(g.Records())}},
		}
		for _, part := range slices.Concat(g.Packs, g.Segments) {
			status.Bytes += part.Size
		}
		for _, doc := range append(g.Where(core.Class.HasProblem).ToArray(), gone[max(0, len(gone)-goneListed):]...) {
			status.Refresh.Troubled = append(status.Refresh.Troubled, healthOf(g, doc))
		}
		status.Daemon = e.Daemon()
		for _, p := range e.products() {
			status.Derived = append(status.Derived, p.coverage(g))
		}
		return nil
	})
	return status, err
}

func healthOf(g *core.Generation, doc uint32) SourceHealth {
	switch body := g.Record(doc).Body.(type) {
	case *record.Cursor:
		return SourceHealth{body.Provider, body.Path, body.Gone, body.Problems}
	case *record.Root:
		return rootHealth(body)
	default:
		return SourceHealth{}
	}
}

func rootHealth(root *record.Root) SourceHealth {
	return SourceHealth{Provider: root.Provider, Path: root.Path, Problems: []record.Problem{{Cause: root.Problem, Count: 1}}}
}

// AgentSources is what there is of one agent's history.
type AgentSources struct {
	Provider string       `json:"provider"`
	Name     string       `json:"name"`
	Roots    []SourceRoot `json:"roots"`
	Sessions uint64       `json:"sessions"` // in Core
	Events   uint64       `json:"events"`
	Gone     uint64       `json:"sources_gone"`
	// Skipped lists what could not be read, by source.
	Skipped []SourceHealth `json:"skipped,omitempty"`
}

// SourceRoot is one place where ctx looks.
type SourceRoot struct {
	Path    string `json:"path"`
	Exists  bool   `json:"exists"`
	Sources int    `json:"sources"`
	Bytes   int64  `json:"bytes"`
	Pending int    `json:"pending"` // sources that have changed since they were last read
}

// Found reports whether the agent has any history, on disk or in Core.
func (a AgentSources) Found() bool {
	return a.Sessions > 0 || slices.ContainsFunc(a.Roots, func(r SourceRoot) bool { return r.Sources > 0 })
}

// Sources reports on every agent that ctx knows, those with history first. It
// changes nothing, and works before there is a data root.
func (e *Engine) Sources() (all []AgentSources, err error) {
	defer e.exit(&all, &err)
	err = e.view(func(g *core.Generation) error {
		all = e.survey(ingest.Roots(g), func(src provider.Source) bool { return ingest.IsCurrent(g, src) })
		gone := e.goneAndKept(g)
		for i := range all {
			all[i].count(g, gone)
		}
		return nil
	})
	if errors.Is(err, ErrNoStore) {
		all, err = e.survey(nil, func(provider.Source) bool { return false }), nil
	}
	slices.SortStableFunc(all, func(a, b AgentSources) int {
		if a.Found() == b.Found() {
			return cmp.Compare(b.Events, a.Events)
		} else if a.Found() {
			return -1
		}
		return 1
	})
	return all, err
}

func (e *Engine) survey(remembered []record.Root, isCurrent func(provider.Source) bool) (all []AgentSources) {
	for _, p := range agents.All() {
		a := AgentSources{Provider: p.Name, Name: p.Title, Roots: []SourceRoot{}}
		for _, path := range e.rootsOf(p, remembered) {
			_, err := os.Stat(path)
			found, _ := p.Find(path) // the last import's trouble is in Skipped
			found = e.own(p, path, found)
			root := SourceRoot{Path: path, Exists: err == nil, Sources: len(found)}
			for _, src := range found {
				if root.Bytes += src.Size; !isCurrent(src) {
					root.Pending++
				}
			}
			a.Roots = append(a.Roots, root)
		}
		all = append(all, a)
	}
	return all
}

func (a *AgentSources) count(g *core.Generation, gone *roaring.Bitmap) {
	for doc := range roaring.Values(g.OfProvider(a.Provider)) {
		switch class := g.Class(doc); {
		case class.IsSession():
			a.Sessions++
			a.Events += g.EventCount(doc)
		case gone.Contains(doc):
			a.Gone++
		case class.HasProblem():
			a.Skipped = append(a.Skipped, healthOf(g, doc))
		}
	}
}

// goneAndKept returns the sources that are gone from disk, less those whose sessions were all forgotten.
func (e *Engine) goneAndKept(g *core.Generation) *roaring.Bitmap {
	gone := roaring.AndNot(g.Where(core.Class.IsGone), g.Elsewhere())
	forgotten, err := ledger.Load(e.root)
	if err != nil || gone.IsEmpty() || !forgotten.NamesSessions() { // Doctor reports a damaged ledger
		return gone
	}
	kept := roaring.New()
	for doc := range roaring.Values(gone) {
		if healthOf(g, doc).Path != "" {
			kept.Add(doc)
		}
	}
	return kept
}
