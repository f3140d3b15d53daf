package render

import (
	"strings"
	"time"

	"ctx/engine"
)

// understood says which time and project a question was taken to name.
func (p *Printer) understood(u *engine.Understood) {
	if u == nil {
		return
	}
	var named []string
	if period := periodOf(u.Since, u.Until); period != "" {
		named = append(named, period)
	}
	if u.Workspace == "." {
		named = append(named, "this project")
	} else if u.Workspace != "" {
		named = append(named, "project "+OneLine(u.Workspace))
	}
	p.Printf(Dim, "Favouring %s; the rest is searched too.\n", strings.Join(named, " and "))
}

// periodOf spells a stretch of time. Either end may be zero, and whole days need no hours.
func periodOf(since, until time.Time) string {
	spell := func(t time.Time, wholeDay string) string { return strings.TrimSuffix(minute(t), wholeDay) }
	from, to := spell(since, " 00:00"), spell(until, " 23:59")
	switch {
	case since.IsZero() && until.IsZero():
		return ""
	case since.IsZero():
		return "history up to " + to
	case until.IsZero():
		return "history since " + from
	case from == to:
		return from
	default:
		return from + " to " + to
	}
}
