package health

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/ingest"
	"ctx/engine/provider"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
)

// AgentSources says where one agent's history was looked for, and what was found.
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
		all = ob.survey(ctx, nil, func(provider.Source) bool { return false })
		err = ctx.Err()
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

// survey lists the sources on disk, agent by agent.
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

// goneAndKept returns this machine's sources that are gone from disk, except those whose sessions were all forgotten.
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
