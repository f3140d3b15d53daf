package record

import (
	"strconv"
	"strings"
)

// Handover says that ctx gave a session to an agent to go on with. It is stored before
// the agent gets anything, and holds no text and no path, so no forget has to change it.
//
// What the agent is given starts with the handover's Mark. By that an import knows
// the inherited turns when they come back, and leaves them out: see archive/inherit.go.
type Handover struct {
	From ID    // the session that was resumed
	Time int64 // Unix milliseconds; every line of a transcript that ctx writes has this time

	Provider string // the agent that got it
	Native   string // the id of the transcript that ctx wrote; empty for a brief, whose session the agent names
	Sequence uint64 // the place of From's last event then
	Earlier  IDs    // the sessions that From itself goes on from
}

// Kind implements Body.
func (*Handover) Kind() Kind { return KindHandover }

// ID returns an id that depends on From and Time alone.
func (h *Handover) ID() ID {
	return NewID("", "handover", string(h.From[:]), strconv.FormatInt(h.Time, 10))
}

// Lineage returns every session whose turns were handed over.
func (h *Handover) Lineage() []ID { return append(h.Earlier.All(), h.From) }

func (h *Handover) fields(c *codec) {
	c.id(1, &h.From)
	number(c, 2, &h.Time)
	c.text(3, &h.Provider)
	c.text(4, &h.Native)
	number(c, 5, &h.Sequence)
	c.text(6, (*string)(&h.Earlier))
}

const (
	handoverMark = "[ctx resume "
	// BriefEnd closes a brief, which begins with a Mark.
	BriefEnd = "[end of ctx resume]"
)

// Mark returns the line by which FindHandover knows the handover.
func (h *Handover) Mark() string {
	return handoverMark + h.From.String() + "@" + strconv.FormatInt(h.Time, 10) + "]"
}

// FindHandover returns From and Time of the first Mark in a text, and where that starts.
func FindHandover(text string) (h Handover, start int, found bool) {
	before, rest, found := strings.Cut(text, handoverMark)
	if !found {
		return h, 0, false
	}
	name, _, _ := strings.Cut(rest, "]")
	from, time, _ := strings.Cut(name, "@")
	var err error
	h.Time, err = strconv.ParseInt(time, 10, 64)
	return h, len(before), err == nil && h.From.UnmarshalText([]byte(from)) == nil
}

// Handover returns From and Time of the handover that the session began with, or nil.
func (s *Session) Handover() *Handover {
	if s.Resumes.IsZero() {
		return nil
	}
	return &Handover{From: s.Resumes, Time: s.ResumedAt}
}
