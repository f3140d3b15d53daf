package attribution

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

// A batch is the facts of one file, being gathered.
type batch struct {
	facts   []byte
	ends    []uint32
	entries []entry
}

type entry struct {
	key   key
	owner uint32
}

func (b *batch) add(f *fact) {
	for _, k := range slices.Compact(f.keys()) {
		b.entries = append(b.entries, entry{k, uint32(len(b.ends))})
	}
	b.facts = f.append(b.facts)
	b.ends = append(b.ends, uint32(len(b.facts)))
}

func (b *batch) write(s Store) (blob.Draft, error) {
	slices.SortFunc(b.entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.owner, b.owner)) })
	keys, owners := make([]key, len(b.entries)), make([]uint32, len(b.entries))
	for i, e := range b.entries {
		keys[i], owners[i] = e.key, e.owner
	}
	w := blob.Create(s.FS, s.Dir, format)
	w.Put("facts", b.facts)
	w.Put("ends", blob.AsBytes(b.ends))
	w.Put("keys", blob.AsBytes(keys))
	w.Put("owners", blob.AsBytes(owners))
	return w.Finish()
}

// Writer gathers the facts of the records that follow an index.
type Writer struct {
	index *Index
	facts []*fact
	size  int
}

// Writer starts the next generation. The index stays open until it is published.
func (x *Index) Writer() *Writer { return &Writer{index: x} }

func (w *Writer) add(f *fact) {
	w.facts = append(w.facts, f)
	w.size += 200 + len(f.lines) + len(f.removed)
}

// Full reports whether it is time to publish.
func (w *Writer) Full() bool { return int64(w.size) >= tiers.Sealed }

// Publish adds the facts to the store, which then has that coverage. Small
// files before them are merged in, less the facts whose records are no longer
// current. It runs inside a blob.Guard.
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
		draft, err := w.gather(w.index.files[kept:], current).write(s)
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

func (w *Writer) gather(files []*blob.File, current func(Citation) bool) *batch {
	b := new(batch)
	for _, file := range files {
		for n := range file.Section("ends").Len() / 4 {
			if f := readFact(file, n); current(f.Citation) {
				b.add(f)
			}
		}
	}
	for _, f := range w.facts {
		b.add(f)
	}
	return b
}
