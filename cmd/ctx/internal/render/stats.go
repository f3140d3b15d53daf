package render

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"ctx/engine"
	"ctx/engine/excerpt"
)

// JSON has all projects, models and weeks.
const (
	largestShown = 10
	weeksShown   = 12
)

// Stats draws the history, and lists the use of each command.
func (p *Printer) Stats(s engine.Stats) {
	p.Linef("%s and %s", Count(s.Sessions, "session"), Count(s.Events, "event"))
	if t := s.Tokens; !t.IsZero() {
		p.Linef("%s tokens: %s input, %s output, %s read from the cache, %s written to it",
			Rounded(t.Total()), Rounded(t.Input), Rounded(t.Output), Rounded(t.CacheRead), Rounded(t.CacheWrite))
	}
	p.bars("By agent", s.Agents, byEvents)
	p.largest("By project", s.Projects, byEvents)
	p.largest("By model", s.Models, byTokens)
	p.bars("By week", s.Weeks[max(0, len(s.Weeks)-weeksShown):], byEvents)
	p.failing(s.Failing)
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

// measure gives the length of a share's bar, and the words after it.
type measure func(engine.Share) (size uint64, words string)

func byEvents(s engine.Share) (uint64, string) {
	words := Count(s.Events, "event") + " in " + Count(s.Sessions, "session")
	if !s.Tokens.IsZero() {
		words += ", " + Rounded(s.Tokens.Total()) + " tokens"
	}
	return s.Events, words
}

func byTokens(s engine.Share) (uint64, string) {
	if s.Tokens.IsZero() {
		return 0, "no tokens recorded in " + Count(s.Sessions, "session")
	}
	return s.Tokens.Total(), fmt.Sprintf("%s tokens (%s output) in %s", Rounded(s.Tokens.Total()), Rounded(s.Tokens.Output), Count(s.Sessions, "session"))
}

// Rounded writes a large count in few characters, such as 12.3M.
func Rounded(n uint64) string {
	size, unit := float64(n), ""
	for _, larger := range []string{"K", "M", "B"} {
		if size >= 999.95 {
			size, unit = size/1000, larger
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0") + unit
}

func (p *Printer) largest(title string, shares []engine.Share, by measure) {
	p.bars(title, shares[:min(len(shares), largestShown)], by)
	if more := len(shares) - largestShown; more > 0 {
		p.Printf(Dim, "  and %d more\n", more)
	}
}

func (p *Printer) bars(title string, shares []engine.Share, by measure) {
	const barWidth, nameWidth = 24, 28
	if len(shares) == 0 {
		return
	}
	name := func(s engine.Share) string { return OneLine(excerpt.Head(cmp.Or(s.Name, "(none)"), nameWidth)) }
	most, widest := uint64(1), 0
	for _, s := range shares {
		size, _ := by(s)
		most, widest = max(most, size), max(widest, len([]rune(name(s))))
	}
	p.Printf(Bold, "\n%s\n", title)
	for _, s := range shares {
		size, words := by(s)
		bar := strings.Repeat("█", int(math.Ceil(barWidth*float64(size)/float64(most))))
		p.Linef("  %-*s %-*s %s", widest, name(s), barWidth, bar, words)
	}
}
