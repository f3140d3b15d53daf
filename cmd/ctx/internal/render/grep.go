package render

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"ctx/engine"
	"ctx/engine/excerpt"
	"ctx/engine/record"
)

// grepLineChars is the most that is printed of a line. JSON has it whole.
const grepLineChars = 200

// Grep prints matching lines under their events, and those under their sessions.
func (p *Printer) Grep(req engine.GrepRequest, resp engine.GrepResponse) {
	if len(resp.Matches) == 0 {
		p.Linef("No matches%s.", p.scopeOf(req.Filter))
		return
	}
	var session record.ID
	for rest := resp.Matches; len(rest) > 0; {
		m, n := rest[0], 1
		for n < len(rest) && rest[n].EventID == m.EventID {
			n++
		}
		if m.SessionID != session {
			p.Printf(Bold, "%s %s", m.SessionID.Short(), excerpt.Head(cmp.Or(m.Title, "Untitled"), 60))
			p.Printf(Dim, " · %s\n", dotted(m.Provider, m.Project, date(m.Timestamp)))
		}
		if !req.Sessions {
			p.Printf(Dim, "  event %s · %s\n", m.EventID.Short(), OneLine(cmp.Or(excerpt.Head(m.Call, 60), m.Path, speakerOf(m.Role, m.Type))))
			p.matchedLines(rest[:n])
		}
		session, rest = m.SessionID, rest[n:]
	}
	if resp.Window.MoreAvailable {
		p.Printf(Dim, "More matches: raise the limit to %d, or narrow the search.\n", 2*resp.Window.Limit)
	}
	p.Printf(Dim, "The first in full: %s\n", p.spell("show event", resp.Matches[0].EventID.Short(), Option{"window", "2"}))
}

// matchedLines prints the matches of one event as grep does: a colon follows the
// number of a line that matches, and a dash that of one beside it. No line comes twice.
func (p *Printer) matchedLines(matches []engine.Match) {
	printed := 0
	beside := func(first int, lines []string) {
		for i, line := range lines {
			if first+i > printed {
				p.numberedLine(first+i, '-', line, nil)
				printed = first + i
			}
		}
	}
	for i, m := range matches {
		beside(m.Line-len(m.Before), m.Before)
		p.numberedLine(m.Line, ':', m.Text, m.Spans)
		printed = m.Line
		if i+1 < len(matches) {
			m.After = m.After[:min(len(m.After), matches[i+1].Line-m.Line-1)]
		}
		beside(m.Line+1, m.After)
	}
}

// numberedLine prints a line, or of a long one the part around its first match.
func (p *Printer) numberedLine(number int, separator rune, line string, spans [][2]int) {
	p.Printf(Dim, "    %d%c ", number, separator)
	line = strings.TrimSuffix(line, "\r")
	at := 0
	if len(spans) > 0 && spans[0][1] > len(excerpt.Prefix(line, grepLineChars)) {
		at = min(max(0, spans[0][0]-grepLineChars/3), len(line))
		for at > 0 && at < len(line) && !utf8.RuneStart(line[at]) {
			at--
		}
	}
	if at > 0 {
		p.Printf(Dim, excerpt.Ellipsis)
	}
	end := at + len(excerpt.Prefix(line[at:], grepLineChars))
	for _, span := range spans {
		if from, to := max(span[0], at), min(span[1], end); from < to {
			p.Printf(Plain, "%s", line[at:from])
			p.Printf(Matched, "%s", line[from:to])
			at = to
		}
	}
	p.Printf(Plain, "%s", line[at:end])
	if end < len(line) {
		p.Printf(Dim, excerpt.Ellipsis)
	}
	p.Linef("")
}
