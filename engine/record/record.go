// Package record is the model of what ctx keeps: sessions, their events, and
// how far each source was read. Records are the truth, and all else is derived.
//
// The encoding must open forever. A field may be added under a new tag; tags
// and the numbers of constants are never reused or changed.
package record

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
)

// ID names a record. It is derived from the agent's own identities, so it is
// the same after a re-import, a moved file or on another machine.
type ID [16]byte

// NewID returns the first 128 bits of SHA-256 over parts, each preceded by its
// length as a uvarint.
func NewID(parts ...string) ID {
	buffer := make([]byte, 0, 256)
	for _, part := range parts {
		buffer = append(binary.AppendUvarint(buffer, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(buffer)
	return ID(sum[:16])
}

// SessionID is the id of the session that an agent calls native.
func SessionID(provider, native string) ID { return NewID(provider, native) }

// EventID is the id of the event with that key in a session.
func EventID(provider, session, key string) ID { return NewID(provider, session, key) }

// OriginID is the Origin of an event whose copies all carry that key.
func OriginID(provider, key string) ID { return NewID("", "origin", provider, key) }

// SourceID is the id of the Cursor of a provider's file or database.
func SourceID(provider, path string) ID { return NewID("", "source", provider, path) }

// IsZero reports whether the id is unset.
func (id ID) IsZero() bool { return id == ID{} }

// Key is the id's first 64 bits, which order as its hex form does.
func (id ID) Key() uint64 { return binary.BigEndian.Uint64(id[:]) }

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// Short is the form that text output shows.
func (id ID) Short() string { return hex.EncodeToString(id[:6]) }

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) error {
	if len(text) != 2*len(id) {
		return fmt.Errorf("an id has 32 hex digits, not %q", text)
	}
	_, err := hex.Decode(id[:], text)
	return err
}

// Kind says what a record's body is.
type Kind uint8

// The kinds of record.
const (
	KindErased  Kind = 0 // no body: it holds the number of a record that the user forgot
	KindEvent   Kind = 1
	KindSession Kind = 2
	KindCursor  Kind = 3
	KindRoot    Kind = 4
	KindRaw     Kind = 5
	KindLink    Kind = 6

	KindOriginal Kind = 7
	KindPiece    Kind = 8
	KindImage    Kind = 9
	KindKeeping  Kind = 10

	KindHandover Kind = 11
)

// Body is the content of a record: a pointer to the type that its Kind names, such as *Event.
type Body interface {
	Kind() Kind
	// fields passes every stored field to c in rising order of tags. The one
	// list serves both to encode and to decode.
	fields(c *codec)
}

// Record is one entry in Core's log. Of the records with one ID, the one with
// the highest Revision is current. Revisions start at 1.
type Record struct {
	ID       ID
	Revision uint32
	Body     Body // nil if the record was erased, or is of a kind that is newer than this program
}
