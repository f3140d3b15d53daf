package activity

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"ctx/attribution"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/project"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/internal/tool"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

// ErrDamaged marks damage in the attribution index, which a rebuild repairs.
var ErrDamaged = errors.New("the attribution index is damaged")

// Store returns the attribution index of a data root.
func Store(fs vfs.FS, root string) attribution.Store {
	return attribution.Store{
		Shelf: shelf.Shelf{FS: fs, Dir: rootfiles.IndexDir(root, rootfiles.Attribution)},
		Conventions: attribution.Conventions{
			Remote: project.Remote,
			Patch:  func(patch string) []attribution.Edit { return editsOf(tool.ParsePatch(patch)) },
		},
	}
}

// View calls read with the index of a generation's store, which may be ahead of that generation or behind it.
func View(s attribution.Store, g *archive.Generation, read func(*attribution.Index) error) error {
	x, err := s.Open(g.Store)
	if attribution.IsDamage(err) {
		return fmt.Errorf("%w (%s)", ErrDamaged, err.Error())
	} else if err != nil {
		return err
	}
	defer x.Close()
	err = blob.Guard(func() error { return read(x) })
	if damage := new(blob.CorruptError); errors.As(err, &damage) && filepath.Dir(damage.Path) == s.Dir {
		return fmt.Errorf("%w (%s)", ErrDamaged, damage.Error())
	}
	return err
}

// CatchUp adds the records that the index lacks, publishing as it goes.
func CatchUp(ctx context.Context, s attribution.Store, from *archive.Store, progress func(done, total int64)) error {
	for more := true; more; {
		err := from.View(func(g *archive.Generation) error {
			more = !g.Erasing()
			if !more {
				return nil
			}
			s.Admit = func() error { return from.Unchanged(&g.Manifest) }
			return View(s, g, func(x *attribution.Index) error {
				more = x.Records < g.Records()
				if !more {
					return nil
				}
				return Records{g}.addBatch(ctx, x, progress)
			})
		})
		if err != nil && !errors.Is(err, attribution.ErrOvertaken) && !errors.Is(err, archive.ErrConflict) {
			return err
		}
	}
	return nil
}

func (g Records) addBatch(ctx context.Context, x *attribution.Index, progress func(done, total int64)) error {
	const pauseEvery = 1 << 14
	w, doc, total := x.Writer(), x.Records, g.Records()
	for ; doc < total && !w.Full(); doc++ {
		g.feed(w, doc)
		if doc%pauseEvery == pauseEvery-1 {
			if err := ctx.Err(); err != nil {
				return err
			}
			g.Release()
			progress(int64(doc), int64(total))
		}
	}
	progress(int64(doc), int64(total))
	return w.Publish(ctx, attribution.Coverage{Store: g.Store, Generation: g.Number, Records: doc}, g.Current)
}
