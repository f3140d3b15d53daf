package provider

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/record"
)

// The limits on what is kept of a source that is not understood.
const (
	maxRaw       = 16 << 10 // one piece
	maxRawSource = 4 << 20  // all pieces
	maxProblems  = 20       // distinct causes
)

// maxLineEvents bounds what a line of a log gives, all of which goes in one batch.
const maxLineEvents = 100_000

// Output receives all that a reader finds in a source, and passes it on to the Sink.
type Output struct {
	Path string // of the source
	// Position is given to events and problems. Logs and lists set it. Other
	// readers may set it to a row or item number.
	Position uint64

	ctx        context.Context
	source     Source
	sink       Sink
	cursor     record.Cursor
	memory     memory
	session    record.Session // what has been said of the current session in this read
	announced  bool
	queue      []queuedEvent     // see reply.go
	contents   map[uint64]uint64 // by session and key, all hashed; only for a Distinct format
	parser     parser
	cutBytes   uint64 // bytes cut from the current line, not yet noted on an event
	lineEvents int    // given by the current line
	unsaved    int    // bytes sent since the last checkpoint
	resumed    bool   // an earlier read took the start of the source
	retry      bool   // read the source again even if it stays the same
	err        error
}

// Session makes s.Native the current session and tells what s knows of it. An
// empty Native means the current one, which a log remembers between reads.
// Repeating the same values is cheap.
func (o *Output) Session(s record.Session) {
	s.Provider = o.source.Provider.Name
	if s.Native == "" {
		s.Native = o.Native()
	}
	if s.Native != o.session.Native {
		o.session = record.Session{}
		o.announced = false
		o.memory.Session = s.Native
	}
	before := o.session
	o.session.Update(&s)
	if !o.announced || o.session != before {
		o.announced = true
		o.sink.Session(&o.session)
	}
}

// Title names a session, leaving the current one as it is.
func (o *Output) Title(native, title string) {
	if native != "" && title != "" {
		o.sink.Session(&record.Session{Provider: o.source.Provider.Name, Native: native, Title: title})
		o.session.Title = ""
	}
}

