package schema

import "ctx/engine/record"

// Class packs a record's kind, type, role and flags into one column of the index, so that filters
// and ranking need not read the record.
//
//	bits 0-3 kind, 4-6 type, 7-9 role, 10-11 status, 12-13 relation, 14-17 state, 18-31 flags
type Class uint32

const (
	classEmpty   Class = 1 << (14 + iota) // a session that is only known by name
	classGone                             // a source that no longer exists
	classProblem                          // a source or root with problems
	classCut                              // a session that has had events forgotten
)

// ClassOf returns the class of a record. That of an erased one is 0.
func ClassOf(body record.Body) Class {
	if body == nil {
		return 0
	}
	c := Class(body.Kind())
	switch b := body.(type) {
	case *record.Event:
		c |= Class(b.Type&7)<<4 | Class(b.Role&7)<<7 | Class(b.Status&3)<<10 | Class(b.Flags)<<18
	case *record.Session:
		c |= Class(b.Relation&3) << 12
		if b.Events == 0 {
			c |= classEmpty
		}
		if b.Cut {
			c |= classCut
		}
	case *record.Root:
		if b.Problem != "" {
			c |= classProblem
		}
	case *record.Cursor:
		if b.Gone {
			c |= classGone
		} else if len(b.Problems) > 0 {
			c |= classProblem
		}
	}
	return c
}

// Kind is the kind of the record.
func (c Class) Kind() record.Kind { return record.Kind(c & 15) }

// Type is an event's type.
func (c Class) Type() record.Type { return record.Type(c >> 4 & 7) }

// Role is an event's role.
func (c Class) Role() record.Role { return record.Role(c >> 7 & 7) }

// Status is a tool result's status.
func (c Class) Status() record.Status { return record.Status(c >> 10 & 3) }

// Relation is a session's relation to its parent.
func (c Class) Relation() record.Relation { return record.Relation(c >> 12 & 3) }

// Has reports whether an event has any of the flags.
func (c Class) Has(flags record.Flags) bool { return record.Flags(c >> 18).Has(flags) }

// IsEvent reports an event, other than a chunk that its note no longer has.
func (c Class) IsEvent() bool { return c.Kind() == record.KindEvent && !c.Has(record.Retired) }

// IsChunk reports a piece of a note.
func (c Class) IsChunk() bool { return c.Type().IsChunk() }

// IsSession reports a session or a note that has events.
func (c Class) IsSession() bool { return c.Kind() == record.KindSession && c&classEmpty == 0 }

// IsSource reports the cursor of a source.
func (c Class) IsSource() bool { return c.Kind() == record.KindCursor }

// IsGone reports a source that no longer exists.
func (c Class) IsGone() bool { return c&classGone != 0 }

// HasProblem reports a source or a root that exists and has problems.
func (c Class) HasProblem() bool { return c&classProblem != 0 }

// IsSaid reports a message that a person or an agent wrote.
func (c Class) IsSaid() bool {
	return c.Type() == record.Message && !c.Has(record.Injected) && (c.Role() == record.User || c.Role() == record.Assistant)
}

// IsProse reports what was said, or summed up.
func (c Class) IsProse() bool { return c.IsSaid() || c.Type() == record.Summary }

// IsRequest reports a message that starts a turn.
func (c Class) IsRequest() bool { return c.IsSaid() && c.Role() == record.User }

// IsAnswer reports a message of the agent's.
func (c Class) IsAnswer() bool { return c.IsSaid() && c.Role() == record.Assistant }

// IsCut reports a session that has had events forgotten.
func (c Class) IsCut() bool { return c&classCut != 0 }
