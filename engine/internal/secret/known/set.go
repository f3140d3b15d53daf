// Package known remembers the credentials that package secret has recognised, so
// that they are also masked where nothing announces them. It keeps salted hashes,
// never values.
package known

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

// The file is a shelf manifest, and so is checksummed and stored twice over. Its
// Attachment is the entries, sorted as bytes. Numbers are big-endian.
//
//	u16   hint: a hash of the value's first 12 bytes, which says where a sum is worth computing
//	u16   the value's length in bytes
//	[8]   salt; a store uses one, and a merge brings others
//	[16]  SHA-256 of the salt and the value, cut short
//	u32   order: lower for an entry that the set has had for longer
//	[6]   ID
//	u8    1 if the value has a character that JSON must escape
type entry [entrySize]byte

const (
	lengthAt  = 2
	saltAt    = 4
	sumAt     = 12
	orderAt   = 28
	idAt      = 32
	escapesAt = 38
	entrySize = 39

	maxBytes = 1<<16 - 1
)

func (e *entry) hint() uint16  { return binary.BigEndian.Uint16(e[:]) }
func (e *entry) length() int   { return int(binary.BigEndian.Uint16(e[lengthAt:])) }
func (e *entry) order() uint32 { return binary.BigEndian.Uint32(e[orderAt:]) }
func (e *entry) id() ID        { return ID(e[idAt:escapesAt]) }

// setSum computes the sum of a value with the entry's salt.
func (e *entry) setSum(value string) {
	var buffer [128]byte // most values need no allocation
	sum := sha256.Sum256(append(append(buffer[:0], e[saltAt:sumAt]...), value...))
	copy(e[sumAt:orderAt], sum[:])
}

// compareKeys orders entries by the fields that identify a value.
func compareKeys(a, b entry) int { return bytes.Compare(a[:orderAt], b[:orderAt]) }

// ID names a credential. It is random, so it says nothing of the value.
type ID [escapesAt - idAt]byte

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// Set is some known credentials. It never changes, so goroutines may share it. Nil is the empty set.
type Set struct {
	entries []entry
	hints   [1 << 16 / 64]uint64 // a bit for each hint that an entry has
	escapes bool                 // some value has a character that JSON must escape
}

// newSet takes over entries. Of those for one value and salt it keeps the first.
func newSet(entries []entry) *Set {
	if !slices.IsSortedFunc(entries, compareKeys) {
		slices.SortStableFunc(entries, compareKeys)
	}
	s := &Set{entries: slices.CompactFunc(entries, func(a, b entry) bool { return compareKeys(a, b) == 0 })}
	for i := range s.entries {
		hint := s.entries[i].hint()
		s.hints[hint/64] |= 1 << (hint % 64)
		s.escapes = s.escapes || s.entries[i][escapesAt] != 0
	}
	return s
}

// Len counts the entries. As none is ever removed, it is also a version.
func (s *Set) Len() int { return len(s.all()) }

func (s *Set) all() []entry {
	if s == nil {
		return nil
	}
	return s.entries
}

// With returns s and those of the values that spread, each in all its Forms.
func (s *Set) With(values []string) *Set {
	var blank entry // has the fields that the new entries share
	binary.BigEndian.PutUint32(blank[orderAt:], s.nextOrder())
	if s.Len() > 0 {
		copy(blank[saltAt:sumAt], s.entries[0][saltAt:])
	} else {
		_, _ = rand.Read(blank[saltAt:sumAt]) // it never fails
	}
	var added []entry
	ids := map[string]ID{} // of the values in added, by their plain forms
	for _, value := range values {
		forms := Forms(value)
		if len(forms) == 0 {
			continue
		}
		id, seen := ids[forms[0]]
		if !seen {
			id = s.idOrNew(forms[0])
			ids[forms[0]] = id
		}
		for _, form := range forms {
			if _, have := s.Lookup(form); have {
				continue
			}
			e := blank
			binary.BigEndian.PutUint16(e[:], hintOf(form))
			binary.BigEndian.PutUint16(e[lengthAt:], uint16(len(form)))
			e.setSum(form)
			copy(e[idAt:], id[:])
			if strings.ContainsFunc(form, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
				e[escapesAt] = 1
			}
			added = append(added, e)
		}
	}
	if len(added) == 0 {
		return s
	}
	slices.SortStableFunc(added, compareKeys) // two sorted runs are quick to sort as one
	return newSet(slices.Concat(s.all(), added))
}

func (s *Set) idOrNew(value string) ID {
	id, have := s.Lookup(value)
	if !have {
		_, _ = rand.Read(id[:]) // it never fails
	}
	return id
}

func (s *Set) nextOrder() (next uint32) {
	for i := range s.all() {
		next = max(next, s.entries[i].order()+1)
	}
	return next
}

// Unite returns s with the entries of other added. A value that both have keeps its id in s.
func (s *Set) Unite(other *Set) *Set {
	if other.Len() == 0 {
		return s
	}
	next := s.nextOrder()
	entries := slices.Clone(s.all())
	for _, e := range other.entries {
		binary.BigEndian.PutUint32(e[orderAt:], next+e.order())
		entries = append(entries, e)
	}
	return newSet(entries)
}

// Entries returns the entries in their stored form, for another machine.
func (s *Set) Entries() (stored [][]byte) {
	for i := range s.all() {
		stored = append(stored, s.entries[i][:])
	}
	return stored
}

// FromEntries is the inverse of Entries. It passes over what is no entry.
func FromEntries(stored [][]byte) *Set {
	var entries []entry
	for _, e := range stored {
		if len(e) == entrySize {
			entries = append(entries, entry(e))
		}
	}
	return newSet(entries)
}

// KeyOf returns the part of a stored entry that is the same in every set that has it.
func KeyOf(stored []byte) []byte { return stored[:min(len(stored), orderAt)] }

// Path returns where the set of a data root or a backup is.
func Path(dir string) string { return filepath.Join(dir, rootfiles.KnownSecrets) }

// Load returns the set in dir, which is empty if there is none.
func Load(dir string) (*Set, error) {
	file, err := vfs.ReadFile(Path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	frame, ok := shelf.Decode(file)
	if !ok || len(frame.Attachment)%entrySize != 0 {
		return nil, &blob.CorruptError{Path: Path(dir), Reason: "it fails its checksum"}
	}
	entries := make([]entry, 0, len(frame.Attachment)/entrySize)
	for stored := range slices.Chunk(frame.Attachment, entrySize) {
		entries = append(entries, entry(stored))
	}
	return newSet(entries), nil
}

// Save makes the set durable in dir. An empty one needs no file.
func (s *Set) Save(files vfs.FS, dir string) error {
	if s.Len() == 0 {
		return nil
	}
	stored := make([]byte, 0, s.Len()*entrySize)
	for i := range s.entries {
		stored = append(stored, s.entries[i][:]...)
	}
	return vfs.WriteFile(files, Path(dir), bytes.NewReader(shelf.Manifest{Attachment: stored}.Encode()))
}
