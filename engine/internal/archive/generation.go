package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/secret/known"
	"ctx/segment"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

// Generation is one published state of the store, open for reading: its manifest,
// and a history.Reader over the files that the manifest names. Goroutines may share it.
type Generation struct {
	Manifest
	*history.Reader

	manifest fs.FileInfo
	pins     atomic.Int32
	packs    *pack.Set
	segments []*segment.Segment
}

// openGeneration opens at once the files that a merge may remove. Sealed packs
// wait until they are needed, so that opening costs the same for any store.
func openGeneration(s shelf.Shelf, m Manifest, secrets *known.Set, withIndex bool) (*Generation, error) {
	g := &Generation{Manifest: m, packs: pack.NewSet(s.Dir, m.Packs)}
	g.pins.Store(1)
	var err error
	g.manifest, err = os.Stat(s.ManifestPath(m.Number))
	for i, p := range m.Packs {
		if err == nil && p.Size < packTiers.Sealed {
			err = g.packs.Open(i)
		}
	}
	var index *segment.Index
	if err == nil && withIndex {
		if index, err = g.openIndex(s); err != nil {
			err = fmt.Errorf("%w: %w", ErrIndex, err)
		}
	}
	if err != nil {
		g.Unpin()
		return nil, err
	}
	g.Reader = history.NewReader(g.packs, index, m.Dead, secrets, m.Machines())
	return g, nil
}

func (g *Generation) openIndex(s shelf.Shelf) (*segment.Index, error) {
	if g.Indexer != schema.Version {
		return nil, fmt.Errorf("another version of ctx built it: %w", blob.ErrVersion)
	}
	for _, p := range g.Segments {
		seg, err := segment.Open(s.Path(p.Name), schema.Columns())
		if err != nil {
			return nil, err
		}
		g.segments = append(g.segments, seg)
	}
	index := segment.NewIndex(g.segments)
	if index.Len() != int(g.Records()) {
		return nil, fmt.Errorf("it covers %d of %d records", index.Len(), g.Records())
	}
	index.SetDead(g.Dead)
	index.BreakTies(schema.ColTime, schema.ColID) // as CompareAge does
	return index, nil
}

// Unpin ends one use of the generation. The last one closes its files.
func (g *Generation) Unpin() {
	if g.pins.Add(-1) > 0 {
		return
	}
	for _, seg := range g.segments {
		seg.Close()
	}
	g.packs.Close()
}

// Release drops the generation's mapped pages from the resident set.
func (g *Generation) Release() {
	for _, seg := range g.segments {
		seg.Release()
	}
	g.packs.Release()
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
