package render

import (
	"cmp"
	"fmt"
	"strings"

	"ctx/attribution"
	"ctx/engine"
	"ctx/engine/excerpt"
	"ctx/engine/record"
)

// shownLines is how much of a range's text is printed. The reader has the file.
const shownLines = 3

// Blame prints who is behind a file's lines, a commit or a pull request.
func (p *Printer) Blame(b engine.Blame) {
	if c := b.Coverage; !c.Complete() {
		p.Printf(Alert, "Attribution covers %d of %s, so this may miss sessions; `ctx import --all` completes it.\n", c.Covered, Count(c.Total, "record"))
	}
	told := map[record.ID]bool{}
	if pull := b.PullRequest; pull != nil {
		p.Printf(Bold, "Pull request %s#%d", OneLine(pull.Repository), pull.Number)
		p.Printf(Dim, " · %s\n", b.Outcome)
		p.credits("created by", pull.CreatedBy, told)
		p.credits("merged by", pull.MergedBy, told)
	}
	if b.Reason != "" {
		p.Linef("%s.", OneLine(strings.ToUpper(b.Reason[:1])+b.Reason[1:]))
	} else if len(b.Matches) == 0 && b.Path != "" {
		p.Linef("The file is empty.")
	}
	for i := 0; i < len(b.Matches); i++ {
		m := b.Matches[i]
		// Lines that no session had a part in take one line of output, however many commits they are from.
		for ; b.Path != "" && i+1 < len(b.Matches) && isBare(m) && isBare(b.Matches[i+1]) && m.Reason == b.Matches[i+1].Reason; i++ {
			m.To, m.Commit = b.Matches[i+1].To, "several"
		}
		p.blameMatch(m, told)
	}
}

func isBare(m engine.BlameMatch) bool {
	return m.Outcome == attribution.None && len(m.CommittedBy)+len(m.Rewrites) == 0
}

func shortCommit(id string) string { return id[:min(len(id), 7)] }

func (p *Printer) blameMatch(m engine.BlameMatch, told map[record.ID]bool) {
	commit, day := cmp.Or(shortCommit(m.Commit), "uncommitted"), ""
	if !m.Date.IsZero() {
		day = date(m.Date)
	}
	if m.From == 0 {
		p.Printf(Bold, "%s", dotted(commit, excerpt.Head(m.Subject, 72)))
		p.Printf(Dim, " · %s\n", dotted(day, string(m.Outcome)+": "+m.Reason))
	} else {
		p.blameRange(m, commit)
	}
	if len(m.WrittenBy) == 1 && len(m.CommittedBy) == 1 && m.WrittenBy[0].ID == m.CommittedBy[0].ID && m.From > 0 {
		p.credits("written and committed by", m.WrittenBy, told)
		return
	}
	p.credits("written by", m.WrittenBy, told)
	p.credits("perhaps written by", m.Candidates, told)
	p.credits("committed by", m.CommittedBy, told)
	for _, r := range m.Rewrites {
		if m.From == 0 {
			p.credits(fmt.Sprintf("rewrites %s by", cmp.Or(shortCommit(r.Commit), "a commit")), r.MadeBy, told)
		}
	}
}

func (p *Printer) blameRange(m engine.BlameMatch, commit string) {
	lines := number(m.From)
	if m.To > m.From {
		lines += "-" + number(m.To)
	}
	p.Printf(Bold, "%s", lines)
	if m.Outcome == attribution.Proven {
		p.Printf(Dim, " · %s\n", dotted(commit, string(m.Outcome)))
	} else {
		p.Printf(Dim, " · %s\n", dotted(commit, string(m.Outcome)+": "+m.Reason))
	}
	for i, line := range m.Lines[:min(len(m.Lines), shownLines)] {
		if m.Outcome != attribution.None {
			p.Printf(Dim, "  %d │ ", m.From+i)
			p.Linef("%s", excerpt.Prefix(strings.TrimRight(line, "\r"), 120))
		}
	}
}

// credits prints sessions, each with the way to its call. A request is printed only once.
func (p *Printer) credits(part string, credits []engine.Credit, told map[record.ID]bool) {
	for _, c := range credits {
		cited := c.Citations[0]
		p.Linef("  %s %s", part, dotted(c.Provider+" "+c.ID.Short(), lineage(c.Session), date(cited.Timestamp), p.spell("show event", cited.Event.Short())))
		if id := cited.RequestID; id != nil && !told[*id] {
			told[*id] = true
			p.Linef("    asked: %s", cited.Request)
		}
	}
}
