package archive

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/internal/secret/known"
	"ctx/segment/storage/blob"
)

// How the store comes to know its credentials.
//
// The indexer recognises them, in an import or a rebuild. Whoever publishes its
// segment first adds their hashes to the root's known.Set, under the same lock.
// The set only grows, and a reader loads it after the manifest, so it has every
// value of every record that the reader can see.
//
// A document is made from its own record alone. So where a record has a credential with nothing around it
// that marks it as one, the index still has its words. history.Reader.Shows keeps those from being suggested.

// knownCache is the root's set as this process last read it.
type knownCache struct {
	mu   sync.Mutex
	read bool
	set  *known.Set
}

// Known returns the credentials to mask. It has those of every generation that the store has opened.
func (s *Store) Known() *known.Set {
	s.known.mu.Lock()
	defer s.known.mu.Unlock()
	if !s.known.read {
		s.known.set, _ = known.Load(s.root) // opening a generation reports the damage
		s.known.read = true
	}
	return s.known.set
}

// knownFor brings Known up to date with a manifest, and returns it.
func (s *Store) knownFor(m *Manifest) (*known.Set, error) {
	s.known.mu.Lock()
	defer s.known.mu.Unlock()
	if s.known.read && s.known.set.Len() == m.Secrets {
		return s.known.set, nil
	}
	set, err := s.loadKnown(m)
	if err == nil {
		s.known.set, s.known.read = set, true
	}
	return set, err
}

// loadKnown reads the root's set, which must have all the entries that m knows of.
// Text is never shown without it, so its loss is an ErrIndex, which Rebuild repairs.
func (s *Store) loadKnown(m *Manifest) (*known.Set, error) {
	set, err := known.Load(s.root)
	if err == nil && set.Len() < m.Secrets {
		err = &blob.CorruptError{Path: known.Path(s.root), Reason: "it is missing or has lost entries"}
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrIndex, err)
	}
	return set, nil
}

// addKnown adds to the root's set before next is published. The caller holds the lock.
func (s *Store) addKnown(next *Manifest, theirs *known.Set, values schema.Secrets) error {
	if theirs.Len()+len(values) == 0 {
		return nil
	}
	before, err := s.loadKnown(next)
	if err != nil {
		return err
	}
	after := before.Unite(theirs).With(values.Values())
	next.Secrets = after.Len()
	if after.Len() == before.Len() {
		return nil
	}
	return after.Save(s.shelf.FS, s.root)
}

// recoverKnown is addKnown for a rebuild or a restore, which must work whatever was lost.
func (s *Store) recoverKnown(next *Manifest, theirs *known.Set, values schema.Secrets) error {
	set := s.salvageKnown().Unite(theirs).With(values.Values())
	next.Secrets = set.Len()
	return set.Save(s.shelf.FS, s.root)
}

// salvageKnown returns every entry that can still be read in the root and its
// snapshots. Those of forgotten sessions cannot be learnt from the packs again.
func (s *Store) salvageKnown() *known.Set {
	all, _ := known.Load(s.root)
	snapshots := filepath.Join(s.root, rootfiles.Snapshots)
	for _, name := range namesIn(snapshots) {
		set, _ := known.Load(filepath.Join(snapshots, name))
		all = all.Unite(set)
	}
	return all
}

// known returns the set that came with a copy, which may be another data root.
// If that is damaged, the values that its packs name are still learnt from them.
func (c *Copy) known() *known.Set {
	set, _ := known.Load(rootfiles.SideFilesDir(c.Dir()))
	return set
}

// copyKnown gives a copy of the store the root's set.
func (s *Store) copyKnown(dir string) error {
	set, err := known.Load(s.root)
	if err != nil {
		set = s.salvageKnown()
	}
	return set.Save(s.shelf.FS, dir)
}

// adoptKnown adds another store's set to the root's.
func (s *Store) adoptKnown(ctx context.Context, theirs *known.Set) error {
	if ours := s.Known(); ours.Unite(theirs).Len() == ours.Len() {
		return nil
	}
	return s.amend(ctx, nil, nil, func(next *Manifest) error { return s.addKnown(next, theirs, nil) })
}
