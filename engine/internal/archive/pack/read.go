// Package pack reads and writes the files that hold records. They are immutable, and must open forever.
package pack

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"

	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// A pack is a blob of kind "pack" that holds a run of records. It does not know
// their numbers: those follow from its place in the manifest.
//
//	blocks   zstd frames, one after another. Each holds whole records:
//	         uvarint length, then the record's stored form
//	ends     u64 for each block: where it ends in blocks
//	counts   u32 for each block: the records in it and all before it
//	places   u32 for each record: where it stands among those of all blocks.
//	         Empty if they stand in their own order

// Format is the format of record packs.
var Format = blob.Format{Kind: "pack", Version: 1}

// The options are constants and valid, so this cannot fail.
var decompressor = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(blob.Workers()), zstd.WithDecoderMaxMemory(1<<30))
	return decoder
})

// Reader reads a pack, inside a blob.Guard.
type Reader struct {
	*blob.File
	places blob.Section
	// touched has, for each region of the blocks, whether it has been read since its Set last released them.
	touched []atomic.Bool
}

// region is the most that the system maps for one read: a huge page.
const region = 2 << 20

// Open opens the pack that a manifest describes as part.
func Open(path string, part Part) (*Reader, error) {
	f, err := blob.Open(path, Format)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, missingError{&blob.CorruptError{Path: path, Reason: "it is missing"}}
	case errors.Is(err, blob.ErrVersion):
		return nil, fmt.Errorf("%s: %w", path, ErrNewer)
	case err != nil:
		return nil, err
	case f.Size() != part.Size:
		defer f.Close()
		return nil, f.Corrupt("it is not the size that its manifest gives")
	}
	return &Reader{f, f.Section("places"), make([]atomic.Bool, f.Size()/region+1)}, nil
}

// missingError is a pack that is not there. That is damage, unless a writer
// has just removed it, which readers find out by looking for a newer manifest.
type missingError struct{ *blob.CorruptError }

func (e missingError) Unwrap() []error { return []error{e.CorruptError, fs.ErrNotExist} }

// Depth is how closely a file is checked.
type Depth bool

// The depths.
const (
	Shallow Depth = false // its length and trailer
	Deep    Depth = true  // every byte
)

// Check returns the damage in the pack that a manifest describes as part.
func Check(path string, part Part, depth Depth) error {
	p, err := Open(path, part)
	if err != nil {
		return err
	}
	defer p.Close()
	if depth == Shallow {
		return nil
	}
	return p.Verify()
}

// block is a decompressed block of a pack.
type block struct {
	pack    *Reader
	first   uint32
	data    []byte
	records [][]byte
}

// recentBlocks is the last few blocks that a goroutine read, the latest first.
// Neighbours are usually read together, and reusing the memory spares a search
// a third of its page faults.
type recentBlocks [laneCount + 1]block

var recent = sync.Pool{New: func() any { return new(recentBlocks) }}

// stored returns a copy of the stored form of the pack's record i, and how many regions that has newly mapped.
func (p *Reader) stored(i uint32) (stored string, regions int32) {
	if p.places.Len() > 0 {
		i = blob.At[uint32](p.places, int(i))
	}
	blocks := recent.Get().(*recentBlocks)
	at := slices.IndexFunc(blocks[:], func(b block) bool { return b.pack == p && i-b.first < uint32(len(b.records)) })
	if at < 0 {
		at = len(blocks) - 1
		regions = p.read(i, &blocks[at])
	}
	b := blocks[at]
	copy(blocks[1:], blocks[:at])
	blocks[0] = b
	stored = string(b.records[i-b.first])
	recent.Put(blocks)
	return stored, regions
}

// decode reads the stored form of record i.
func (p *Reader) decode(i uint32, stored string) (record.Record, record.Content) {
	r, content, err := record.Decode(stored)
	if err != nil {
		p.Fail(fmt.Sprintf("record %d is malformed", i))
	}
	return r, content
}

// read fills b with the block that holds the record in place i. It returns how many regions it was the first to touch.
func (p *Reader) read(i uint32, b *block) (regions int32) {
	section, ends := p.Section("counts"), p.Section("ends")
	counts := blob.Slice[uint32](section, 0, section.Len()/4)
	n, _ := slices.BinarySearch(counts, i+1)
	*b = block{pack: p, data: b.data[:0], records: b.records[:0]}
	start, end := 0, int(blob.At[uint64](ends, n))
	if n > 0 {
		b.first, start = counts[n-1], int(blob.At[uint64](ends, n-1))
	}
	var err error
	if b.data, err = decompressor().DecodeAll(p.Section("blocks").Bytes(start, end-start), b.data); err != nil {
		p.Fail("a block does not decompress")
	}
	for data := b.data; len(data) > 0; {
		size, width := binary.Uvarint(data)
		if width <= 0 || size == 0 || size > uint64(len(data)-width) {
			p.Fail("a record overruns its block")
		}
		b.records = append(b.records, data[width:][:size])
		data = data[width+int(size):]
	}
	if i-b.first >= uint32(len(b.records)) {
		p.Fail("a block has too few records")
	}
	for at := start / region; at <= end/region; at++ {
		if !p.touched[at].Swap(true) {
			regions++
		}
	}
	return regions
}

// ErrNewer means that a newer ctx wrote a file.
var ErrNewer = errors.New("a newer version of ctx wrote this store; upgrade ctx")

// Count returns how many records the pack holds.
func (p *Reader) Count() uint32 {
	counts := p.Section("counts")
	return blob.At[uint32](counts, counts.Len()/4-1)
}