// Native returns the current session's id. Until a reader gives one, it is the
// file's name less its extension.
func (o *Output) Native() string {
	if o.session.Native != "" {
		return o.session.Native
	}
	name := strings.TrimSuffix(filepath.Base(o.Path), ".zst")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// Event adds an event to the current session. The key must be unique in the session and must never change, since
// the event's id is made from it. Use the agent's own id, or Key. A message with nothing in it is dropped.
func (o *Output) Event(key string, e record.Event) {
	if e.Type != record.ToolCall && e.Type != record.ToolOutput && len(e.Omitted) == 0 &&
		e.Result == "" && e.Tokens.IsZero() && !e.Flags.Has(record.Interrupted) && strings.TrimSpace(e.Text) == "" {
		return
	}
	o.lineEvents++
	if o.lineEvents > maxLineEvents && o.source.Format.Reader.log {
		o.Problem("a line has more than 100,000 events: the rest were left out")
		return
	}
	if !o.announced {
		o.Session(record.Session{})
	}
	for _, text := range [...]*string{&e.Text, &e.Arguments, &e.Result} {
		if len(*text) > maxLine {
			o.Problem("an event is longer than 32 MB: its end was left out")
			kept := strings.ToValidUTF8((*text)[:maxLine], "")
			e.Omitted = Omit(e.Omitted, PastLimit, len(*text)-len(kept))
			*text = kept
		}
	}
	if o.source.Format.Distinct {
		key = o.distinct(key, &e)
	}
	if o.source.Format.Copies && e.Origin.IsZero() {
		e.Origin = o.Origin(key)
	}
	if o.cutBytes > 0 {
		e.Omitted = Omit(e.Omitted, PastLimit, int(o.cutBytes))
		o.cutBytes = 0
	}
	e.Position = o.Position
	o.send(key, &e)
	o.memory.HasMessage = o.memory.HasMessage || e.Type == record.Message

	// A log has its checkpoints between lines.
	o.unsaved += 100 + len(e.Text) + len(e.Arguments)
	if o.unsaved > checkpointBytes && !o.source.Format.Reader.log {
		o.unsaved = 0
		o.checkpoint()
	}
}

// distinct returns key, or another if an event with other content has taken it.
func (o *Output) distinct(key string, e *record.Event) string {
	if o.contents == nil {
		o.contents = map[uint64]uint64{}
	}
	sum := func(a, b string) uint64 { return 31*xxhash.Sum64String(a) + xxhash.Sum64String(b) }
	name, content := sum(o.session.Native, key), sum(e.Text, e.Arguments)
	first, taken := o.contents[name]
	sink, remembers := o.sink.(ConflictChecker)
	if taken && first != content || !taken && o.resumed && remembers && sink.Contradicts(o.session.Native, key, e) {
		o.Problem("a record repeats the id of another; both are kept")
		return key + "@" + strconv.FormatUint(content, 16)
	}
	o.contents[name] = content
	return key
}

// Origin returns the Origin of an event whose copies all give that key.
func (o *Output) Origin(key string) record.ID { return record.OriginID(o.source.Provider.Name, key) }

// EventID returns the id of the current session's event with that key.
func (o *Output) EventID(key string) record.ID {
	return record.EventID(o.source.Provider.Name, o.Native(), key)
}

// clock counts the keyless events of each kind at a session's latest time.
type clock struct {
	Time   int64          `json:"time"`
	Counts map[string]int `json:"counts"`
}

// Key returns a key for an event of the current session that has no id of its
// own: its time, its kind and how many like it came before. An event without a
// time, or with one that runs backwards, counts under the latest time seen.
func (o *Output) Key(time int64, kind string) string {
	c := o.memory.Clocks[o.Native()]
	if c == nil || c.Counts == nil {
		if o.memory.Clocks == nil {
			o.memory.Clocks = map[string]*clock{}
		}
		c = &clock{Counts: map[string]int{}}
		o.memory.Clocks[o.Native()] = c
	}
	if time > c.Time {
		c.Time = time
		clear(c.Counts)
	}
	c.Counts[kind]++
	return strconv.FormatInt(c.Time, 10) + "/" + kind + "/" + strconv.Itoa(c.Counts[kind])
}

// Part returns the key of the nth piece, from 0, of what has that key.
func Part(key string, n int) string {
	if n == 0 {
		return key
	}
	return key + "#" + strconv.Itoa(n)
}

// Problem counts a case of trouble at Position. The cause quotes no transcript text.
func (o *Output) Problem(cause string) {
	find := func() int {
		return slices.IndexFunc(o.cursor.Problems, func(p record.Problem) bool { return p.Cause == cause })
	}
	if find() < 0 && len(o.cursor.Problems) >= maxProblems {
		cause = "other problems"
	}
	if i := find(); i >= 0 {
		o.cursor.Problems[i].Count++
		return
	}
	o.cursor.Problems = append(o.cursor.Problems, record.Problem{Cause: cause, Count: 1, Position: o.Position})
}

// Keep stores the start of a piece of the source, unindexed, for a later reader.
func (o *Output) Keep(cause, piece string) {
	if piece == "" || o.memory.Kept >= maxRawSource {
		return
	}
	raw := record.Raw{Source: o.cursor.ID(), Position: o.Position, Cause: cause, Data: piece[:min(len(piece), maxRaw)]}
	if o.session.Native != "" {
		raw.Session = o.session.ID()
	}
	o.memory.Kept += len(raw.Data)
	o.sink.Raw(&raw)
}

// Damaged reports a piece that cannot be read, and keeps it.
func (o *Output) Damaged(cause, piece string) {
	o.Problem(cause)
	o.Keep(cause, piece)
}

// Unread is like Unknown, for a piece that is usually bookkeeping. It reports the piece only if
// that seems to hold conversation: text under a name such as "content" or "prompt".
func (o *Output) Unread(what, name string, piece JSON) {
	if holdsText(piece, false) {
		o.Unknown(what, name, piece.Raw())
	}
}

// holdsText looks for a string that is not blank. Said tells that the value is
// that of a member such as "text", or an item of one.
func holdsText(value JSON, said bool) bool {
	if value.IsString() {
		return said && trimBlank(value.Str()) != ""
	}
	if value.IsArray() {
		for _, item := range value.Items() {
			if holdsText(item, said) {
				return true
			}
		}
		return false
	}
	for name, member := range value.Fields() {
		if holdsText(member, isTextName(name)) {
			return true
		}
	}
	return false
}

func isTextName(name string) bool {
	switch name {
	case "text", "content", "message", "prompt", "parts", "user_input", "request_message", "response_text":
		return true
	}
	return false
}

// Unknown reports a piece of a type that the reader does not know, and keeps it.
// What says which sort of piece it is, such as "record" or "block".
func (o *Output) Unknown(what, name, piece string) {
	if len(name) > 48 || strings.Contains(name, " ") {
		name = "…" // that is text, not the name of a type
	}
	o.Damaged("unknown "+what+" type "+strconv.Quote(name), piece)
}
