package archive

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2"
	"golang.org/x/sync/errgroup"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/schema"
	"ctx/segment/storage/blob"
)

// rebuilt is the index of a range of records.
type rebuilt struct {
	drafts  []blob.Draft
	parts   []pack.Part
	revised []uint64
	learnt  schema.Secrets
}

func (r *rebuilt) extend(more rebuilt) {
	r.drafts = append(r.drafts, more.drafts...)
	r.parts = append(r.parts, more.parts...)
	r.revised = append(r.revised, more.revised...)
	r.learn(more.learnt)
}

func (r *rebuilt) learn(more schema.Secrets) {
	if r.learnt == nil {
		r.learnt = schema.Secrets{}
	}
	maps.Copy(r.learnt, more)
}

// Rebuild replaces the index with one made from the packs alone. It never
// opens the old index. progress is told of records done, from any goroutine.
func (s *Store) Rebuild(ctx context.Context, progress func(done, total int64)) error {
	err := Retry(ctx, func() error {
		return s.ViewPacks(func(g *Generation) error { return s.rebuild(ctx, g, progress) })
	})
	if err != nil {
		return err
	}
	return s.Compact(ctx, Thorough)
}

// indexAll indexes all the records on several workers. The caller discards the drafts, after an error too.
func (s *Store) indexAll(ctx context.Context, packs *pack.Set, records uint32, progress func(done, total int64)) (all rebuilt, err error) {
	const leastShare = 10_000 // records that are worth a worker and a segment
	total := uint64(records)
	shares := make([]rebuilt, min(uint64(blob.Workers()), 1+total/leastShare))
	var done atomic.Int64
	var workers errgroup.Group
	for i := range shares {
		from := total * uint64(i) / uint64(len(shares))
		to := total * uint64(i+1) / uint64(len(shares))
		workers.Go(func() error {
			return blob.Guard(func() error {
				return s.index(ctx, packs, uint32(from), uint32(to), &shares[i], func() {
					progress(done.Add(progressStep), int64(total))
				})
			})
		})
	}
	err = workers.Wait()
	for _, share := range shares {
		all.extend(share)
	}
	return all, err
}

func (s *Store) rebuild(ctx context.Context, g *Generation, progress func(done, total int64)) error {
	all, err := s.indexAll(ctx, g.packs, g.Records(), progress)
	defer func() { s.shelf.Discard(all.drafts...) }()
	if err != nil {
		return err
	}
	// What was published meanwhile is indexed under the lock, so that a busy
	// writer cannot keep a rebuild from ending.
	return s.shelf.Locked(ctx, func() error {
		return s.ViewPacks(func(latest *Generation) error {
			if err := s.writable(&latest.Manifest, &g.Manifest, all.drafts); err != nil {
				return err
			}
			if err := s.index(ctx, latest.packs, g.Records(), latest.Records(), &all, func() {}); err != nil {
				return err
			}
			next := latest.successor()
			next.Indexer = schema.Version
			next.Segments = slices.Clone(all.parts)
			next.Dead = roaring.New()
			if err := supersede(&next, nil, all.drafts, all.revised); err != nil {
				return err
			}
			if err := s.recoverKnown(&next, nil, all.learnt); err != nil {
				return err
			}
			return s.publish(&next, all.drafts)
		})
	})
}

const progressStep = 1024

// index adds the segments of a range of records to out, calling step after
// every progressStep records.
func (s *Store) index(ctx context.Context, packs *pack.Set, from, to uint32, out *rebuilt, step func()) error {
	x := schema.NewIndexer()
	for doc := range packs.Numbers(from, to) {
		r, content := packs.Decode(doc)
		x.AddRecord(r, content.Digest())
		if r.Revision > 1 {
			out.revised = append(out.revised, r.ID.Key())
		}
		if (doc-from)%progressStep == progressStep-1 {
			step()
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
		if isFull(x) || doc == to-1 {
			records := uint32(x.Len())
			draft, err := x.Write(s.shelf.FS, s.shelf.Dir)
			if err != nil {
				return err
			}
			out.drafts, out.parts = append(out.drafts, draft), append(out.parts, pack.PartOf(draft, records))
			x.Reset()
		}
	}
	out.learn(x.Secrets)
	return nil
}
