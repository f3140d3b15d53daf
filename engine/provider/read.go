package provider

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"

	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// Sink receives what a source holds. The values that it is given are valid only during the call.
type Sink interface {
	// Session tells what is known of a session, to be merged by Session.Update.
	// In each Read it comes before the session's first event.
	Session(*record.Session)
	// Event gives the event with that key in the session that the agent calls
	// native. If a key comes again, the later event replaces the earlier.
	Event(native, key string, e *record.Event)
	Raw(*record.Raw)
	// Checkpoint says that everything before the cursor has been sent.
	Checkpoint(record.Cursor) error
}

// ConflictChecker is a [Sink] that can tell what earlier reads of the source gave it.
type ConflictChecker interface {
	// Contradicts reports whether one of them gave that key to other text than e's.
	Contradicts(native, key string, e *record.Event) bool
}

// Reader is a way to read a source. [Log], [Document], [Export], [Text], [Folder] and
// [Database] make one.
type Reader struct {
	read   func(*Output) error // the error is trouble with the source as a whole
	tables []string            // what a database must have; nil for the other kinds
	zipped string              // the pattern for an export's files inside a zip
	log    bool
	folder bool // a source is the folder of the files that match
}

// IsLog reports whether sources grow only at their end.
func (r Reader) IsLog() bool { return r.log }

// IsDatabase reports whether sources are SQLite databases.
func (r Reader) IsDatabase() bool { return r.tables != nil }

const (
	checkpointBytes = 4 << 20
	// sizeable is the size from which a source without messages is a problem. No agent writes so
	// much before the first message.
	sizeable   = 256 << 10
	noMessages = "no messages found: the format may have changed"
)

// memory is what Cursor.State holds, as JSON.
type memory struct {
	Session    string            `json:"session,omitempty"` // the current one
	Clocks     map[string]*clock `json:"clocks,omitempty"`  // by session
	HasMessage bool              `json:"spoke,omitempty"`   // there was a message
	Covered    int64             `json:"covered,omitempty"` // the bytes of the file that Fingerprint stands for
	Prefix     prefixSum         `json:"prefix,omitzero"`   // of a log: all the bytes that were read
	Kept       int               `json:"kept,omitempty"`    // the bytes of raw records
	Replies    []*reply          `json:"replies,omitempty"` // the latest few
	Reader     json.RawMessage   `json:"reader,omitempty"`
}

// Read sends sink what src holds beyond the cursor from, which is zero for a new
// source, and returns the new cursor. Trouble in the source goes to the cursor's
// Problems: the error is only the sink's or the context's.
func Read(ctx context.Context, src Source, from record.Cursor, sink Sink) (record.Cursor, error) {
	from.Provider = src.Provider.Name
	from.Path = src.Path
	from.Gone = false
	if MayLackRecords(&from) {
		from.Stamp, from.State = 0, ""
	}
	if from.Stamp == src.Stamp {
		return from, ctx.Err()
	}
	o := &Output{Path: src.Path, ctx: ctx, source: src, sink: sink, cursor: from, resumed: from.Offset > 0}
	if from.Parser != src.Format.parser() || json.Unmarshal([]byte(from.State), &o.memory) != nil {
		o.restart()
	}
	// Drop the problems in the part still to be read: this read reports them again if they remain.
	o.cursor.Problems = slices.DeleteFunc(slices.Clone(o.cursor.Problems), func(p record.Problem) bool {
		return p.Position >= o.cursor.Offset || p.Cause == noMessages
	})
	o.session = record.Session{Provider: src.Provider.Name, Native: o.memory.Session}

	var trouble error
	o.guard("", func() { trouble = src.Format.Reader.read(o) })
	o.flush()
	if o.stopped() {
		return from, o.err
	}
	o.Position = o.cursor.Offset
	if trouble != nil {
		o.Problem(cause(trouble))
	} else if !o.memory.HasMessage && !src.Format.Quiet && !src.Format.Reader.IsDatabase() && src.Size > sizeable {
		o.Problem(noMessages)
	}
	cursor := o.snapshot()
	if !o.retry && !errors.As(trouble, new(*fs.PathError)) {
		cursor.Stamp = src.Stamp
	}
	return cursor, nil
}

// cause words an error for a Problem, which is shown beside its path.
func cause(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return "unreadable: " + pathErr.Err.Error()
	}
	return err.Error()
}

// restart forgets all that earlier reads found.
func (o *Output) restart() {
	o.flush()
	o.cursor = record.Cursor{Provider: o.source.Provider.Name, Path: o.Path, Parser: o.source.Format.parser()}
	o.memory = memory{}
	o.resumed = false
	o.announced = false
	o.session = record.Session{Provider: o.source.Provider.Name}
}

// snapshot returns the cursor as it stands, marked as not read to its end.
func (o *Output) snapshot() record.Cursor {
	kept := o.memory
	if !o.source.Format.Reader.log {
		// Only a log goes on in the middle of a session.
		kept.Session = ""
		kept.Clocks = nil
		kept.Replies = nil
	}
	state, _ := json.Marshal(kept) // plain data cannot fail
	cursor := o.cursor
	cursor.Stamp = 0
	cursor.State = string(state)
	cursor.Problems = slices.Clone(cursor.Problems)
	return cursor
}

func (o *Output) checkpoint() {
	o.flush()
	if !o.stopped() {
		o.err = o.sink.Checkpoint(o.snapshot())
	}
}

// stopped reports whether the sink or the context has ended the read.
func (o *Output) stopped() bool {
	if o.err == nil {
		o.err = o.ctx.Err()
	}
	return o.err != nil
}

// ReaderFailed is the cause of the Problem that stands for a panic.
const ReaderFailed = "the reader crashed on a record"

// MayLackRecords reports a cursor that release 0.1.0 moved past a record after a failure. That
// release took damage in Core for a reader's panic, so the skipped record may well be readable.
func MayLackRecords(c *record.Cursor) bool {
	return slices.ContainsFunc(c.Problems, func(p record.Problem) bool { return p.Cause == "the reader failed on a record" })
}

// guard runs a reader on a piece of the source. If it panics, only that piece is
// lost, and it is kept for a later version. Damage that the sink meets in Core is
// no fault of the source: it ends the read, so that the cursor stays where it was.
func (o *Output) guard(piece string, read func()) {
	defer func() {
		cause := recover()
		if blob.IsDamage(cause) {
			panic(cause)
		}
		if cause != nil {
			o.Damaged(ReaderFailed, piece)
		}
	}()
	read()
}

// loadState returns the state that a reader left, or a new one and a fresh start.
func loadState[State any](o *Output) *State {
	state := new(State)
	if json.Unmarshal(o.memory.Reader, state) != nil {
		o.restart()
		return new(State)
	}
	return state
}

func saveState[State any](o *Output, state *State) {
	var err error
	if o.memory.Reader, err = json.Marshal(state); err != nil {
		o.Problem("the reader's state cannot be saved: " + err.Error())
	}
}
