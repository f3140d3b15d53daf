package query

import (
	"cmp"
	"context"
	"slices"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

const defaultStretchEvents = 100

// StretchRequest asks for some consecutive events of a session, for a reader who scrolls.
// Without Around, From, Before or Tail, they are the first.
type StretchRequest struct {
	ID   string
	Mode string // as for a transcript; Log by default
	// Around is the id of an event that the stretch should hold, with more after it than before.
	Around string
	// From is the sequence number to start at, and Before the one to stop short of.
	From, Before uint64
	Tail         bool // end with the session's last event
	MaxEvents    int  // 100 by default; a call and its output count as two
	// MessageChars is the most text of a message or a note, and DetailChars of any other event. 0 is all.
	MessageChars, DetailChars int
}

// Validate checks the request without touching storage.
func (r StretchRequest) Validate() error {
	return cmp.Or(ShowRequest{ID: r.ID, Mode: r.Mode}.Validate(), fault.InRange("max events", r.MaxEvents, MaxLimit),
		fault.InRange("message chars", r.MessageChars, maxChars), fault.InRange("detail chars", r.DetailChars, maxChars))
}

// Stretch is consecutive steps of a session.
type Stretch struct {
	Session Session
	Steps   []Step
	// Target is the step that holds the event of Around, or the nearest that the mode has.
	Target record.ID
	// First is the sequence number at which the stretch starts, and Next that of the following one, or 0.
	First, Next uint64
	HasEarlier  bool
}

// Step is an event as a reader meets it: an edit is a diff, and a tool call has its output.
type Step struct {
	Event
	Output *Event
	// Branches are the sub-agents and forks that began here.
	Branches []Session
}

// Stretch returns a part of a session. It reads the text of that part alone.
func (rd *Reader) Stretch(ctx context.Context, req StretchRequest) (stretch Stretch, err error) {
	if err := req.Validate(); err != nil {
		return stretch, err
	}
	err = rd.viewSelection(ctx, Filter{Session: req.ID}, func(s *selection) error {
		g := s.g
		timeline := g.Timeline(s.only)
		if req.Mode == Lite {
			timeline = slices.DeleteFunc(timeline, g.Abandoned(s.only).Contains)
		}
		steps := withLastCall(g, stepsOf(g, timeline, cmp.Or(req.Mode, Log)), timeline)
		stretch = Stretch{Session: rd.sessionView(g, s.only)}
		from, to := req.bounds(g, steps)
		if req.Around != "" {
			at, err := placeAmong(g, steps, s.only, req.Around)
			if err != nil {
				return err
			}
			from = max(0, at-req.size()/3)
			to = min(len(steps), from+req.size())
			if at < len(steps) {
				stretch.Target = g.Record(steps[at].doc).ID
			}
		}
		stretch.HasEarlier = from > 0
		if from < len(steps) {
			stretch.First = g.Sequence(steps[from].doc)
		}
		if to < len(steps) {
			stretch.Next = g.Sequence(steps[to].doc)
		}
		stretch.Steps = rd.stepViews(g, steps[from:to], rd.branchesAt(g, s.only, steps, from, to), req)
		return ctx.Err()
	})
	return stretch, err
}

func (r StretchRequest) size() int { return cmp.Or(r.MaxEvents, defaultStretchEvents) }

// bounds returns the range of steps that From, Before or Tail asks for.
func (r StretchRequest) bounds(g *archive.Generation, steps []step) (from, to int) {
	switch {
	case r.Tail:
		to = len(steps)
	case r.Before > 0:
		to, _ = seekStep(g, steps, r.Before)
	default:
		from, _ = seekStep(g, steps, r.From)
		return from, min(len(steps), from+r.size())
	}
	return max(0, to-r.size()), to
}

// placeAmong returns the index of the step that shows an event of a session, or of the nearest.
func placeAmong(g *archive.Generation, steps []step, session uint64, event string) (int, error) {
	doc, err := findEvent(g, event)
	if err != nil {
		return 0, err
	}
	if g.SessionKey(doc) != session {
		return 0, fault.New(fault.ErrNotFound, "the event %q is not in this session", event)
	}
	at, _ := seekStep(g, steps, g.Sequence(shownWith(g, doc)))
	return max(0, min(at, len(steps)-1)), nil
}

// shownWith returns the event whose step shows doc: for a call's output the call, and otherwise doc itself.
func shownWith(g *archive.Generation, doc uint32) uint32 {
	if g.Class(doc).Type() != record.ToolOutput {
		return doc
	}
	if call, ok := g.Partner(doc); ok {
		if output, _ := g.Partner(call); output == doc { // a second output of one call stands alone
			return call
		}
	}
	return doc
}

func (rd *Reader) stepViews(g *archive.Generation, steps []step, branches map[uint32][]Session, req StretchRequest) []Step {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return shownWith(g, s.doc) != s.doc })
	views := make([]Step, len(steps))
	blob.Each(len(steps), func(i int) {
		doc := steps[i].doc
		view := Step{Event: rd.shownEvent(g, doc, ShowRequest{Diffs: true}), Branches: branches[doc]}
		view.FoldedCalls = steps[i].folded
		if isMessage := view.Type == record.Message && !view.Injected; isMessage || view.Type.IsChunk() {
			view.keepStart(req.MessageChars)
		} else {
			view.keepStart(req.DetailChars)
		}
		if view.Type == record.ToolCall {
			if partner, ok := g.Partner(doc); ok && shownWith(g, partner) == doc {
				output := rd.eventView(g, partner)
				output.keepStart(req.DetailChars)
				view.Output = &output
			}
		}
		views[i] = view
	})
	return views
}

// keepStart drops colour codes, and keeps n characters of the text, or all if n is 0.
func (v *Event) keepStart(n int) {
	v.Text = excerpt.Plain(v.Text)
	v.window(nil, 0, n)
}
