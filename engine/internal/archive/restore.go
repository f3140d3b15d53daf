package archive

import (
	"cmp"
	"context"
	"crypto/rand"
	"path/filepath"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/redact"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/forget/ledger"
	"ctx/segment/storage/blob"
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

// draftOf copies a pack from dir into the store's folder, as a draft.
func (s *Store) draftOf(dir string, part pack.Part) (blob.Draft, error) {
	draft := blob.Draft{Path: vfs.TempPath(s.shelf.Dir), Name: part.Name, Size: part.Size}
	return draft, copyPack(s.shelf.FS, filepath.Join(dir, part.Name), draft.Path, part)
}

// Restore makes the records of c the store's next generation, under a new Store id. It leaves out
// what the ledger l names. It does not need the old store, which may be damaged or gone. setAside
// runs under the lock, just before the old store is replaced.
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
	// A root that lost its store most likely restores its own backup.
	x.ByFolder = unreadable != nil || c.IsCopyOf(&replaced)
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
		next.Exclusions = next.plus(replaced.Exclusions)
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
