package archive

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/schema"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

// Mend replaces each damaged pack with an undamaged file of the same name from one of the folders, and
// returns their names. If a pack cannot be mended, it also returns a Copy of the packs before that one.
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

// putBack copies a pack from dir over the store's damaged one. It publishes a new generation, so
// that readers let go of the damaged file.
func (s *Store) putBack(ctx context.Context, base *Manifest, dir string, part pack.Part) error {
	draft, err := s.draftOf(dir, part)
	if err != nil {
		return err
	}
	defer s.shelf.Discard(draft)
	// The lock is free between tries, since another writer may wait for it with the damaged file open.
	return s.shelf.WaitForReaders(func() error {
		s.Close()
		return s.amend(ctx, base, nil, func(*Manifest) error { return s.shelf.Replace(draft) })
	})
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
