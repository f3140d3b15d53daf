package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"ctx/engine/internal/project"
	"ctx/engine/internal/secret/known"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

// Generation is one published state of Core, open for reading. Goroutines may
// share it. Its methods run inside a blob.Guard, as Store.View provides, and
// the records that they return stay valid after it is closed.
type Generation struct {
	Manifest
	Index *segment.Index
	Known *known.Set // the credentials to mask in its records

	shelf     shelf.Shelf
	manifest  fs.FileInfo
	pins      atomic.Int32
	readAhead atomic.Bool // has run once, which is when it pays
	segments  []*segment.Segment
	atlas     func() *project.Atlas
	firsts    []uint32 // the number of each pack's first record

	layouts  sync.Map                        // a record.Layout by its session's key
	outlined atomic.Pointer[map[uint64]bool] // see reordered

	mu    sync.Mutex
	packs []*pack
}

func newGeneration(s shelf.Shelf, m Manifest) *Generation {
	g := &Generation{Manifest: m, shelf: s, packs: make([]*pack, len(m.Packs))}
	g.pins.Store(1)
	g.atlas = sync.OnceValue(g.makeAtlas)
	first := uint32(0)
	for _, p := range m.Packs {
		g.firsts, first = append(g.firsts, first), first+p.Records
	}
	return g
}

// openGeneration opens at once the files that a merge may remove. Sealed packs
// wait until they are needed, so that opening costs the same for any store.
func openGeneration(s shelf.Shelf, m Manifest, withIndex bool) (*Generation, error) {
	g := newGeneration(s, m)
	var err error
	g.manifest, err = os.Stat(s.ManifestPath(m.Number))
	for i, p := range m.Packs {
		if err == nil && p.Size < packTiers.Sealed {
			g.packs[i], err = openPack(s.Path(p.Name), p)
		}
	}
	if err == nil && withIndex {
		if err = g.openIndex(); err != nil {
			err = fmt.Errorf("%w: %w", ErrIndex, err)
		}
	}
	if err != nil {
		g.Unpin()
		return nil, err
	}
	return g, nil
}

func (g *Generation) openIndex() error {
	if g.Indexer != indexVersion {
		return fmt.Errorf("another version of ctx built it: %w", blob.ErrVersion)
	}
	for _, p := range g.Segments {
		seg, err := segment.Open(g.shelf.Path(p.Name), columns())
		if err != nil {
			return err
		}
		g.segments = append(g.segments, seg)
	}
	g.Index = segment.NewIndex(g.segments)
	if g.Index.Len() != int(g.Records()) {
		return fmt.Errorf("it covers %d of %d records", g.Index.Len(), g.Records())
	}
	g.Index.SetDead(g.Dead)
	g.Index.BreakTies(colTime, colID) // as CompareAge does
	return nil
}

func checkSegment(path string) error {
	if err := blob.Check(path, segment.Format); err != nil {
		return fmt.Errorf("%w: %w", ErrIndex, err)
	}
	return nil
}

// markIndexDamage adds ErrIndex to damage that was found in a segment.
func markIndexDamage(err error) error {
	var damage *blob.CorruptError
	if !errors.Is(err, ErrIndex) && errors.As(err, &damage) && filepath.Ext(damage.Path) == "."+segment.Format.Kind {
		return fmt.Errorf("%w: %w", ErrIndex, err)
	}
	return err
}

// Unpin ends one use of the generation. The last one closes its files.
func (g *Generation) Unpin() {
	if g.pins.Add(-1) > 0 {
		return
	}
	for _, seg := range g.segments {
		seg.Close()
	}
	for _, p := range g.packs {
		if p != nil {
			p.Close()
		}
	}
}

// Release drops the generation's mapped pages from the resident set.
func (g *Generation) Release() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, seg := range g.segments {
		seg.Release()
	}
	for _, p := range g.packs {
		if p != nil {
			p.Release()
		}
	}
}

// locate returns the pack that holds a record, and the record's place in it.
func (g *Generation) locate(doc uint32) (*pack, uint32) {
	i, _ := slices.BinarySearch(g.firsts, doc+1)
	i--
	p, err := g.pack(i)
	if err != nil {
		blob.Abort(err)
	}
	return p, doc - g.firsts[i]
}

// pack returns the pack at that place in the manifest, and opens it if need be.
func (g *Generation) pack(i int) (p *pack, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.packs[i] == nil {
		g.packs[i], err = openPack(g.shelf.Path(g.Packs[i].Name), g.Packs[i])
	}
	return g.packs[i], err
}

// openPacks opens all the packs that it can.
func (g *Generation) openPacks() (failures error) {
	for i := range g.Packs {
		_, err := g.pack(i)
		failures = errors.Join(failures, err)
	}
	return failures
}

func (g *Generation) decode(doc uint32) (record.Record, record.Content) {
	p, i := g.locate(doc)
	return p.decode(i, p.stored(i))
}

// Record returns the record of that number.
func (g *Generation) Record(doc uint32) record.Record {
	r, _ := g.decode(doc)
	return r
}

// numbers counts from one record up to another for a long pass, keeping few
// pages resident.
func (g *Generation) numbers(from, to uint32) iter.Seq[uint32] {
	const releaseEvery = 1 << 14
	return func(yield func(uint32) bool) {
		for doc := from; doc < to && yield(doc); doc++ {
			if doc%releaseEvery == releaseEvery-1 {
				g.Release()
			}
		}
	}
}
