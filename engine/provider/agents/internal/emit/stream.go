package emit

import (
	"strings"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// Stream joins the pieces of text that an agent logs as they arrive. Its file is
// read as Lines, so a later read replaces a text that was not yet whole.
type Stream struct {
	key      string
	position uint64
	event    record.Event // the first piece
	text     strings.Builder
}

// Piece adds to the text if e is of its kind, and otherwise begins another.
func (s *Stream) Piece(o *provider.Output, e record.Event) {
	if s.key == "" || e.Role != s.event.Role || e.Type != s.event.Type || e.Flags != s.event.Flags {
		s.End(o)
		s.key, s.position, s.event = o.Key(e.Time, e.Role.String()+"/"+e.Type.String()), o.Position, e
	} else {
		s.event.Omitted = append(s.event.Omitted, e.Omitted...)
	}
	s.text.WriteString(e.Text)
}

// End adds the text so far as an event. Lines calls it at the end of the file.
func (s *Stream) End(o *provider.Output) {
	if s.key == "" {
		return
	}
	position := o.Position
	o.Position, s.event.Text = s.position, s.text.String()
	AddCopyable(o, s.key, s.event)
	o.Position, *s = position, Stream{}
}

// Add adds a whole event, after the text so far.
func (s *Stream) Add(o *provider.Output, e record.Event) {
	s.End(o)
	AddCopyable(o, o.Key(e.Time, e.Role.String()+"/"+e.Type.String()), e)
}
