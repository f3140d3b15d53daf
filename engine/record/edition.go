package record

import (
	"cmp"
	"encoding/binary"
)

// Ends says, for each source of a session, which event the source ends with, so
// that what it appends can follow that event. An entry is the first 8 bytes of
// the source's id and the event's Sequence as a u32.
type Ends string

const endBytes = 12

func (e Ends) find(source ID) int {
	for at := 0; at+endBytes <= len(e); at += endBytes {
		if string(e[at:at+8]) == string(source[:8]) {
			return at
		}
	}
	return -1
}

// Of returns the Sequence of a source's last event, or 0.
func (e Ends) Of(source ID) uint64 {
	at := e.find(source)
	if at < 0 {
		return 0
	}
	return uint64(binary.LittleEndian.Uint32([]byte(e[at+8 : at+endBytes])))
}

// With returns e with a new end for the source, or none if number is 0.
func (e Ends) With(source ID, number uint64) Ends {
	var entry Ends
	if number > 0 {
		entry = Ends(binary.LittleEndian.AppendUint32(source[:8:8], uint32(number)))
	}
	if at := e.find(source); at >= 0 {
		return e[:at] + entry + e[at+endBytes:]
	}
	return e + entry
}

// Edition tells which of two copies of a source is the later one.
type Edition struct {
	// Reach is the time of the copy's last event in the session, and at least 1.
	// It is 0 for a source without events, such as an index of titles.
	Reach   int64
	Size    int64 // in bytes, if the source is a log
	Written int64 // as Event.Written
}

// Compare orders editions from the earliest. The file's own time comes last,
// since copying a file changes it and machines' clocks differ.
func (e Edition) Compare(other Edition) int {
	if e.Reach == 0 || other.Reach == 0 {
		return cmp.Compare(e.Written, other.Written)
	}
	return cmp.Or(cmp.Compare(e.Reach, other.Reach), cmp.Compare(e.Size, other.Size), cmp.Compare(e.Written, other.Written))
}
