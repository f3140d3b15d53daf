package archive

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/project"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/storage/blob"
)

// Writer builds batches of records and publishes each as a generation. It
// gives out revisions and sequence numbers, and drops what Core already has.
//
// A Writer is for one goroutine, inside a blob.Guard, as Store.Write provides.
// It keeps none of the strings that it is given.
type Writer struct {
	store *Store
	base  *Generation // what the batch is built on

	reading    *Reading
	unarranged []*Session
	disputes   []*dispute
	disputed   map[uint64]*dispute // the latest of each event, by its key
	cursors    []string            // encoded, and held back until the disputes are resolved
	heldBytes  int                 // of raws and disputes

	ledger         *ledger.Ledger
	exclusions     Exclusions
	exclusion      *project.Exclusion // judges by them; made on first use
	expectedPlaces ExpectedPlaces
	foreign        bool // it is merging another root's history, to which the ledger's folder entries do not apply
	disk           *project.Disk
	links          map[record.ID]*record.Link // those that a merge has stored
	leftOut        map[record.ID]bool         // the sessions of which it has refused any event
	raws           []*record.Raw              // held back until Commit

	receipt *Receipt // while it merges a Parcel

	batch    batch
	buffer   []byte
	written  map[record.ID]version
	revised  []uint64 // keys of the batch's records that supersede another
	expected []record.ID
	sessions map[record.ID]*Session
	order    []*Session

	// Added counts the new events so far, and Revised the changed ones.
	Added, Revised int
	Credits        Credits
}

// version is the state of a record that its next revision depends on.
type version struct {
	revision uint32
	digest   uint64
	sequence uint64
	output   int // the length of a tool's output, if it is in the batch
}

// mayBeFullerThan reports that e may be a stub of the output that v stands for.
func (v version) mayBeFullerThan(e *record.Event) bool { return len(e.Text) < v.output }

// Write runs write with a new Writer. What write leaves uncommitted is dropped.
func (s *Store) Write(write func(*Writer) error) error {
	w := &Writer{
		store:    s,
		batch:    batch{shelf: s.shelf, indexer: schema.NewIndexer()},
		disk:     s.Disk(),
		links:    map[record.ID]*record.Link{},
		Credits:  Credits{},
		written:  map[record.ID]version{},
		sessions: map[record.ID]*Session{},
		disputed: map[uint64]*dispute{},
		leftOut:  map[record.ID]bool{},
	}
	if err := w.rebase(); err != nil {
		return err
	}
	defer func() {
		w.reset()
		w.base.Unpin()
	}()
	err := blob.Guard(func() error { return write(w) })
	if errors.Is(err, fs.ErrNotExist) && errors.Is(s.Unchanged(&w.base.Manifest), ErrConflict) { // a forget took its packs
		return ErrConflict
	}
	return markIndexDamage(markLostDraft(err))
}

// rebase moves the Writer to the latest generation.
func (w *Writer) rebase() error {
	base, err := w.store.Pin()
	if err != nil {
		return err
	}
	// The ledger is read after the manifest, so that it has at least the entries that base counts.
	if w.ledger, err = w.store.Ledger(&base.Manifest); err != nil {
		base.Unpin()
		return err
	}
	if w.base != nil {
		w.base.Unpin()
	}
	if !w.exclusions.equal(base.Exclusions) {
		w.exclusions, w.exclusion = base.Exclusions, nil
	}
	w.base = base
	return nil
}

// Base is the generation that the batch is built on. Commit replaces it.
func (w *Writer) Base() *Generation { return w.base }

// Full reports that the batch has used its share of memory and should be committed.
func (w *Writer) Full() bool { return w.batch.full || w.heldBytes >= batchMemory/8 }

// Put stores a cursor, root or raw record, unless Core already has the same.
// Commit fails with ErrConflict if another writer changes it first.
// Forgotten text is taken out of body.
func (w *Writer) Put(id record.ID, body record.Body) {
	w.ledger.Clean(body)
	if cursor, ok := body.(*record.Cursor); ok && w.conceals(id, cursor) {
		cursor.Conceal()
	}
	if raw, ok := body.(*record.Raw); ok {
		w.putRaw(raw)
	} else if body.Kind() == record.KindCursor && len(w.disputes) > 0 {
		stored, _ := record.Append(nil, record.Record{ID: id, Body: body})
		w.cursors = append(w.cursors, string(stored))
	} else {
		w.put(id, body)
	}
}

func (w *Writer) put(id record.ID, body record.Body) {
	w.expected = append(w.expected, id)
	if before, changed := w.compare(id, body); changed {
		w.add(record.Record{ID: id, Revision: before.revision + 1, Body: body}, 0)
	}
}

