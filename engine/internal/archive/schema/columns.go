package schema

import "ctx/segment"

// The columns: numbers that every document has, and that can be read without its
// record. A "key" is the first 64 bits of an id. Where a column does not apply, it is 0.
const (
	ColID      = iota // the key of the record's id
	ColSession        // the key of its session or note, which may be the record itself
	// ColOrigin is a key that all copies of one thing share: an event's origin, a hash
	// of a chunk's text, or the Chat of a session that can be stored more than once.
	ColOrigin
	ColDigest       // the record's digest; for a cursor, its stamp; for a session or note, when it began
	ColTime         // an event's time, or a session's latest; at least 1
	ColClass        // its Class
	ColSequence     // an event's or chunk's number in order of arrival; a session's or note's count of them
	ColCall         // a hash of session and call id, which pairs a call with its result
	ColText         // a hash of the text, which finds repeats
	ColHeadingWords // how many of a chunk's first words are its heading
	// The tokens of the reply that an event begins, each at most MaxTokens.
	ColInput
	ColOutput
	ColCacheRead
	ColCacheWrite
	columnCount
)

// MaxTokens is the most that a column of tokens holds. Beyond it only the record has the count.
const MaxTokens = 1<<32 - 1

// Columns describes the columns to package segment.
func Columns() []segment.Column {
	return []segment.Column{
		ColID:           {Name: "id", Width: 8, Sorted: true},
		ColSession:      {Name: "session", Width: 8},
		ColOrigin:       {Name: "origin", Width: 8, Sorted: true},
		ColDigest:       {Name: "digest", Width: 8},
		ColTime:         {Name: "time", Width: 8, Sorted: true},
		ColClass:        {Name: "class", Width: 4},
		ColSequence:     {Name: "sequence", Width: 4},
		ColCall:         {Name: "call", Width: 4, Sorted: true},
		ColText:         {Name: "text", Width: 4},
		ColHeadingWords: {Name: "heading words", Width: 2},
		ColInput:        {Name: "input", Width: 4},
		ColOutput:       {Name: "output", Width: 4},
		ColCacheRead:    {Name: "cache read", Width: 4},
		ColCacheWrite:   {Name: "cache write", Width: 4},
	}
}
