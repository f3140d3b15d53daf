package attribution

import (
	"encoding/json"
	"errors"
	"io/fs"
	"slices"

	"ctx/attribution/internal/facts"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

// tiers also bounds memory: no file is built from much more than twice Sealed.
var tiers = shelf.Tiers{Fanout: 4, Floor: 64 << 10, Sealed: 4 << 20}

// ErrOvertaken means that another writer published first. Opening the index again and going on is safe.
var ErrOvertaken = errors.New("another process updated the attribution index")

// Coverage says which records the index was made from.
type Coverage struct {
	Store      string `json:"store"`
	Generation uint64 `json:"generation"`
	Records    uint32 `json:"records"` // all those with lower numbers
}

// Store is where an index is kept.
type Store struct {
	shelf.Shelf
	// Admit, if set, may refuse a publication. It runs under the lock.
	Admit func() error
	Conventions
}

// Index is one generation of facts. It is read inside a blob.Guard.
type Index struct {
	Coverage
	store    Store
	manifest shelf.Manifest
	files    []*blob.File
}

// Open opens the index of the named store of records. One that is missing, or
// was made from another store or by another version, opens empty.
func (s Store) Open(records string) (*Index, error) {
	var x *Index
	err := s.Read(func(m shelf.Manifest) error {
		x = &Index{Coverage: Coverage{Store: records}, store: s, manifest: shelf.Manifest{Generation: m.Generation}}
		var covered Coverage
		if json.Unmarshal(m.Meta, &covered) != nil || covered.Store != records {
			return nil
		}
		for _, name := range m.Files {
			f, err := blob.Open(s.Path(name), facts.Format)
			if err != nil {
				x.Close()
				if errors.Is(err, blob.ErrVersion) {
					return nil
				}
				return err
			}
			x.files = append(x.files, f)
		}
		x.Coverage, x.manifest = covered, m
		return nil
	})
	return x, err
}

// IsDamage reports whether err says that the index has to be rebuilt.
func IsDamage(err error) bool {
	return errors.Is(err, blob.ErrCorrupt) || errors.Is(err, fs.ErrNotExist)
}

// Close releases the index's files.
func (x *Index) Close() {
	for _, f := range x.files {
		f.Close()
	}
	x.files = nil
}

// find returns the facts with that key, oldest record first.
func (x *Index) find(k facts.Key) (found []*facts.Fact) {
	for _, file := range x.files {
		found = slices.AppendSeq(found, facts.Find(file, k))
	}
	return found
}