// compare returns the current version of a record, zero if there is none, and
// whether body differs from it.
func (w *Writer) compare(id record.ID, body record.Body) (before version, changed bool) {
	before, inBatch := w.written[id]
	var doc uint32
	if !inBatch {
		var stored bool
		doc, stored = w.base.Find(id.Key())
		if !stored {
			return version{}, true
		}
		before = version{digest: w.base.Digest(doc), sequence: w.base.Arrival(doc)}
	}
	digest := w.digest(body)
	if !inBatch && digest != before.digest {
		// Only now is the record worth reading. The index has no digest of a cursor or a session.
		r, content := w.base.packs.Decode(doc)
		before.revision, before.digest = r.Revision, content.Digest()
	}
	return before, digest != before.digest
}

func (w *Writer) digest(body record.Body) (digest uint64) {
	w.buffer, digest = record.Append(w.buffer[:0], record.Record{Body: body})
	return digest
}

func (w *Writer) add(r record.Record, sequence uint64) version {
	stored := version{revision: r.Revision, digest: w.batch.add(r), sequence: sequence}
	if e, ok := r.Body.(*record.Event); ok && e.Type == record.ToolOutput {
		stored.output = len(e.Text)
	}
	w.written[r.ID] = stored
	if r.Revision > 1 {
		w.revised = append(w.revised, r.ID.Key())
	}
	return stored
}

// Commit publishes the batch, if it holds anything, and starts the next. After
// an error the Writer must not be used again.
func (w *Writer) Commit(ctx context.Context) error {
	w.Arrange(Coverage{})
	// A dispute with an event of the same batch takes a second one, in which that
	// event can be read. The cursors go in the last, so a crash loses no dispute.
	for {
		w.resolveDisputes()
		if err := w.commitBatch(ctx); err != nil || len(w.disputes) == 0 {
			return err
		}
	}
}

func (w *Writer) commitBatch(ctx context.Context) error {
	if len(w.disputes) == 0 {
		for _, stored := range w.cursors {
			r, _, _ := record.Decode(stored) // Put has encoded it
			w.Put(r.ID, r.Body)
		}
		w.cursors = nil
	}
	w.storeRaws()
	for _, s := range w.order {
		s.finish()
		s.store()
	}
	if w.batch.records > 0 {
		if err := w.publish(ctx); err != nil {
			return err
		}
	}
	w.reset()
	return w.rebase()
}

func (w *Writer) publish(ctx context.Context) error {
	records := w.batch.records
	packed, index, err := w.batch.finish()
	if err != nil {
		return err
	}
	var first uint32 // the number of the batch's first record
	err = w.store.update(ctx, &w.base.Manifest, []blob.Draft{packed, index}, func(latest *Generation, next *Manifest) error {
		first = latest.Records()
		if latest.Number != w.base.Number &&
			slices.ContainsFunc(w.expected, func(id record.ID) bool { return !sameRevision(id, w.base, latest) }) {
			return ErrConflict
		}
		if err := w.store.addKnown(next, nil, w.batch.indexer.Secrets); err != nil {
			return err
		}
		next.Exclusions = w.exclusions
		next.Packs = append(next.Packs, pack.PartOf(packed, records))
		next.Segments = append(next.Segments, pack.PartOf(index, records))
		return supersede(next, latest.segments, []blob.Draft{index}, w.revised)
	})
	if err == nil && w.receipt != nil {
		w.receipt.Held.AddRange(uint64(first), uint64(first+records))
	}
	return err
}

// sameRevision reports that a record has not changed from one generation to the other.
func sameRevision(id record.ID, a, b *Generation) bool {
	docA, okA := a.Find(id.Key())
	docB, okB := b.Find(id.Key())
	return docA == docB && okA == okB
}

// supersede marks all but the last revision of each revised record as dead,
// given the segments that m has kept and the drafts of those that follow them.
func supersede(m *Manifest, kept []*segment.Segment, drafts []blob.Draft, revised []uint64) error {
	if len(revised) == 0 {
		return nil
	}
	segments := slices.Clone(kept)
	for _, d := range drafts {
		seg, err := segment.Open(d.Path, schema.Columns())
		if err != nil {
			return err
		}
		defer seg.Close()
		segments = append(segments, seg)
	}
	all := history.Reader{Index: segment.NewIndex(segments)}
	slices.Sort(revised)
	for _, key := range slices.Compact(revised) {
		if docs := all.Revisions(key); len(docs) > 1 {
			m.Dead.AddMany(docs[:len(docs)-1])
		}
	}
	return nil
}

func (w *Writer) reset() {
	w.batch.reset()
	w.revised = nil
	w.expected = nil
	w.order = nil
	w.raws, w.heldBytes = nil, 0
	clear(w.written)
	clear(w.sessions)
}
