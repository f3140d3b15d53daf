// Package archive keeps the store, which the manual calls Core: a log of records in immutable packs, with the
// inverted index that is published beside them.
//
// A record is numbered when it is published and keeps that number. It leaves
// only when the user asks: a newer revision hides it from searches, no more.
// Packs and the manifest must open forever; segments are rebuilt from them.
//
// Readers use Store.View, take no lock and need no write access. Writers use a
// Writer, which builds outside the lock and finds out on Commit whether someone
// else got there first.
//
// The packages beneath it each do one job: pack is the file format, schema turns a
// record into a document, history looks things up, order merges two orders of events,
// join makes one session of several, and redact applies the ledger. Two more read a
// store from above: survey lists what a forget would erase, and credentials what is masked.
package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/project"
	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

var (
	// ErrNewer means that a newer ctx wrote the store.
	ErrNewer = pack.ErrNewer
	// ErrIndex marks a missing, outdated or damaged index, which Rebuild repairs.
	ErrIndex = history.ErrIndex
	// ErrConflict means that another writer changed what a write was built on.
	// Nothing was published, and the work can be done again.
	ErrConflict = errors.New("another writer changed the store")
)

// Store is Core in one data root. It is safe for concurrent use.
type Store struct {
	// Home is the user's home folder, if it is known. Set it before any use.
	Home string

	root  string
	shelf shelf.Shelf
	known knownCache

	mu      sync.Mutex
	current *Generation // kept open for the next reader
	// idle closes current when no reader has come for a while. An idle server
	// would otherwise keep forgotten bytes on the disk, and on Windows keep
	// writers from removing or replacing the files.
	idle *time.Timer
}

// Open returns the store in root. It touches nothing: each use finds out
// afresh whether there is one.
func Open(fs vfs.FS, root string) *Store {
	return &Store{root: root, shelf: shelf.Shelf{FS: fs, Dir: rootfiles.StoreDir(root)}}
}

// Dir is the folder that holds Core's files.
func (s *Store) Dir() string { return s.shelf.Dir }

// Shelf is where the store keeps its manifests, packs and segments.
func (s *Store) Shelf() shelf.Shelf { return s.shelf }

// Disk returns a fresh view of this machine's checkouts.
func (s *Store) Disk() *project.Disk { return &project.Disk{Home: s.Home} }

// Probe returns the error, if any, that keeps this process from writing.
func (s *Store) Probe() error { return s.shelf.Probe() }

// Close releases the files that no reader has pinned. The store can still be used.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keep(nil)
}

func (s *Store) keep(g *Generation) {
	if s.current != nil {
		s.current.Unpin()
	}
	s.current = g
}

// Pin returns the latest generation, open until Unpin.
func (s *Store) Pin() (*Generation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil || !s.isLatest(s.current) {
		s.keep(nil)
		g, err := s.open(true)
		if err != nil {
			return nil, err
		}
		s.keep(g)
	}
	if s.idle == nil {
		s.idle = time.AfterFunc(vfs.IdleHold, s.Close)
	} else {
		s.idle.Reset(vfs.IdleHold)
	}
	g := s.current
	g.pins.Add(1)
	if s.shelf.IsWriterWaiting() { // a server that is asked every second is never idle
		s.keep(nil)
	}
	return g, nil
}

// isLatest also notices a store that was replaced by one at the same number.
func (s *Store) isLatest(g *Generation) bool {
	number, err := s.shelf.Latest()
	if err != nil || number != g.Number {
		return false
	}
	info, err := os.Stat(s.shelf.ManifestPath(number))
	return err == nil && os.SameFile(info, g.manifest) && info.ModTime().Equal(g.manifest.ModTime())
}

// open opens the latest generation. Without its index, only records can be read.
func (s *Store) open(withIndex bool) (g *Generation, err error) {
	err = s.ReadManifest(func(m Manifest) (err error) {
		set, err := s.knownFor(&m)
		if err != nil && withIndex {
			return err
		}
		g, err = openGeneration(s.shelf, m, set, withIndex)
		return err
	})
	return g, err
}

// Manifest returns the latest manifest, and opens none of its files.
func (s *Store) Manifest() (latest Manifest, err error) {
	err = s.ReadManifest(func(m Manifest) error {
		latest = m
		return nil
	})
	return latest, err
}

// ReadManifest calls use with the latest manifest, and again if a writer removed a file that it needed.
func (s *Store) ReadManifest(use func(Manifest) error) error {
	return s.shelf.Read(func(stored shelf.Manifest) error {
		if stored.Generation == 0 {
			return s.whyEmpty()
		}
		m, err := decodeManifest(s.shelf, stored)
		if err != nil {
			return err
		}
		return use(m)
	})
}

