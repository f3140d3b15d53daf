package pack

import (
	"errors"
	"iter"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"ctx/engine/record"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

// Set is a list of packs read as one run of records, numbered from 0. It opens a
// pack when that is first needed. Goroutines may share it, each inside a blob.Guard.
type Set struct {
	dir    string
	parts  []Part
	firsts []uint32 // the number of each pack's first record

	mu    sync.Mutex
	packs []*Reader

	resident atomic.Int32 // regions that have been read since the last Release
}

// mostResident bounds the regions that a long read keeps mapped, whatever the size of the store.
const mostResident = 64

// NewSet returns the set of some packs in a folder. It opens none of them.
func NewSet(dir string, parts []Part) *Set {
	s := &Set{dir: dir, parts: parts, packs: make([]*Reader, len(parts))}
	first := uint32(0)
	for _, part := range parts {
		s.firsts = append(s.firsts, first)
		first += part.Records
	}
	return s
}

// Open opens pack i, unless it is open.
func (s *Set) Open(i int) error {
	_, err := s.reader(i)
	return err
}

// OpenDraft makes an unpublished file stand for pack i. It must come before any reading.
func (s *Set) OpenDraft(i int, draft blob.Draft) (err error) {
	s.packs[i], err = Open(draft.Path, s.parts[i])
	return err
}

// OpenAll opens all the packs that it can.
func (s *Set) OpenAll() (failures error) {
	for i := range s.parts {
		failures = errors.Join(failures, s.Open(i))
	}
	return failures
}

func (s *Set) reader(i int) (p *Reader, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.packs[i] == nil {
		s.packs[i], err = Open(filepath.Join(s.dir, s.parts[i].Name), s.parts[i])
	}
	return s.packs[i], err
}

// Close unmaps the packs. Records that were read from them stay valid.
func (s *Set) Close() {
	for _, p := range s.packs {
		if p != nil {
			p.Close()
		}
	}
}

// Release drops the packs' mapped pages from the resident set.
func (s *Set) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.packs {
		if p != nil {
			p.Release()
			for i := range p.touched {
				p.touched[i].Store(false)
			}
		}
	}
	s.resident.Store(0)
}

// stored is Reader.stored, within mostResident.
func (s *Set) stored(p *Reader, i uint32) string {
	stored, regions := p.stored(i)
	if regions > 0 && s.resident.Add(regions) > mostResident {
		s.Release()
	}
	return stored
}

// Locate returns the pack that holds a record, and the record's place in it.
func (s *Set) Locate(number uint32) (*Reader, uint32) {
	i, _ := slices.BinarySearch(s.firsts, number+1)
	i--
	p, err := s.reader(i)
	if err != nil {
		blob.Abort(err)
	}
	return p, number - s.firsts[i]
}

// Decode returns the record of that number, and the part of its stored form that its digest covers.
func (s *Set) Decode(number uint32) (record.Record, record.Content) {
	p, i := s.Locate(number)
	return p.decode(i, s.stored(p, i))
}

// Record returns the record of that number.
func (s *Set) Record(number uint32) record.Record {
	r, _ := s.Decode(number)
	return r
}

// Numbers counts from one record up to another for a long pass, keeping few pages resident.
func (s *Set) Numbers(from, to uint32) iter.Seq[uint32] {
	const releaseEvery = 1 << 14
	return func(yield func(uint32) bool) {
		for number := from; number < to && yield(number); number++ {
			if number%releaseEvery == releaseEvery-1 {
				s.Release()
			}
		}
	}
}

// Merge writes the records of packs from up to to as one pack, each with the bytes that it had.
func (s *Set) Merge(files vfs.FS, from, to int) (blob.Draft, error) {
	w := NewWriter(files, s.dir)
	defer w.Abort()
	for number := range s.Numbers(s.firsts[from], s.firsts[from]+CountRecords(s.parts[from:to])) {
		p, i := s.Locate(number)
		stored := s.stored(p, i)
		r, _ := p.decode(i, stored)
		w.Add(stored, r.Body)
	}
	return w.Finish()
}
