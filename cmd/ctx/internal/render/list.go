package render

import (
	"ctx/engine"
	"ctx/engine/excerpt"
)

// Sessions prints a list of sessions.
func (p *Printer) Sessions(req engine.ListRequest, list engine.SessionList) {
	p.FromTeam(list.Team)
	for _, s := range list.Sessions {
		p.SessionHeading(s)
	}
	p.endList(req, list.Window, "sessions")
}

// EventList prints a line for each event.
func (p *Printer) EventList(req engine.ListRequest, list engine.EventList) {
	p.FromTeam(list.Team)
	for _, e := range list.Events {
		p.Printf(Bold, "%s", e.ID.Short())
		p.Printf(Dim, " %s ", dotted(minute(e.Timestamp), e.Person))
		if beyondCall(e) == "" {
			p.Linef("%s", eventLabel(e))
			continue
		}
		e.Call = excerpt.Head(e.Call, 60)
		p.Linef("%s: %s", eventLabel(e), excerpt.Head(excerpt.Plain(e.Text), 120))
	}
	p.endList(req, list.Window, "events")
}

func (p *Printer) endList(req engine.ListRequest, w engine.Window, what string) {
	if w.Returned == 0 {
		p.Linef("No %s%s.", what, p.scopeOf(req.Filter))
	} else if w.MoreAvailable {
		p.Printf(Dim, "More %s: raise the limit to %d, or narrow the list.\n", what, 2*w.Limit)
	}
}
