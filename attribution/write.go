package attribution

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"ctx/attribution/internal/facts"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

// Writer gathers the facts of the records that an index does not cover yet.
type Writer struct {
	index *Index
	facts []*facts.Fact
	size  int
}

// Writer starts the next generation. The index stays open until it is published.
func (x *Index) Writer() *Writer { return &Writer{index: x} }

// Add records what a tool call did. It keeps no reference to a.
func (w *Writer) Add(a *Activity) { w.add(facts.OfActivity(a, w.index.store.Conventions)) }

// AddCheckout records where a session started.
func (w *Writer) AddCheckout(c Checkout) { w.add(facts.OfCheckout(c, w.index.store.Conventions)) }

func (w *Writer) add(found []*facts.Fact) {
	const overhead = 200 // about what a fact takes besides its lines
	w.facts = append(w.facts, found...)
	for _, f := range found {
		w.size += overhead + len(f.Lines) + len(f.Removed)
	}
}

// Full reports whether it is time to publish.
func (w *Writer) Full() bool { return int64(w.size) >= tiers.Sealed }

// Publish adds the facts to the store, which then has that coverage. Small files
// at the end of the index are merged with them, dropping the facts whose records
// are no longer current. It runs inside a blob.Guard.
func (w *Writer) Publish(ctx context.Context, covered Coverage, current func(Citation) bool) error {
	s, before := w.index.store, w.index.manifest
	next := shelf.Manifest{Generation: before.Generation + 1, Files: before.Files}
	next.Meta, _ = json.Marshal(covered) // plain fields cannot fail
	if err := s.FS.MkdirAll(s.Dir); err != nil {
		return err
	}
	var drafts []blob.Draft
	if len(w.facts) > 0 {
		kept := w.unmerged()
		draft, err := w.gather(w.index.files[kept:], current).Write(s.FS, s.Dir)
		if err != nil {
			return err
		}
		defer s.Discard(draft)
		drafts, next.Files = append(drafts, draft), append(slices.Clone(before.Files[:kept]), draft.Name)
	}
	return s.Locked(ctx, func() error {
		if latest, err := s.Latest(); err != nil || latest != before.Generation {
			return cmp.Or(err, ErrOvertaken)
		}
		if s.Admit != nil {
			if err := s.Admit(); err != nil {
				return err
			}
		}
		return s.Publish(next, drafts...)
	})
}

// unmerged returns how many of the index's files stay as they are.
func (w *Writer) unmerged() int {
	var sizes []int64
	for _, f := range w.index.files {
		sizes = append(sizes, f.Size())
	}
	if from, to := tiers.Pick(append(sizes, int64(w.size))); to >= len(sizes) && from < to {
		return from
	}
	return len(sizes)
}

func (w *Writer) gather(files []*blob.File, current func(Citation) bool) *facts.Batch {
	b := new(facts.Batch)
	for _, file := range files {
		for f := range facts.All(file) {
			if current(f.Citation) {
				b.Add(f)
			}
		}
	}
	for _, f := range w.facts {
		b.Add(f)
	}
	return b
}
