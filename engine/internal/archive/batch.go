package archive

import (
	"cmp"
	"sync"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

const (
	// batchMemory is what all workers' segments may take while they are built.
	batchMemory = 160 << 20
	// handOverBytes is how many bytes of records go to the second goroutine at once: enough to make
	// the hand-over cheap, and few enough to stay in the CPU's cache.
	handOverBytes = 512 << 10
)

// batch is the pack and the segment that a Writer is making.
//
// Compressing and indexing run on another goroutine, a load of records behind,
// so that one large source keeps two cores busy.
type batch struct {
	shelf   shelf.Shelf
	records uint32
	full    bool // as of the last hand-over

	filling, handed load
	busy            sync.WaitGroup
	pack            *pack.Writer // nil while the batch is empty
	indexer         *schema.Indexer
}

// load is some records in their stored form.
type load struct {
	stored  []byte
	records []loaded
}

// loaded is one record of a load: where it ends in stored, and its digest.
type loaded struct {
	end    int
	digest uint64
}

// add puts a record in the batch and returns its digest. It keeps none of the record's strings.
func (b *batch) add(r record.Record) (digest uint64) {
	b.records++
	if b.pack == nil {
		b.pack = pack.NewWriter(b.shelf.FS, b.shelf.Dir)
	}
	l := &b.filling
	l.stored, digest = record.Append(l.stored, r)
	l.records = append(l.records, loaded{len(l.stored), digest})
	if len(l.stored) >= handOverBytes {
		b.busy.Wait()
		b.full = isFull(b.indexer)
		b.filling, b.handed = b.handed, b.filling
		b.busy.Go(func() { b.take(&b.handed) })
	}
	return digest
}

// take empties a load into the pack and the segment.
func (b *batch) take(l *load) {
	start := 0
	for _, next := range l.records {
		stored := blob.AsString(l.stored[start:next.end])
		r, _, _ := record.Decode(stored) // add has just encoded it
		b.pack.Add(stored, r.Body)
		b.indexer.AddRecord(r, next.digest)
		start = next.end
	}
	l.stored, l.records = l.stored[:0], l.records[:0]
}

// finish writes both files. After an error there is neither.
func (b *batch) finish() (packed, index blob.Draft, err error) {
	b.busy.Wait()
	b.take(&b.filling)
	var packErr error
	b.busy.Go(func() { packed, packErr = b.pack.Finish() }) // mostly a wait for the disk
	index, err = b.indexer.Write(b.shelf.FS, b.shelf.Dir)
	b.busy.Wait()
	if err = cmp.Or(packErr, err); err != nil {
		b.shelf.Discard(packed, index)
	}
	return packed, index, err
}

// reset drops what finish has not written, and keeps the buffers.
func (b *batch) reset() {
	b.busy.Wait()
	if b.pack != nil {
		b.pack.Abort()
		b.indexer.Reset()
		clear(b.indexer.Secrets)
	}
	b.pack = nil
	b.records = 0
	b.full = false
	b.filling.stored = b.filling.stored[:0]
	b.filling.records = b.filling.records[:0]
}

// isFull reports that a segment under construction has used its share of memory.
func isFull(x *schema.Indexer) bool {
	return x.Size()+x.Len()*100 >= batchMemory/max(blob.Workers(), 2)
}
