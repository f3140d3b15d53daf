package semantic

import (
	"context"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/derived/lifecycle"
	"ctx/engine/internal/secret"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/vector"
	"ctx/vector/encoder"
)

const (
	// batchWindows is about five seconds of work: the most that a kill can lose.
	batchWindows = 1000
	// shareWindows is what a worker takes at a time.
	shareWindows = 32
	// MaxWindows bounds the work for one message, at about 60,000 characters.
	// Longer ones are pasted logs, whose rest is left to keywords.
	MaxWindows = 64
)

// Text returns what is embedded of an event. A vector's row names a range of it.
func Text(e *record.Event) string { return secret.Mask(excerpt.Plain(schema.Text(e))) }

// CatchUp embeds the records that lack vectors, newest first. progress is told of records embedded.
func CatchUp(ctx context.Context, index lifecycle.Index[*vector.File], store *archive.Store, model *encoder.Model, progress func(done, total int64)) error {
	b := builder{shelf: index.Shelf, model: model, centre: sync.OnceValues(func() ([]float32, error) { return centreOf(model) })}
	// Files of release 0.1.0 each have their own centre, so a merge gives them the model's.
	index.Merge = func(files []*vector.File, keep func(uint32) bool) (blob.Draft, error) {
		centre, err := b.centre()
		if err != nil {
			return blob.Draft{}, err
		}
		return merge(b.shelf, centre, files, keep)
	}
	var done int64
	return index.CatchUp(ctx, store, func(g *archive.Generation, set *Set, pending *roaring.Bitmap) (lifecycle.Batch, error) {
		total := done + int64(pending.GetCardinality())
		progress(done, total)
		batch, err := b.embedBatch(ctx, g, set, g.Newest(pending, history.Always(), func(uint32) bool { return true }, batchWindows))
		if err == nil {
			done += int64(batch.Covered.GetCardinality())
			progress(done, total)
		}
		return batch, err
	})
}

type builder struct {
	shelf  shelf.Shelf
	model  *encoder.Model
	centre func() ([]float32, error)
}

// embedBatch embeds the first of docs, as many as fill a batch.
func (b builder) embedBatch(ctx context.Context, g *archive.Generation, set *Set, docs []uint32) (lifecycle.Batch, error) {
	var rows []vector.Row
	var texts []string
	taken := 0
	for ; taken < len(docs) && len(rows) < batchWindows; taken++ {
		_, e := g.Event(docs[taken])
		text := Text(e)
		windows := b.model.Windows(excerpt.Prefix(text, MaxWindows*2000))
		for _, w := range windows[:min(len(windows), MaxWindows)] {
			window := text[w.Start:w.End]
			if e.Heading != "" {
				window = secret.Mask(e.Heading) + "\n" + window
			}
			rows = append(rows, vector.Row{
				Doc:   docs[taken],
				Start: uint32(w.Start),
				End:   uint32(w.End),
				Hash:  xxhash.Sum64String(window),
			})
			texts = append(texts, window)
		}
	}
	batch := lifecycle.Batch{Covered: roaring.BitmapOf(docs[:taken]...)}
	vectors, err := b.embed(ctx, set, rows, texts)
	if err != nil || len(rows) == 0 {
		return batch, err
	}
	centre, err := b.centre()
	if err != nil {
		return batch, err
	}
	draft, err := vector.Write(b.shelf.FS, b.shelf.Dir, centre, rows, vectors)
	batch.Files = []blob.Draft{draft}
	return batch, err
}

// embed returns a vector for each text, computing only those that are new.
func (b builder) embed(ctx context.Context, set *Set, rows []vector.Row, texts []string) ([][]float32, error) {
	vectors, first := make([][]float32, len(rows)), map[uint64]int{}
	var todo []int
	for i, row := range rows {
		if _, seen := first[row.Hash]; seen {
			continue
		}
		first[row.Hash] = i
		for j := 0; j < len(set.Files) && vectors[i] == nil; j++ {
			vectors[i] = set.Files[j].Lookup(row.Hash)
		}
		if vectors[i] == nil {
			todo = append(todo, i)
		}
	}
	// Longest first, so that the workers end together.
	slices.SortFunc(todo, func(i, j int) int { return len(texts[j]) - len(texts[i]) })
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(blob.Workers())
	for share := range slices.Chunk(todo, shareWindows) {
		workers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			passages := make([]string, len(share))
			for k, i := range share {
				passages[k] = texts[i]
			}
			embedded, err := b.model.Passages(passages)
			for k, vector := range embedded {
				vectors[share[k]] = vector
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	for i, row := range rows {
		vectors[i] = vectors[first[row.Hash]]
	}
	return vectors, nil
}
