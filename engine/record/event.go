package record

import (
	"slices"
	"time"
)

// Event is one thing that was said or done in a session, or one chunk of a note.
type Event struct {
	Session ID
	// Origin is shared by an event and its copies in other sessions, such as
	// forks. It is zero if the agent never copies events. Which one is the
	// original is derived, because files arrive in any order.
	Origin ID
	Time   int64 // Unix milliseconds; 0 if unknown
	Role   Role
	Type   Type
	Flags  Flags
	// Text is whole and unmasked. A tool call that has Arguments has no Text.
	Text   string
	Cwd    string
	Branch string

	Tool      string // the agent's name for the tool; a result may lack it
	CallID    string // joins a call and its result within a session
	Arguments string // of a call, verbatim: JSON, or free text such as a patch
	Result    string // of a result, its structured part as JSON, less what Text or the call holds
	Status    Status // of a result
	ExitCode  int64

	Omitted []Omission

	// The first event of a model's reply has these for the whole reply.
	Model  string
	Tokens Tokens

	// Abandons is set on the notice of a rewind. The session's events from the one
	// with this id up to the notice were taken back.
	Abandons ID

	Heading string // of a note's chunk: its heading trail, key path or declaration
	Line    uint64 // of a note's chunk: where it starts, from 1
	Defines string // of a note's chunk: the names that it declares, with spaces between them

	// The fields below say where the event was found, not what it is: a change
	// in them alone makes no new revision.

	// Sequence counts the session's events as they arrived, from 1. It is the
	// event's place too, unless the session's Outline gives another.
	Sequence uint64
	Source   ID     // the Cursor of its source
	Position uint64 // byte offset in a log, or a row or item number
	// Written is the source's change time when it gave this form, in Unix
	// microseconds. An edit in place is always later than what it replaced.
	Written int64
	// Reach is, for a form that replaced another, the key of the last event that
	// its source had then.
	Reach uint64
	Via   Via
	// WorkedIn is the checkout that a tool call reached into, from a Cwd above it. Its result has it too.
	WorkedIn string
}

// Via says how an event came to a store that did not read it from its source.
type Via uint8

// The ways.
const (
	ViaMerge  Via = 1
	ViaExport Via = 2 // which may have masked it
	// ViaReference marks, on the way between two stores, a stand-in for an event that
	// travels apart. It has only a Session, a Sequence and a Source, and is never stored.
	ViaReference Via = 3
)

// Lacks reports whether the event has an omission of that kind.
func (e *Event) Lacks(what string) bool {
	return slices.ContainsFunc(e.Omitted, func(o Omission) bool { return o.What == what })
}

// Kind implements Body.
func (*Event) Kind() Kind { return KindEvent }

// placeTag is the first tag of the fields that Digest leaves out.
const placeTag = 60

func (e *Event) fields(c *codec) {
	c.id(1, &e.Session)
	c.id(2, &e.Origin)
	number(c, 3, &e.Time)
	number(c, 4, &e.Role)
	number(c, 5, &e.Type)
	number(c, 6, &e.Flags)
	c.text(7, &e.Cwd)
	c.text(8, &e.Branch)
	c.text(9, &e.Tool)
	c.text(10, &e.CallID)
	number(c, 11, &e.Status)
	number(c, 12, &e.ExitCode)
	c.text(13, &e.Text)
	c.text(14, &e.Arguments)
	c.text(15, &e.Result)
	list(c, 16, &e.Omitted)
	c.text(17, &e.Heading)
	number(c, 18, &e.Line)
	c.text(19, &e.Defines)
	c.text(30, &e.Model)
	number(c, 31, &e.Tokens.Input)
	number(c, 32, &e.Tokens.Output)
	number(c, 33, &e.Tokens.CacheRead)
	number(c, 34, &e.Tokens.CacheWrite)
	c.id(35, &e.Abandons)
	number(c, placeTag, &e.Sequence)
	c.id(placeTag+1, &e.Source)
	number(c, placeTag+2, &e.Position)
	number(c, placeTag+3, &e.Written)
	number(c, placeTag+4, &e.Reach)
	number(c, placeTag+5, &e.Via)
	c.text(75, &e.WorkedIn)
}

// Omission records content that was left out on purpose.
type Omission struct {
	What  string // such as "image", "signature", "encrypted reasoning" or "text past the size limit"
	Bytes uint64
}

// OutputGone is the omission of a result that holds only a preview of its output.
const OutputGone = "output whose file is gone"

// FileBeforeEdit is the omission of the text that a file had before an edit. Its size is that inside a JSON string.
const FileBeforeEdit = "file before the edit"

// RewoundText is the text of the notice of a rewind.
const RewoundText = "Conversation rewound to an earlier point"

func (o *Omission) fields(c *codec) {
	c.text(1, &o.What)
	number(c, 2, &o.Bytes)
}

// Flags qualify an event.
type Flags uint32

// The flags of an event.
const (
	Injected    Flags = 1 << iota // put there by the agent's program: instructions, reminders, context
	Copied                        // the source itself says that it was inherited from another session
	ByUser                        // a tool call or result that the person ran, not the agent
	Interrupted                   // the person stopped the turn here
	Code                          // a note's chunk that is source code
	Retired                       // a note's chunk that its file no longer has, or an event that a join found twice
	Recalled                      // a call that runs ctx itself, or its output; a part of it may be other programs'
)

// More flags of an event.
const (
	OnlyRecalled Flags = 1 << (12 + iota) // it is Recalled, and no other program had a part in it
	Joined                                // it came from another store of its conversation; if Retired too, Origin is the event that says the same
)

// Has reports whether any of the flags in other is set.
func (f Flags) Has(other Flags) bool { return f&other != 0 }

// TimeOf converts a record's time, keeping it within the years that JSON can spell.
func TimeOf(unixMilli int64) time.Time {
	const lastJSONTime = 253402300799000 // the end of the year 9999
	return time.UnixMilli(min(max(unixMilli, 0), lastJSONTime)).UTC()
}
