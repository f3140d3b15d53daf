package semantic

import (
	"context"
	"errors"
	"slices"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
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

var tiers = shelf.Tiers{Fanout: 4, Floor: 256 << 10, Sealed: 512 << 20}

// Builder brings a root's vectors up to date with Core.
type Builder struct {
	Store *archive.Store
	Shelf shelf.Shelf
	Model *encoder.Model
	// Progress is told of records embedded.
	Progress func(done, total int64)

	centre []float32 // set by CatchUp, once there is something to embed
}

// Text returns what is embedded of an event. A vector's row names a range of it.
func Text(e *record.Event) string { return secret.Mask(excerpt.Plain(schema.Text(e))) }

// CatchUp embeds the records that lack vectors, newest first, publishing as it goes.
func (b Builder) CatchUp(ctx context.Context) error {
	if err := b.Shelf.FS.MkdirAll(b.Shelf.Dir); err != nil {
		return err
	}
	var done int64
	for more := true; more; {
		err := b.with(func(g *archive.Generation, set *Set) error {
			pending, _ := set.Pending(g)
			more = !pending.IsEmpty() && !g.Erasing()
			if !more {
				return nil
			}
			if b.centre == nil {
				var err error
				if b.centre, err = centreOf(b.Model); err != nil {
					return err
				}
			}
			total := done + int64(pending.GetCardinality())
			b.Progress(done, total)
			n, err := b.embedBatch(ctx, g, set, g.Newest(pending, history.Always(), func(uint32) bool { return true }, batchWindows))
			done += int64(n)
			b.Progress(done, total)
			return err
		})
		for due := more && err == nil; due; due = due && err == nil {
			err = b.with(func(g *archive.Generation, set *Set) (err error) {
				due, err = b.mergeOnce(ctx, g, set)
				return err
			})
		}
		if err != nil && !errors.Is(err, archive.ErrConflict) {
			return err
		}
	}
	return nil
}

func (b Builder) with(work func(*archive.Generation, *Set) error) error {
	return b.Store.View(func(g *archive.Generation) error {
		set, err := Open(b.Shelf, g, b.Model.ID())
		if err != nil {
			return err
		}
		defer set.Close()
		return Guard(func() error { return work(g, set) })
	})
}

// commit runs publish under the lock, unless the shelf or the store has changed under set.
func (b Builder) commit(ctx context.Context, set *Set, publish func() error) error {
	return b.Shelf.Locked(ctx, func() error {
		return b.Store.View(func(g *archive.Generation) error {
			if latest, err := b.Shelf.Latest(); err != nil {
				return err
			} else if latest != set.number || g.Store != set.binding.Store || g.Forgets != set.forgets || g.Erasing() {
				return archive.ErrConflict
			}
			return publish()
		})
	})
}

// embedBatch embeds and publishes the first of docs, and returns how many.
func (b Builder) embedBatch(ctx context.Context, g *archive.Generation, set *Set, docs []uint32) (int, error) {
	var rows []vector.Row
	var texts []string
	taken := 0
	for ; taken < len(docs) && len(rows) < batchWindows; taken++ {
		_, e := g.Event(docs[taken])
		text := Text(e)
		windows := b.Model.Windows(excerpt.Prefix(text, MaxWindows*2000))
		for _, w := range windows[:min(len(windows), MaxWindows)] {
			window := text[w.Start:w.End]
			if e.Heading != "" {
				window = secret.Mask(e.Heading) + "\n" + window
			}
			rows = append(rows, vector.Row{Doc: docs[taken], Start: uint32(w.Start), End: uint32(w.End), Hash: xxhash.Sum64String(window)})
			texts = append(texts, window)
		}
	}
	vectors, err := b.embed(ctx, set, rows, texts)
	if err != nil {
		return 0, err
	}
	var drafts []blob.Draft
	if len(rows) > 0 {
		draft, err := vector.Write(b.Shelf.FS, b.Shelf.Dir, b.centre, rows, vectors)
		if err != nil {
			return 0, err
		}
		defer b.Shelf.Discard(draft)
		drafts = append(drafts, draft)
	}
	set.Covered.AddMany(docs[:taken])
	err = b.commit(ctx, set, func() error { return set.publish(b.Shelf, len(set.names), len(set.names), drafts...) })
	if err != nil {
		return 0, err
	}
	return taken, nil
}

// embed returns a vector for each text, computing only those that are new.
func (b Builder) embed(ctx context.Context, set *Set, rows []vector.Row, texts []string) ([][]float32, error) {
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
			embedded, err := b.Model.Passages(passages)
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

func (b Builder) mergeOnce(ctx context.Context, g *archive.Generation, set *Set) (due bool, err error) {
	sizes := make([]int64, len(set.Files))
	for i, f := range set.Files {
		sizes[i] = f.Size()
	}
	from, to := tiers.Pick(sizes)
	if from == to {
		return false, nil
	}
	draft, err := vector.Merge(b.Shelf.FS, b.Shelf.Dir, b.centre, set.Files[from:to], func(row vector.Row) bool { return !g.Dead.Contains(row.Doc) })
	if err != nil {
		return false, err
	}
	defer b.Shelf.Discard(draft)
	return true, b.commit(ctx, set, func() error { return set.publish(b.Shelf, from, to, draft) })
}
