package archive

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/pack"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

const (
	// storeVersion is the newest manifest and record format that this program
	// reads and writes.
	storeVersion = 3
)

// Manifest describes one generation of Core. It is the JSON in a shelf
// manifest, whose attachment is Dead in roaring's portable form.
type Manifest struct {
	Number uint64 `json:"-"`
	// Store is random, and changes whenever record numbers may have changed
	// their meaning, as after a restore. Derived files name it.
	Store     string `json:"store"`
	MinReader int    `json:"min_reader"`
	MinWriter int    `json:"min_writer"`
	Published int64  `json:"published_unix_ms"`
	// Packs and Segments each cover all records, in order: a record's number is
	// its place in Packs, and its document has the same number.
	Packs    []pack.Part `json:"packs"`
	Indexer  int         `json:"indexer"` // the schema.Version of Segments
	Segments []pack.Part `json:"segments"`
	Forgets  Forgets     `json:"forgets,omitzero"`
	// Secrets is the least number of entries that the root's file of known credentials must have.
	// Fewer means that it is damaged.
	Secrets int `json:"secrets,omitzero"`
	Identity
	Exclusions
	// Partial marks a copy that was saved from damage and may lack records.
	Partial bool `json:"partial,omitzero"`
	// Dead holds the records that a later revision supersedes. Like the
	// segments it is derived.
	Dead *roaring.Bitmap `json:"-"`
}

// Records is how many records the generation holds, superseded ones included.
func (m *Manifest) Records() uint32 { return pack.CountRecords(m.Packs) }

func decodeManifest(s shelf.Shelf, stored shelf.Manifest) (Manifest, error) {
	m := Manifest{Number: stored.Generation, Dead: roaring.New()}
	err := json.Unmarshal(stored.Meta, &m)
	if m.MinReader > storeVersion {
		return m, fmt.Errorf("%s: %w", s.Dir, ErrNewer)
	}
	if err == nil {
		_, err = m.Dead.FromBuffer(stored.Attachment)
	}
	if err != nil {
		return m, &blob.CorruptError{Path: s.ManifestPath(m.Number), Reason: err.Error()}
	}
	return m, nil
}

func (m *Manifest) encode() (shelf.Manifest, error) {
	stored := shelf.Manifest{Generation: m.Number}
	for _, p := range slices.Concat(m.Packs, m.Segments) {
		stored.Files = append(stored.Files, p.Name)
	}
	var err error
	if stored.Meta, err = json.Marshal(m); err == nil {
		m.Dead.RunOptimize()
		stored.Attachment, err = m.Dead.ToBytes()
	}
	return stored, err
}

func (m *Manifest) publish(on shelf.Shelf, drafts []blob.Draft) error {
	stored, err := m.encode()
	if err != nil {
		return err
	}
	return on.Publish(stored, drafts...)
}

// successor returns a copy of m to change and publish.
func (m *Manifest) successor() Manifest {
	next := *m
	next.Number++
	next.MinReader = max(m.MinReader, storeVersion)
	next.MinWriter = max(m.MinWriter, storeVersion)
	next.Packs, next.Segments, next.Dead = slices.Clone(m.Packs), slices.Clone(m.Segments), m.Dead.Clone()
	return next
}
