// Package ingest brings Core up to date with the agents' sources. It finds
// them, passes over those that have not changed, and reads the rest on several
// workers, each of which publishes batches as it goes.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// Job says what to import.
type Job struct {
	// Find lists the sources to read, given the roots that Core remembers. It
	// also returns the roots that gave any.
	Find func(remembered []record.Root) ([]provider.Source, []record.Root, error)
	// Complete says that Find lists every source, so those that it leaves out may be gone.
	Complete bool
	// Until, if set, is when to stop reading and publish what has been read.
	Until time.Time
	// Quick leaves out the merges that take more than milliseconds.
	Quick bool
	// Progress is told of bytes read, from any goroutine.
	Progress func(done, total int64)
}

// Report says what an import did.
type Report struct {
	Sources int   `json:"sources"`      // found
	Read    int   `json:"sources_read"` // of those, the ones that had changed
	Bytes   int64 `json:"bytes_read"`
	Added   int   `json:"events_added"`
	Revised int   `json:"events_revised"`
	Behind  bool  `json:"behind,omitzero"` // time ran out first
}

// Run does a job.
func Run(ctx context.Context, store *archive.Store, job Job) (Report, error) {
	var report Report
	err := archive.Retry(ctx, func() error {
		var p *plan
		err := store.View(func(g *archive.Generation) (err error) {
			p, err = makePlan(g, job)
			if err == nil && len(g.Excluded) > 0 && len(p.changed) > 0 {
				err = previewPlaces(ctx, store, g, job, p)
			}
			return err
		})
		if err != nil {
			return err
		}
		report.Sources = p.found
		err = newRun(store, job, p, &report).do(ctx)
		report.Behind = report.Behind || p.partial
		if err == nil && p.places != nil { // what kept a session out must still do so when the checkout is gone
			err = store.MatchCommits(ctx)
		}
		return err
	})
	if err != nil {
		return report, err
	}
	if report.Read > 0 || !job.Quick {
		if err := store.Join(ctx); err != nil {
			return report, err
		}
	}
	effort := archive.Thorough
	if job.Quick {
		effort = archive.Quick
	}
	if report.Read > 0 {
		err = store.Compact(ctx, effort)
	}
	return report, err
}

// plan is the difference between the sources and Core.
type plan struct {
	found   int
	changed []task
	roots   []record.Root // new or changed
	gone    []record.ID   // cursors

	places  archive.ExpectedPlaces // if a workspace is excluded
	partial bool                   // time ran out while that was gathered, and changed lacks some sources
}

type task struct {
	provider.Source
	id    record.ID
	bytes int64 // about how much there is to read
	// replay is set if the Source is a copy, made from originals, of one that is gone.
	replay *replay
}

// Roots returns the places where history has ever been found.
func Roots(g *archive.Generation) (roots []record.Root) {
	for doc := range roaring.Values(g.Where(func(c schema.Class) bool { return c.Kind() == record.KindRoot })) {
		if root, ok := g.Record(doc).Body.(*record.Root); ok {
			roots = append(roots, *root)
		}
	}
	return roots
}

func makePlan(g *archive.Generation, job Job) (*plan, error) {
	remembered := Roots(g)
	sources, roots, err := job.Find(remembered)
	if err != nil {
		return nil, err
	}
	p := &plan{roots: slices.DeleteFunc(roots, func(r record.Root) bool { return slices.Contains(remembered, r) })}
	seen := make(map[uint64]bool, len(sources))
	var stamps map[uint64]uint64
	if job.Complete {
		stamps = stampsOf(g)
	}
	if job.Complete && !job.Quick {
		dropDoubtful(g, stamps)
	}
	for _, src := range sources {
		t := task{Source: src, id: record.SourceID(src.Provider.Name, src.Path), bytes: src.Size}
		if seen[t.id.Key()] { // roots may overlap
			continue
		}
		seen[t.id.Key()] = true
		if job.Complete && stamps[t.id.Key()] == src.Stamp || !job.Complete && isCurrent(g, t.id, src) {
			continue
		}
		if cursor := g.Cursor(t.id.Key()); cursor != nil && int64(cursor.Offset) <= src.Size {
			t.bytes -= int64(cursor.Offset)
		}
		p.changed = append(p.changed, t)
	}
	p.found = len(seen)
	// Largest first, so that no worker is left alone with a large one at the end.
	slices.SortStableFunc(p.changed, func(a, b task) int { return cmp.Compare(b.bytes, a.bytes) })
	if job.Complete {
		p.gone = findGone(g, seen)
	}
	return p, nil
}

// stampsOf returns each source's stamp by its key. One pass over the cursors
// is far cheaper than looking each one up among all records.
func stampsOf(g *archive.Generation) map[uint64]uint64 {
	cursors := g.Where(schema.Class.IsSource)
	stamps := make(map[uint64]uint64, cursors.GetCardinality())
	for doc := range roaring.Values(cursors) {
		stamps[g.Key(doc)] = g.Stamp(doc)
	}
	return stamps
}

// dropDoubtful takes out the stamps of sources whose cursors may have passed over records.
func dropDoubtful(g *archive.Generation, stamps map[uint64]uint64) {
	for doc := range roaring.Values(g.Where(schema.Class.HasProblem)) {
		if cursor, ok := g.Record(doc).Body.(*record.Cursor); ok && provider.MayLackRecords(cursor) {
			delete(stamps, g.Key(doc))
		}
	}
}

// IsCurrent reports that Core has all that a source holds.
func IsCurrent(g *archive.Generation, src provider.Source) bool {
	return isCurrent(g, record.SourceID(src.Provider.Name, src.Path), src)
}

func isCurrent(g *archive.Generation, id record.ID, src provider.Source) bool {
	doc, known := g.Find(id.Key())
	return known && g.Stamp(doc) == src.Stamp
}

func findGone(g *archive.Generation, seen map[uint64]bool) (gone []record.ID) {
	for doc := range roaring.Values(g.Where(func(c schema.Class) bool { return c.IsSource() && !c.IsGone() })) {
		if seen[g.Key(doc)] {
			continue
		}
		if cursor := g.Cursor(g.Key(doc)); cursor != nil {
			if _, err := os.Stat(cursor.Path); errors.Is(err, fs.ErrNotExist) {
				gone = append(gone, cursor.ID())
			}
		}
	}
	return gone
}
