package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"golang.org/x/sync/errgroup"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/redact"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

// ErrNoCopy means that a folder holds neither a manifest nor a pack.
var ErrNoCopy = errors.New("it is not a ctx backup")

// Copy is a folder that holds a generation's manifest and packs and needs
// nothing else: a snapshot, a backup, or a store that a restore replaced.
type Copy struct {
	Manifest
	shelf  shelf.Shelf
	prefix bool // the copy is only the first few of its folder's packs
}

// OpenCopy reads the manifest in dir. If that is lost, the packs that still
// open make a Partial copy.
func OpenCopy(files vfs.FS, dir string) (*Copy, error) {
	c := &Copy{shelf: shelf.Shelf{FS: files, Dir: dir}}
	err := c.shelf.Read(func(stored shelf.Manifest) (err error) {
		if stored.Generation == 0 {
			return fmt.Errorf("%s: %w", dir, ErrNoCopy)
		}
		c.Manifest, err = decodeManifest(c.shelf, stored)
		return err
	})
	if errors.Is(err, blob.ErrCorrupt) || errors.Is(err, ErrNoCopy) && HoldsPacks(dir) {
		c.Manifest = Manifest{MinReader: storeVersion, MinWriter: storeVersion, Packs: loosePacks(dir), Partial: true}
		c.Number, err = c.shelf.Latest()
	}
	c.dropIndex()
	return c, err
}

func (m *Manifest) dropIndex() { m.Indexer, m.Segments, m.Dead = 0, nil, roaring.New() }

// HoldsPacks reports whether there is a pack directly in a folder.
func HoldsPacks(dir string) bool { return slices.ContainsFunc(namesIn(dir), pack.IsName) }

// loosePacks describes the packs in dir that open, oldest first.
func loosePacks(dir string) (parts []pack.Part) {
	written := map[string]int64{}
	for _, name := range namesIn(dir) {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil || !pack.IsName(name) {
			continue
		}
		part := pack.Part{Name: name, Size: info.Size()}
		p, err := pack.Open(filepath.Join(dir, name), part)
		if err != nil {
			continue
		}
		_ = blob.Guard(func() error { // a pack that cannot be counted is left out
			part.Records = p.Count()
			return nil
		})
		p.Close()
		if part.Records > 0 {
			parts, written[name] = append(parts, part), info.ModTime().UnixNano()
		}
	}
	slices.SortStableFunc(parts, func(a, b pack.Part) int { return cmp.Compare(written[a.Name], written[b.Name]) })
	return parts
}

// Dir is the copy's folder.
func (c *Copy) Dir() string { return c.shelf.Dir }

// Shelf is where the copy keeps its manifest and packs.
func (c *Copy) Shelf() shelf.Shelf { return c.shelf }

// Size is the bytes in the packs.
func (m *Manifest) Size() (size int64) {
	for _, p := range m.Packs {
		size += p.Size
	}
	return size
}

// RetryIfReplaced runs read, which uses the copy's packs. Meanwhile a forget may replace those
// packs, and so may a compaction if the copy is a live store. Then c takes on the new manifest,
// and read runs again. If the whole copy was removed, the error is ErrNoCopy.
func (c *Copy) RetryIfReplaced(read func() error) error {
	for {
		err := read()
		if !errors.Is(err, blob.ErrCorrupt) || c.prefix {
			return err
		}
		now, reopenErr := OpenCopy(c.shelf.FS, c.Dir())
		if reopenErr != nil {
			return reopenErr
		}
		if now.Number == c.Number {
			return err
		}
		*c = *now
	}
}

// Verify returns the first damage in the copy.
func (c *Copy) Verify(ctx context.Context, depth pack.Depth) error {
	return c.RetryIfReplaced(func() error { return c.verify(ctx, depth) })
}

func (c *Copy) verify(ctx context.Context, depth pack.Depth) error {
	if c.Partial {
		return &blob.CorruptError{Path: c.shelf.ManifestPath(c.Number), Reason: "the copy has lost its manifest or some records"}
	}
	for _, part := range c.Packs {
		if err := cmp.Or(ctx.Err(), pack.Check(c.shelf.Path(part.Name), part, depth)); err != nil {
			return err
		}
	}
	return nil
}

// copiesAtOnce lets one pack be copied or checked while another waits for the disk.
const copiesAtOnce = 4

// CopyTo makes the empty folder dir a Copy of the latest generation, while writers go on. peers
// are the folders of earlier copies: a pack that one of them holds is hard-linked from there, and
// the others are copied. Each is verified, or damage would pass from copy to copy. A copy never
// shares a file with the store, or one fault would damage both.
func (s *Store) CopyTo(ctx context.Context, dir string, peers []string) error {
	to := shelf.Shelf{FS: s.shelf.FS, Dir: dir}
	return s.ReadManifest(func(m Manifest) error {
		forgotten, err := s.Ledger(&m)
		if err != nil { // copies without a ledger would rotate away those that have one
			return err
		}
		copies, copying := errgroup.WithContext(ctx)
		copies.SetLimit(copiesAtOnce)
		for _, part := range m.Packs {
			copies.Go(func() error {
				if copying.Err() != nil || holds(to, part) || share(to, part, peers) {
					return copying.Err()
				}
				return copyPack(to.FS, s.shelf.Path(part.Name), to.Path(part.Name), part)
			})
		}
		if err := copies.Wait(); err != nil {
			return err
		}
		if err := s.copyKnown(dir); err != nil {
			return err
		}
		m.dropIndex()
		if forgotten.Len() == m.Forgets.Erased {
			return m.publish(to, nil)
		}
		// A forget was interrupted. The root may be read-only, so finish the forget in the copy.
		made := &Copy{Manifest: m, shelf: to}
		return made.Erase(ctx, redact.New(forgotten))
	})
}

// share hard-links a pack from the first peer that has it undamaged, and reports whether one did.
func share(to shelf.Shelf, part pack.Part, peers []string) bool {
	return slices.ContainsFunc(peers, func(peer string) bool {
		path := filepath.Join(peer, part.Name)
		return pack.Check(path, part, pack.Deep) == nil && to.FS.Link(path, to.Path(part.Name)) == nil
	})
}

// copyPack makes a verified copy of a pack, or none.
func copyPack(files vfs.FS, from, to string, part pack.Part) error {
	err := vfs.CopyFile(files, from, to)
	if err == nil {
		if err = pack.Check(to, part, pack.Deep); err != nil {
			_ = files.Remove(to) // no manifest names it
		}
	}
	if errors.Is(err, blob.ErrCorrupt) || errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(pack.Check(from, part, pack.Deep), err) // blame the original if the fault is its own
	}
	return err
}
