// Package health observes a data root and changes nothing: status, sources, stats and doctor.
package health

import (
	"context"
	"slices"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/forget/erase"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/ingest/unread"
	"ctx/engine/internal/original"
	"ctx/engine/internal/query"
	"ctx/engine/internal/root"
	"ctx/engine/internal/upkeep"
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

// goneListed is the most vanished sources that a Status lists. As agents delete their
// transcripts, most sources vanish in the end.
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