// View runs read on the latest generation, inside a blob.Guard. It runs it
// again if a writer removed a file that read turned out to need, so read must
// be safe to repeat: it sets its results afresh and prints nothing.
func (s *Store) View(read func(*Generation) error) error {
	return s.view(s.Pin, read)
}

// ViewOnce is View for a read that cannot be repeated, such as one that prints as
// it goes. It first opens every pack, so that no writer can take one away.
func (s *Store) ViewOnce(read func(*Generation) error) error {
	var outcome error
	err := s.View(func(g *Generation) error {
		// Other damage is for read to meet, if it needs that pack.
		if err := g.packs.OpenAll(); shelf.MayBeRemoved(err) && !s.isLatest(g) {
			return err
		}
		outcome = blob.Guard(func() error { return read(g) })
		return nil
	})
	return cmp.Or(err, markIndexDamage(outcome))
}

// ViewPacks is View for work that must not depend on the index, which is nil.
func (s *Store) ViewPacks(read func(*Generation) error) error {
	return s.view(func() (*Generation, error) { return s.open(false) }, read)
}

func (s *Store) view(pin func() (*Generation, error), read func(*Generation) error) error {
	for {
		g, err := pin()
		if err != nil {
			return err
		}
		err = blob.Guard(func() error { return read(g) })
		overtaken := shelf.MayBeRemoved(err) && !s.isLatest(g)
		g.Unpin()
		if !overtaken {
			return markIndexDamage(markLostDraft(err))
		}
	}
}

// markLostDraft turns the error for a missing draft into ErrConflict, so that the work is done
// again. A forget removes every draft, even those of a writer that is still at work.
func markLostDraft(err error) error {
	failure, ok := errors.AsType[*fs.PathError](err)
	if !ok || !errors.Is(failure, fs.ErrNotExist) || !strings.HasPrefix(filepath.Base(failure.Path), vfs.TempPrefix) {
		return err
	}
	if _, gone := os.Stat(filepath.Dir(failure.Path)); gone != nil { // trying again would not help
		return err
	}
	return ErrConflict
}

// update takes the lock, lets edit change a copy of the latest manifest, and publishes that. The drafts are
// the files that edit adds; they are removed if it fails. base is the manifest that they were built on.
func (s *Store) update(ctx context.Context, base *Manifest, drafts []blob.Draft, edit func(latest *Generation, next *Manifest) error) error {
	defer s.shelf.Discard(drafts...)
	return s.shelf.Locked(ctx, func() error {
		return s.View(func(latest *Generation) error {
			if err := s.writable(&latest.Manifest, base, drafts); err != nil {
				return err
			}
			next := latest.successor()
			if err := edit(latest, &next); err != nil {
				return err
			}
			return s.publish(&next, drafts)
		})
	})
}

// amend is like update, but opens no file other than the manifest, so it works on a damaged
// store. With a nil base it follows whatever generation is the latest.
func (s *Store) amend(ctx context.Context, base *Manifest, drafts []blob.Draft, edit func(next *Manifest) error) error {
	defer s.shelf.Discard(drafts...)
	return s.shelf.Locked(ctx, func() error {
		latest, err := s.Manifest()
		if err != nil {
			return err
		}
		if err := s.writable(&latest, cmp.Or(base, &latest), drafts); err != nil {
			return err
		}
		next := latest.successor()
		if err := edit(&next); err != nil {
			return err
		}
		return s.publish(&next, drafts)
	})
}

// writable checks that drafts which were built on base may follow latest.
func (s *Store) writable(latest, base *Manifest, drafts []blob.Draft) error {
	if latest.MinWriter > storeVersion {
		return fmt.Errorf("%s: %w", s.shelf.Dir, ErrNewer)
	}
	if latest.Store != base.Store || latest.Forgets != base.Forgets || !latest.equal(base.Exclusions) {
		return ErrConflict
	}
	for _, d := range drafts {
		if _, err := os.Lstat(d.Path); err != nil { // removed as abandoned while its writer was suspended
			return ErrConflict
		}
	}
	return nil
}

func (s *Store) publish(m *Manifest, drafts []blob.Draft) error {
	s.Close() // Windows cannot remove the replaced files while this process has them open
	m.Published = time.Now().UnixMilli()
	s.identify(&m.Identity)
	if err := m.publish(s.shelf, drafts); err != nil {
		return err
	}
	return s.mark()
}

// Retry runs write until it ends with something other than ErrConflict. Each
// conflict is another writer's success, so the store as a whole moves on.
func Retry(ctx context.Context, write func() error) error {
	for {
		if err := write(); !errors.Is(err, ErrConflict) {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}
