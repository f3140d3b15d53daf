package archive

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/forget/ledger"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

// stage opens packs that are not published yet, so that they can be indexed.
func (s *Store) stage(packs []Part, drafts []blob.Draft) (*Generation, error) {
	g := newGeneration(s.shelf, Manifest{Packs: packs})
	for i, part := range packs {
		if at := slices.IndexFunc(drafts, func(d blob.Draft) bool { return d.Name == part.Name }); at >= 0 {
			var err error
			if g.packs[i], err = openPack(drafts[at].Path, part); err != nil {
				g.Unpin()
				return nil, err
			}
		}
	}
	return g, nil
}

// draftOf copies a pack to the store, unpublished.
func (s *Store) draftOf(dir string, part Part) (blob.Draft, error) {
	draft := blob.Draft{Path: vfs.TempPath(s.shelf.Dir), Name: part.Name, Size: part.Size}
	return draft, copyPack(s.shelf.FS, filepath.Join(dir, part.Name), draft.Path, part)
}

// Restore makes a copy, less what l names, the store's next generation, under a
// new Store id. It reads nothing of the old one, which may be damaged or gone.
// setAside runs under the lock, just before the old one is replaced.
//
// l becomes the root's ledger, and the store is left Unsettled if it has entries.
func (s *Store) Restore(ctx context.Context, c *Copy, l *ledger.Ledger, setAside func() error, progress func(done, total int64)) error {
	if err := s.makeFolders(); err != nil {
		return err
	}
	return c.Steady(func() error { return s.restore(ctx, c, l, setAside, progress) })
}

func (s *Store) restore(ctx context.Context, c *Copy, l *ledger.Ledger, setAside func() error, progress func(done, total int64)) error {
	replaced, unreadable := s.Manifest()
	x := NewEraser(l)
	x.byFolder = unreadable != nil || c.IsCopyOf(&replaced) // a root that lost its store is most likely given its own
	out, err := x.erase(ctx, c.shelf, s.shelf, c.Packs)
	defer func() { s.shelf.Discard(out.drafts...) }()
	if err = cmp.Or(err, out.damage); err != nil {
		return err
	}
	for i, part := range c.Packs {
		if out.packs[i] != part {
			continue
		}
		draft, err := s.draftOf(c.Dir(), part)
		out.drafts = append(out.drafts, draft)
		if err != nil {
			return err
		}
	}
	g, err := s.stage(out.packs, out.drafts)
	if err != nil {
		return err
	}
	index, err := s.indexAll(ctx, g, progress)
	g.Unpin()
	out.drafts = append(out.drafts, index.drafts...)
	next := Manifest{
		Store: rand.Text(), MinReader: max(c.MinReader, storeVersion), MinWriter: max(c.MinWriter, storeVersion), Exclusions: c.Exclusions, Identity: c.Identity,
		Forgets: Forgets{Entered: l.Len()}, Packs: out.packs, Indexer: indexVersion, Segments: index.parts, Dead: roaring.New(),
	}
	if err == nil {
		err = supersede(&next, nil, index.drafts, index.revised)
	}
	if err != nil {
		return err
	}
	return s.shelf.Locked(ctx, func() error {
		latest, err := s.shelf.Latest()
		if err == nil {
			err = l.Save(s.shelf.FS, s.root)
		}
		if err == nil {
			err = s.relearn(&next, c.known(), index.learnt)
		}
		if err == nil {
			err = setAside()
		}
		if err != nil {
			return err
		}
		next.renew(replaced.Identity)
		next.Exclusions = next.Exclusions.plus(replaced.Exclusions)
		next.Number = max(latest, c.Number) + 1
		return s.publish(&next, out.drafts)
	})
}

// HasFiles reports whether anything is left of the store to set aside.
func (s *Store) HasFiles() bool { return HoldsPacks(s.shelf.Dir) }

// SetAside makes the empty folder dir a Copy of the store's files as they are,
// damaged or not. The caller holds the lock and is about to replace them.
func (s *Store) SetAside(dir string) error {
	latest, err := s.shelf.Latest()
	if err != nil {
		return err
	}
	for _, name := range namesIn(s.shelf.Dir) {
		from, to := s.shelf.Path(name), filepath.Join(dir, name)
		if !isPack(name) && from != s.shelf.ManifestPath(latest) {
			continue
		}
		if s.shelf.FS.Link(from, to) != nil {
			if err := vfs.CopyFile(s.shelf.FS, from, to); err != nil {
				return err
			}
		}
	}
	return s.copyKnown(dir)
}

// Mend puts back each damaged pack that one of the folders holds whole, and
// returns their names. If damage remains it also returns the history before it.
func (s *Store) Mend(ctx context.Context, folders []string) (mended []string, before *Copy, err error) {
	err = s.read(func(m Manifest) error {
		before = nil
		for i, part := range m.Packs {
			err := cmp.Or(ctx.Err(), checkPack(s.shelf.Path(part.Name), part, Deep))
			if err == nil {
				continue
			}
			if latest, _ := s.shelf.Latest(); !errors.Is(err, blob.ErrCorrupt) || errors.Is(err, os.ErrNotExist) && latest != m.Number {
				return err
			}
			at := slices.IndexFunc(folders, func(dir string) bool { return checkPack(filepath.Join(dir, part.Name), part, Deep) == nil })
			if at >= 0 {
				if err := s.putBack(ctx, &m, folders[at], part); err != nil {
					return err
				}
				mended = append(mended, part.Name)
			} else if before == nil {
				before = &Copy{Manifest: m, shelf: s.shelf, prefix: true}
				before.Packs = m.Packs[:i]
			}
		}
		return nil
	})
	return mended, before, err
}

// putBack publishes a generation too, so that readers let go of the damaged file.
func (s *Store) putBack(ctx context.Context, base *Manifest, dir string, part Part) error {
	draft, err := s.draftOf(dir, part)
	if err != nil {
		return err
	}
	return s.amend(ctx, base, []blob.Draft{draft}, func(*Manifest) error { return nil })
}

// EmptyCopy returns a Copy of no records.
func EmptyCopy() *Copy { return &Copy{shelf: shelf.Shelf{FS: vfs.OS{}}, prefix: true} }

// Verify returns the damage in the latest generation's files. That in a segment is an ErrIndex.
func (s *Store) Verify(ctx context.Context, depth Depth) (damage []error) {
	err := s.read(func(m Manifest) error {
		damage = nil
		for _, part := range m.Packs {
			damage = append(damage, cmp.Or(ctx.Err(), checkPack(s.shelf.Path(part.Name), part, depth)))
		}
		for _, part := range m.Segments {
			if depth == Deep && m.Indexer == indexVersion {
				damage = append(damage, checkSegment(s.shelf.Path(part.Name)))
			}
		}
		return errors.Join(damage...)
	})
	damage = slices.DeleteFunc(damage, func(err error) bool { return err == nil })
	if len(damage) == 0 && err != nil {
		return []error{err}
	}
	return damage
}
