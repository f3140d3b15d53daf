package record

// A note is pasted text or an indexed file. It is stored as a Session record, and
// its chunks as Event records, so that whatever copies, exports or erases history
// does the same for notes. This file is the one place that tells them apart.

// NotesProvider is the Provider of every note.
const NotesProvider = "notes"

// IsNote reports whether s describes a note, and not an agent's conversation.
func (s *Session) IsNote() bool { return s.Provider == NotesProvider }

// IsChunk reports whether an event of this type is a piece of a note.
func (t Type) IsChunk() bool { return t == Note }

// IsChunk reports whether e is a piece of a note.
func (e *Event) IsChunk() bool { return e.Type.IsChunk() }
