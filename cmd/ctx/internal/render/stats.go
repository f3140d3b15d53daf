package render

import (
	"cmp"
	"strings"

	"ctx/engine"
	"ctx/engine/excerpt"
)

// JSON has all projects and weeks.
const (
	projectsShown = 10
	weeksShown    = 12
)

// Stats draws the history, and lists the use of each command.
func (p *Printer) Stats(s engine.Stats) {
	p.Linef("%s and %s", Count(s.Sessions, "session"), Count(s.Events, "event"))
	p.bars("By agent", s.Agents)
	p.bars("By project", s.Projects[:min(len(s.Projects), projectsShown)])
	if more := len(s.Projects) - projectsShown; more > 0 {
		p.Printf(Dim, "  and %d more\n", more)
	}
	p.bars("By week", s.Weeks[max(0, len(s.Weeks)-weeksShown):])
	switch u := s.Usage; {
	case !u.Enabled:
		p.Printf(Dim, "\nCounting your use of ctx is turned off.\n")
	case len(u.Commands) > 0:
		p.Printf(Bold, "\nUse since %s\n", u.Days[0].Day)
		for _, c := range u.Commands {
			p.Linef("  %-14s %12s, %d failed, %.1f ms each", c.Command, Count(c.Calls, "call"), c.Failures, float64(c.Micros)/float64(max(c.Calls, 1))/1000)
		}
	}
	if s.Usage.Problem != "" {
		p.Printf(Alert, "Some counts are left out: %s\n", OneLine(s.Usage.Problem))
	}
}

func (p *Printer) bars(title string, shares []engine.Share) {
	const barWidth, nameWidth = 24, 28
	if len(shares) == 0 {
		return
	}
	name := func(s engine.Share) string { return OneLine(excerpt.Head(cmp.Or(s.Name, "(none)"), nameWidth)) }
	most, widest := uint64(1), 0
	for _, s := range shares {
		most, widest = max(most, s.Events), max(widest, len([]rune(name(s))))
	}
	p.Printf(Bold, "\n%s\n", title)
	for _, s := range shares {
		bar := strings.Repeat("█", int((barWidth*s.Events+most-1)/most))
		p.Linef("  %-*s %-*s %s in %s", widest, name(s), barWidth, bar, Count(s.Events, "event"), Count(s.Sessions, "session"))
	}
}
