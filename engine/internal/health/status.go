// Package health observes a data root and changes nothing: status, sources, stats and doctor.
package health

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/forget/erase"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/ingest/unread"
	"ctx/engine/internal/original"
	"ctx/engine/internal/query"
	"ctx/engine/internal/root"
	"ctx/engine/internal/upkeep"
	"ctx/engine/provider"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
)

// Observer observes one data root.
type Observer struct {
	*root.Root
	Products *derived.Products
	Eraser   *erase.Eraser
	Importer *ingest.Importer
	Reader   *query.Reader
	Upkeep   *upkeep.Upkeep
}

// Status is the state of a data root.
type Status struct {
	DataRoot    string              `json:"data_root"`
	Mode        string              `json:"mode"`
	Generation  uint64              `json:"generation"`
	PublishedAt time.Time           `json:"published_at"`
	Sessions    uint64              `json:"sessions"`
	Notes       uint64              `json:"notes"`
	Events      uint64              `json:"events"` // the notes' sections too
	Bytes       int64               `json:"core_bytes"`
	RootBytes   int64               `json:"root_bytes"` // with vectors, the model, snapshots and all else
	Refresh     Health              `json:"refresh"`
	Derived     []derived.Coverage  `json:"derived"`
	Originals   original.Coverage   `json:"originals"`
	Daemon      upkeep.DaemonStatus `json:"daemon"`
}

// Health is how the last refresh of each source went.
type Health struct {
	Sources uint64 `json:"sources"`
	// Troubled lists the sources with problems, then those that are gone, whose records stay.
	Troubled []ingest.SourceHealth `json:"problems"`
	Gone     uint64                `json:"sources_gone"`
}

// Problems counts the sources that exist and have problems.
func (h Health) Problems() int { return len(h.Troubled) - int(min(h.Gone, goneListed)) }

// goneListed bounds the vanished sources in a Status: in time, most sources are.
const goneListed = 20

// Status observes the root. It changes nothing.
func (ob *Observer) Status(ctx context.Context) (status Status, err error) {
	err = ob.View(ctx, func(g *archive.Generation) error {
		settings, err := ob.Settings()
		if err != nil {
			return err
		}
		count := func(is func(schema.Class) bool) uint64 { return g.Where(is).GetCardinality() }
		gone := ob.goneAndKept(g).ToArray()
		notes := g.Notes.All().GetCardinality()
		status = Status{
			DataRoot:    ob.Path,
			Mode:        settings.Index.Mode,
			Generation:  g.Number,
			PublishedAt: record.TimeOf(g.Published),
			Sessions:    count(schema.Class.IsSession) - notes,
			Notes:       notes,
			Events:      g.Events().GetCardinality(),
			Refresh:     Health{Sources: count(schema.Class.IsSource), Gone: uint64(len(gone)), Troubled: []ingest.SourceHealth{}},
			Derived: []derived.Coverage{{
				Name:    derived.Lexical,
				Enabled: true,
				Covered: uint64(g.Index.Len()),
				Total:   uint64(g.Records()),
			}},
		}
		for _, part := range slices.Concat(g.Packs, g.Segments) {
			status.Bytes += part.Size
		}
		status.Refresh.Troubled = append(status.Refresh.Troubled, ingest.UnreadHealth(unread.Saved(ob.Path))...)
		for _, doc := range append(g.Where(schema.Class.HasProblem).ToArray(), gone[max(0, len(gone)-goneListed):]...) {
			status.Refresh.Troubled = append(status.Refresh.Troubled, ingest.HealthOf(g, doc))
		}
		status.RootBytes = sizeOfRoot(ctx, ob.Path)
		status.Originals = ob.Upkeep.Originals.Coverage(g)
		status.Daemon = ob.Upkeep.Daemon()
		for _, p := range ob.Products.All() {
			status.Derived = append(status.Derived, p.Coverage(g))
		}
		return nil
	})
	return status, err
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
	Skipped []ingest.SourceHealth `json:"skipped,omitempty"`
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
func (ob *Observer) Sources(ctx context.Context) (all []AgentSources, err error) {
	err = ob.View(ctx, func(g *archive.Generation) error {
		all = ob.survey(ctx, ingest.Roots(g), func(src provider.Source) bool { return ingest.IsCurrent(g, src) })
		gone := ob.goneAndKept(g)
		for i := range all {
			all[i].count(g, gone)
		}
		return nil
	})
	if errors.Is(err, archive.ErrNoStore) {
		all, err = ob.survey(ctx, nil, func(provider.Source) bool { return false }), ctx.Err()
	}
	slices.SortStableFunc(all, func(a, b AgentSources) int {
		if a.Found() == b.Found() {
			return cmp.Compare(b.Events, a.Events)
		}
		if a.Found() {
			return -1
		}
		return 1
	})
	return all, err
}

func (ob *Observer) survey(ctx context.Context, remembered []record.Root, isCurrent func(provider.Source) bool) (all []AgentSources) {
	for _, p := range agents.All() {
		if ctx.Err() != nil {
			break
		}
		a := AgentSources{Provider: p.Name, Name: p.Title, Roots: []SourceRoot{}}
		for _, path := range ob.Importer.RootsOf(p, remembered) {
			_, err := os.Stat(path)
			found, _ := p.Find(path) // the last import's trouble is in Skipped
			found = ob.Importer.Own(p, path, found)
			root := SourceRoot{Path: path, Exists: err == nil, Sources: len(found)}
			for _, src := range found {
				root.Bytes += src.Size
				if !isCurrent(src) {
					root.Pending++
				}
			}
			a.Roots = append(a.Roots, root)
		}
		all = append(all, a)
	}
	return all
}

func (a *AgentSources) count(g *archive.Generation, gone *roaring.Bitmap) {
	for doc := range roaring.Values(g.OfProvider(a.Provider)) {
		switch class := g.Class(doc); {
		case class.IsSession():
			a.Sessions++
			a.Events += g.EventCount(doc)
		case gone.Contains(doc):
			a.Gone++
		case class.HasProblem():
			a.Skipped = append(a.Skipped, ingest.HealthOf(g, doc))
		}
	}
}

// goneAndKept returns the sources that are gone from disk, less those whose sessions were all forgotten.
func (ob *Observer) goneAndKept(g *archive.Generation) *roaring.Bitmap {
	gone := roaring.AndNot(g.Where(schema.Class.IsGone), g.Places.Elsewhere())
	forgotten, err := ledger.Load(ob.Path)
	if err != nil || gone.IsEmpty() || !forgotten.NamesSessions() { // Doctor reports a damaged ledger
		return gone
	}
	kept := roaring.New()
	for doc := range roaring.Values(gone) {
		if ingest.HealthOf(g, doc).Path != "" {
			kept.Add(doc)
		}
	}
	return kept
}
