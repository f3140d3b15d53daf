package render

import (
	"cmp"
	"fmt"
	"strings"

	"ctx/engine"
	"ctx/engine/excerpt"
	"ctx/engine/record"
)

// The default budgets of a transcript's text.
const (
	ShowChars  = 8000
	QueryChars = 2000 // for the exchanges that match a query
)

// ShowBudget is the default budget for a transcript.
func ShowBudget(req engine.ShowRequest) int {
	if req.PicksExchanges() {
		return QueryChars
	}
	return ShowChars
}

func sessionFacts(s engine.Session) string {
	return dotted(s.Person, s.Provider, s.Project, onMachine(s.Machine, s.Elsewhere), date(s.UpdatedAt), Count(s.EventCount, "event"), lineage(s))
}

// SessionHeading prints what a session is.
func (p *Printer) SessionHeading(s engine.Session) {
	p.Printf(Bold, "%s %s", s.ID.Short(), excerpt.Head(cmp.Or(s.Title, "Untitled"), 70))
	p.Printf(Dim, " · %s\n", sessionFacts(s))
}

func eventLabel(e engine.Event) string {
	label := speakerOf(e.Role, e.Type)
	if e.Type == record.ToolCall || e.Type == record.ToolOutput {
		label = pairLine(e.Call, e.Status)
		if e.ExitCode != 0 {
			label += fmt.Sprintf(" (exit %d)", e.ExitCode)
		}
	}
	if e.Type == record.Notice && !e.Tokens.IsZero() {
		label = dotted(Rounded(e.Tokens.Total())+" tokens", OneLine(e.Model))
	}
	for _, mark := range []struct {
		set  bool
		name string
	}{{e.Abandoned, "abandoned"}, {e.Injected, "injected"}, {e.Copied, "inherited"}, {e.Superseded, "superseded"}} {
		if mark.set {
			label += ", " + mark.name
		}
	}
	return label
}

// Events prints events in full, with a call and its result as one.
func (p *Printer) Events(events []engine.Event) {
	for i, e := range events {
		if e.FoldedCalls > 0 {
			p.Printf(Dim, "(%s)\n", Count(e.FoldedCalls, "tool call"))
		}
		label := eventLabel(e)
		if e.Type == record.ToolOutput && i > 0 && events[i-1].Type == record.ToolCall && events[i-1].Call == e.Call {
			label = "output"
		}
		p.Printf(Bold, "#%d %s", e.Sequence, label)
		p.Printf(Dim, " · %s\n", e.ID.Short())
		p.body(e, beyondCall(e))
		if note := leftOut(e); note != "" {
			p.Printf(Dim, "  [%s]\n", note)
		}
	}
}

// beyondCall returns an event's text, less what the line of its call has said.
func beyondCall(e engine.Event) string {
	if e.Type != record.ToolCall {
		return e.Text
	}
	if strings.Contains(e.Call, strings.TrimSpace(e.Text)) {
		return ""
	}
	if first, rest, _ := strings.Cut(e.Text, "\n"); strings.HasSuffix(e.Call, " "+first) {
		return rest
	}
	return e.Text
}

func leftOut(e engine.Event) string {
	var parts []string
	if e.CutChars > 0 {
		parts = append(parts, Count(e.CutChars, "more character"))
	}
	for _, o := range e.Omitted {
		parts = append(parts, o.What+" not stored")
	}
	return strings.Join(parts, "; ")
}

// Transcript prints a part of a session, then what it left out and how to go on.
func (p *Printer) Transcript(req engine.ShowRequest, t engine.Transcript) {
	p.FromTeam(t.Team)
	p.SessionHeading(t.Session)
	p.Events(t.Events)
	p.Onward(req, t)
}

// Onward prints what a transcript left out and how to get it.
func (p *Printer) Onward(req engine.ShowRequest, t engine.Transcript) {
	id := t.Session.ID.Short()
	var mode []Option
	if req.Mode != "" {
		mode = []Option{{"mode", req.Mode}}
	}
	if len(t.Events) == 0 && req.Query != "" {
		p.Linef("Nothing in this session matches. All of it: %s", p.spell("show session", id))
	} else if len(t.Events) == 0 && t.Earlier+t.Later == 0 {
		p.Linef("No requests or answers. Every event: %s", p.spell("show session", id, Option{"mode", engine.Log}))
	}
	if t.Earlier > 0 && req.Tail {
		p.Printf(Dim, "%s: %s\n", Count(t.Earlier, "earlier event"), p.spell("show session", id, append(mode, Option{"tail", ""}, Option{"from", number(t.Previous)})...))
	}
	if t.Later > 0 && !req.Tail {
		p.Printf(Dim, "%s: %s\n", Count(t.Later, "later event"), p.spell("show session", id, append(mode, Option{"from", number(t.Next)})...))
	}
	if t.Abandoned > 0 {
		p.Printf(Dim, "Left out, as a rewind abandoned them: %s. With them: %s\n", Count(t.Abandoned, "event"), p.spell("show session", id, Option{"mode", engine.Full}))
	}
	if t.OtherExchanges > 0 {
		p.Printf(Dim, "Also matching: %s; raise max-chars to see more.\n", Count(t.OtherExchanges, "exchange"))
	}
	if t.Skipped > 0 {
		p.Printf(Dim, "Left out of these exchanges: %s; raise max-chars to see more.\n", Count(t.Skipped, "event"))
	}
	var longest *engine.Event
	for i, e := range t.Events {
		if e.NextOffset > 0 {
			p.Printf(Dim, "The rest: %s\n", p.spell("show event", e.ID.Short(), Option{"offset", number(e.NextOffset)}))
			return
		}
		if e.CutChars > 0 && (longest == nil || len(e.Text) > len(longest.Text)) {
			longest = &t.Events[i]
		}
	}
	if longest != nil {
		p.Printf(Dim, "A whole event: %s\n", p.spell("show event", longest.ID.Short()))
	}
}
