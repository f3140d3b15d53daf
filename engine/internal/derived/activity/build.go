package activity

import (
	"context"
	"errors"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/attribution"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/derived/lifecycle"
	"ctx/engine/internal/project"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/internal/tool"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

// ErrDamaged marks damage in the attribution index, which a rebuild repairs.
var ErrDamaged = errors.New("the attribution index is damaged")

// batchBytes is how many bytes of facts make a file. Larger files are not merged, which bounds a merge's memory.
const batchBytes = 4 << 20

// Set is one published state of the facts.
type Set = lifecycle.Set[*blob.File]

// Index returns the facts of a data root. They are quick to build again, so a purge drops them all.
func Index(files vfs.FS, root string) lifecycle.Index[*blob.File] {
	on := shelf.Shelf{FS: files, Dir: rootfiles.IndexDir(root, rootfiles.Attribution)}
	return lifecycle.Index[*blob.File]{
		Shelf:      on,
		Format:     attribution.Format(),
		Tiers:      shelf.Tiers{Fanout: 4, Floor: 64 << 10, Sealed: batchBytes},
		ErrDamaged: ErrDamaged,
		OpenFile:   func(path string) (*blob.File, error) { return blob.Open(path, attribution.Format()) },
		Wanted:     func(g *archive.Generation) *roaring.Bitmap { return numbers(0, g.Records()) },
		Merge: func(files []*blob.File, keep func(uint32) bool) (blob.Draft, error) {
			return attribution.Merge(on.FS, on.Dir, files, func(c attribution.Citation) bool {
				return keep(c.Call) && keep(c.Result)
			})
		},
	}
}

func numbers(from, to uint32) *roaring.Bitmap {
	docs := roaring.New()
	docs.AddRange(uint64(from), uint64(to))
	return docs
}

func conventions() attribution.Conventions {
	return attribution.Conventions{
		Remote: project.Remote,
		Patch:  func(patch string) []attribution.Edit { return editsOf(tool.ParsePatch(patch)) },
	}
}

// Facts returns a set in the form that answers questions.
func Facts(set *Set) *attribution.Index { return attribution.NewIndex(set.Files, conventions()) }

// CatchUp extracts facts from the records that the index lacks, oldest first. progress is told
// how many records are done.
func CatchUp(ctx context.Context, index lifecycle.Index[*blob.File], store *archive.Store, progress func(done, total int64)) error {
	return index.CatchUp(ctx, store, func(g *archive.Generation, _ *Set, pending *roaring.Bitmap) (lifecycle.Batch, error) {
		return Records{g}.drawBatch(ctx, index.Shelf, pending.Minimum(), progress)
	})
}

// drawBatch writes the facts of the records from first on, as many as fill a batch.
func (g Records) drawBatch(ctx context.Context, on shelf.Shelf, first uint32, progress func(done, total int64)) (lifecycle.Batch, error) {
	const pauseEvery = 1 << 14
	w := attribution.NewWriter(conventions())
	doc := first
	total := g.Records()
	for ; doc < total && w.Size() < batchBytes; doc++ {
		g.feed(w, doc)
		if doc%pauseEvery == pauseEvery-1 {
			if err := ctx.Err(); err != nil {
				return lifecycle.Batch{}, err
			}
			g.Release()
			progress(int64(doc), int64(total))
		}
	}
	progress(int64(doc), int64(total))
	batch := lifecycle.Batch{Covered: numbers(first, doc)}
	if w.Size() == 0 {
		return batch, nil
	}
	draft, err := w.Write(on.FS, on.Dir)
	batch.Files = []blob.Draft{draft}
	return batch, err
}
