package pack

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

// A Writer fills several blocks at once, one in each "lane". Large blocks compress better, but
// showing a record decompresses its whole block. So the records that are shown most get lanes
// with small blocks: what people and agents said, and sessions, which each result reads for its
// title. Cursors, which are read all together, go with the sessions.
const (
	otherLane = iota
	proseLane
	sessionLane
	laneCount

	otherBlock   = 48 << 10
	proseBlock   = 16 << 10
	sessionBlock = 4 << 10
)

func laneOf(body record.Body) (lane, blockSize int) {
	switch class := schema.ClassOf(body); {
	case class.Kind() == record.KindSession, class.IsSource():
		return sessionLane, sessionBlock
	case class.IsProse():
		return proseLane, proseBlock
	}
	return otherLane, otherBlock
}

// The options are constants and valid, so this cannot fail.
var compressor = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
		zstd.WithWindowSize(1<<17), zstd.WithSingleSegment(true), zstd.WithEncoderConcurrency(blob.Workers()))
	return encoder
})

// Writer writes one pack.
type Writer struct {
	out            *blob.Writer
	lanes          [laneCount]openBlock
	compressed     []byte
	ends           []uint64
	counts, places []uint32
	placed         uint32
}

type openBlock struct {
	data    []byte
	records []int // their numbers in the pack
}

// NewWriter starts a pack in dir.
func NewWriter(fs vfs.FS, dir string) *Writer {
	w := &Writer{out: blob.Create(fs, dir, Format)}
	w.out.Section("blocks")
	return w
}

// Add takes a record's stored form, and its body to choose a lane by.
func (w *Writer) Add(stored string, body record.Body) {
	lane, blockSize := laneOf(body)
	b := &w.lanes[lane]
	// A large record starts its own block, so that its neighbours stay cheap to read.
	if len(b.data)+len(stored) > blockSize*3/2 {
		w.flush(b)
	}
	b.data = append(binary.AppendUvarint(b.data, uint64(len(stored))), stored...)
	b.records = append(b.records, len(w.places))
	w.places = append(w.places, 0)
	if len(b.data) >= blockSize {
		w.flush(b)
	}
}

func (w *Writer) flush(b *openBlock) {
	if len(b.records) == 0 {
		return
	}
	w.compressed = compressor().EncodeAll(b.data, w.compressed[:0])
	w.out.Append(w.compressed)
	for _, i := range b.records {
		w.places[i] = w.placed
		w.placed++
	}
	w.ends = append(w.ends, uint64(w.out.Len()))
	w.counts = append(w.counts, w.placed)
	b.data, b.records = b.data[:0], b.records[:0]
}

// Finish writes the pack as a draft, which the caller publishes or discards.
func (w *Writer) Finish() (blob.Draft, error) {
	for lane := range w.lanes {
		w.flush(&w.lanes[lane])
	}
	w.out.Put("ends", blob.AsBytes(w.ends))
	w.out.Put("counts", blob.AsBytes(w.counts))
	if !slices.IsSorted(w.places) {
		w.out.Put("places", blob.AsBytes(w.places))
	}
	return w.out.Finish()
}

// Abort drops the pack, unless Finish has written it.
func (w *Writer) Abort() { w.out.Abort() }

// Size is the bytes written so far, less the blocks that are still open.
func (w *Writer) Size() int { return w.out.Len() }

// Count is how many records have been added.
func (w *Writer) Count() uint32 { return uint32(len(w.places)) }
