package ingest

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// plan is the difference between the sources and Core.
type plan struct {
	found   int
	changed []task
	roots   []record.Root // new or changed
	gone    []record.ID   // cursors

	places  archive.ExpectedPlaces // if a workspace is excluded
	partial bool                   // time ran out while that was gathered, and changed lacks some sources
}

// task is one source to read.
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
	// The stamps are read first: a search may be using another core now, and the end of Find wants them all.
	var stamps map[uint64]uint64
	if job.Complete {
		stamps = stampsOf(g)
	}
	if job.Complete && !job.Quick {
		dropDoubtful(g, stamps)
	}
	remembered := Roots(g)
	sources, roots, err := job.Find(remembered)
	if err != nil {
		return nil, err
	}
	p := &plan{roots: slices.DeleteFunc(roots, func(r record.Root) bool { return slices.Contains(remembered, r) })}
	seen := make(map[uint64]bool, len(sources))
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
	cursors := g.SourceStamps()
	stamps := make(map[uint64]uint64, len(cursors))
	for _, cursor := range cursors {
		stamps[cursor.Key] = cursor.Stamp
	}
	return stamps
}

// dropDoubtful removes the stamps of the sources whose last reading may have missed records, so
// that they are read again.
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

// findGone returns the sources that Core knows, that were not found this time, and whose files no longer exist.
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
