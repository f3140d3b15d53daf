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

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/redact"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/forget/ledger"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

// stage opens packs that are not published yet, so that they can be indexed.
func (s *Store) stage(packs []pack.Part, drafts []blob.Draft) (*pack.Set, error) {
	staged := pack.NewSet(s.shelf.Dir, packs)
	for i, part := range packs {
		if at := slices.IndexFunc(drafts, func(d blob.Draft) bool { return d.Name == part.Name }); at >= 0 {
			if err := staged.OpenDraft(i, drafts[at]); err != nil {
				staged.Close()
				return nil, err
			}
		}
	}
	return staged, nil
}

// draftOf copies a pack to the store, unpublished.
func (s *Store) draftOf(dir string, part pack.Part) (blob.Draft, error) {
	draft := blob.Draft{Path: vfs.TempPath(s.shelf.Dir), Name: part.Name, Size: part.Size}
	return draft, copyPack(s.shelf.FS, filepath.Join(dir, part.Name), draft.Path, part)
}

// Restore makes a copy, less what l names, the store's next generation, under a
// new Store id. It reads nothing of the old one, which may be damaged or gone.
// setAside runs under the lock, just before the old one is replaced.
//
// l becomes the root's ledger, and its entries are then pending, as after BeginForget.
func (s *Store) Restore(ctx context.Context, c *Copy, l *ledger.Ledger, setAside func() error, progress func(done, total int64)) error {
	if err := s.makeFolders(); err != nil {
		return err
	}
	return c.RetryIfReplaced(func() error { return s.restore(ctx, c, l, setAside, progress) })
}

func (s *Store) restore(ctx context.Context, c *Copy, l *ledger.Ledger, setAside func() error, progress func(done, total int64)) error {
	replaced, unreadable := s.Manifest()
	x := redact.New(l)
	x.ByFolder = unreadable != nil || c.IsCopyOf(&replaced) // a root that lost its store is most likely given its own
	out, err := x.Rewrite(ctx, c.shelf, s.shelf, c.Packs)
	defer func() { s.shelf.Discard(out.Drafts...) }()
	if err = cmp.Or(err, out.Damage); err != nil {
		return err
	}
	for i, part := range c.Packs {
		if out.Packs[i] != part {
			continue
		}
		draft, err := s.draftOf(c.Dir(), part)
		out.Drafts = append(out.Drafts, draft)
		if err != nil {
			return err
		}
	}
	staged, err := s.stage(out.Packs, out.Drafts)
	if err != nil {
		return err
	}
	index, err := s.indexAll(ctx, staged, pack.CountRecords(out.Packs), progress)
	staged.Close()
	out.Drafts = append(out.Drafts, index.drafts...)
	next := Manifest{
		Store:      rand.Text(),
		MinReader:  max(c.MinReader, storeVersion),
		MinWriter:  max(c.MinWriter, storeVersion),
		Exclusions: c.Exclusions,
		Identity:   c.Identity,
		Forgets:    Forgets{Entered: l.Len()},
		Packs:      out.Packs,
		Indexer:    schema.Version,
		Segments:   index.parts,
		Dead:       roaring.New(),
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
			err = s.recoverKnown(&next, c.known(), index.learnt)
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
		return s.publish(&next, out.Drafts)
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
		if !pack.IsName(name) && from != s.shelf.ManifestPath(latest) {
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
	err = s.ReadManifest(func(m Manifest) error {
		before = nil
		for i, part := range m.Packs {
			err := cmp.Or(ctx.Err(), pack.Check(s.shelf.Path(part.Name), part, pack.Deep))
			if err == nil {
				continue
			}
			if latest, _ := s.shelf.Latest(); !errors.Is(err, blob.ErrCorrupt) || errors.Is(err, os.ErrNotExist) && latest != m.Number {
				return err
			}
			at := slices.IndexFunc(folders, func(dir string) bool {
				return pack.Check(filepath.Join(dir, part.Name), part, pack.Deep) == nil
			})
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
func (s *Store) putBack(ctx context.Context, base *Manifest, dir string, part pack.Part) error {
	draft, err := s.draftOf(dir, part)
	if err != nil {
		return err
	}
	return s.amend(ctx, base, []blob.Draft{draft}, func(*Manifest) error { return nil })
}

// EmptyCopy returns a Copy of no records.
func EmptyCopy() *Copy { return &Copy{shelf: shelf.Shelf{FS: vfs.OS{}}, prefix: true} }

// Verify returns the damage in the latest generation's files. That in a segment is an ErrIndex.
func (s *Store) Verify(ctx context.Context, depth pack.Depth) (damage []error) {
	err := s.ReadManifest(func(m Manifest) error {
		damage = nil
		for _, part := range m.Packs {
			if err := ctx.Err(); err != nil {
				return err
			}
			damage = append(damage, pack.Check(s.shelf.Path(part.Name), part, depth))
		}
		for _, part := range m.Segments {
			if depth == pack.Deep && m.Indexer == schema.Version {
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
