package attribution

import (
	"cmp"
	"slices"
)

// Outcome says how far the evidence goes.
type Outcome string

// The outcomes.
const (
	Proven      Outcome = "proven"
	Possible    Outcome = "possible"    // one session fits, but a link in the evidence cannot be checked
	Conflicting Outcome = "conflicting" // several fit, and none is credited
	None        Outcome = "none"
)

// Credit is a session's part in a match.
type Credit struct {
	Session   uint64
	Citations []Citation
	Lines     int
}

func credit(credits []Credit, c Citation, lines int) []Credit {
	i := slices.IndexFunc(credits, func(known Credit) bool { return known.Session == c.Session })
	if i < 0 {
		i, credits = len(credits), append(credits, Credit{Session: c.Session})
	}
	credits[i].Lines += lines
	if !slices.Contains(credits[i].Citations, c) {
		credits[i].Citations = append(credits[i].Citations, c)
	}
	return credits
}

// Rewrite is a session's commit that another replaced. Its id is as Git printed it, if it did.
type Rewrite struct {
	Commit string
	By     []Credit
}

// Match is the answer for a range of lines, or for a commit.
type Match struct {
	From, To    int      // from 1, inclusive
	Text        []string // those lines
	Commit      string   // empty for lines not yet committed
	Subject     string
	Time        int64 // when it was authored, in Unix seconds
	Outcome     Outcome
	Reason      string
	WrittenBy   []Credit
	CommittedBy []Credit
	Candidates  []Credit // the sessions in conflict
	Rewrites    []Rewrite
}

// Answer is the result of a query.
type Answer struct {
	Outcome Outcome
	Reason  string // why there are no matches, or what was left out
	Path    string // of a file, in its repository
	Content string // the whole of that file
	Matches []Match
	Pull    *Pull
}

// sum sets the answer's outcome to the best of its matches', unless one is in conflict.
func (a *Answer) sum() *Answer {
	order := []Outcome{None, Possible, Proven, Conflicting}
	a.Outcome = cmp.Or(a.Outcome, None)
	for _, m := range a.Matches {
		if slices.Index(order, m.Outcome) > slices.Index(order, a.Outcome) {
			a.Outcome = m.Outcome
		}
	}
	return a
}

// written fills in who wrote some lines of an origin.
func (m *Match) written(verdicts []verdict, o *origin) {
	var reasons [tooCommon + 1]int
	sure := false
	for _, v := range verdicts {
		if e := v.writer; e != nil {
			m.WrittenBy = credit(m.WrittenBy, e.Citation, 1)
			sure = sure || !e.guessed && (!e.is(whole) || e.is(informed) || o.parent == "")
		}
		for _, e := range v.rivals {
			if len(m.Candidates) < mostCandidates && !slices.ContainsFunc(m.Candidates, func(c Credit) bool { return c.Session == e.Session }) {
				m.Candidates = credit(m.Candidates, e.Citation, 0)
			}
		}
		reasons[v.reason]++
	}
	switch {
	case sure || m.Outcome == Proven:
		m.Outcome, m.Reason = Proven, "the session's edit put this text in this file"
	case len(m.WrittenBy) > 0:
		m.Outcome, m.Reason = Possible, "the session wrote a whole file with this text; the file's earlier name or content is not in the record"
	case len(m.Candidates) > 0:
		m.Outcome, m.Reason = Conflicting, "several sessions wrote this text to this file"
	default:
		m.Outcome, m.Reason = None, reason(slices.Index(reasons[:], slices.Max(reasons[:]))).String()
	}
}

func (m *Match) made(c *commit, how *making) {
	m.Commit, m.Subject, m.Time = c.id, c.subject, c.authored
	m.CommittedBy, m.Rewrites = how.by, how.from
}
