package attribution

import (
	"cmp"
	"slices"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/git"
)

// Outcome says how strong the evidence is.
type Outcome string

// The outcomes.
const (
	Proven      Outcome = "proven"
	Possible    Outcome = "possible"    // one session fits, but part of the evidence cannot be checked
	Conflicting Outcome = "conflicting" // several sessions fit equally, and none is credited
	None        Outcome = "none"
)

// Credit names a session, the tool calls that are the evidence for it, and how many lines it wrote.
type Credit struct {
	Session   uint64
	Citations []Citation
	Lines     int
}

// addCredit adds a call and some lines to the credit of that call's session.
func addCredit(credits []Credit, c Citation, lines int) []Credit {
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

// Rewrite is a session's commit that was later amended, rebased, cherry-picked or squashed. Commit
// is its id as Git printed it, or empty if Git did not.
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
	Time        int64 // when the commit was authored, in Unix seconds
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

// withOutcome sets the answer's outcome: Conflicting if any match is, and otherwise the best among
// the matches.
func (a *Answer) withOutcome() *Answer {
	order := []Outcome{None, Possible, Proven, Conflicting}
	a.Outcome = cmp.Or(a.Outcome, None)
	for _, m := range a.Matches {
		if slices.Index(order, m.Outcome) > slices.Index(order, a.Outcome) {
			a.Outcome = m.Outcome
		}
	}
	return a
}

// addWriters adds the verdicts on some lines, all of one origin, to a match, and updates its
// outcome.
func (m *Match) addWriters(verdicts []verdict, o *git.Origin) {
	var reasons [tooCommon + 1]int
	sure, hasResult := false, false
	for _, v := range verdicts {
		if e := v.writer; e != nil {
			m.WrittenBy = addCredit(m.WrittenBy, e.Citation, 1)
			hasResult = hasResult || !e.Is(facts.NoResult)
			sure = sure || !e.Is(facts.NoResult) && !e.renameGuessed && (!e.Is(facts.WholeFile) || e.Is(facts.OldTextKnown) || o.Parent == "")
		}
		for _, e := range v.rivals {
			if len(m.Candidates) < mostCandidates && !slices.ContainsFunc(m.Candidates, func(c Credit) bool { return c.Session == e.Session }) {
				m.Candidates = addCredit(m.Candidates, e.Citation, 0)
			}
		}
		reasons[v.reason]++
	}
	switch {
	case sure || m.Outcome == Proven:
		m.Outcome, m.Reason = Proven, "the session's edit put this text in this file"
	case m.Outcome == Possible: // by another file of the commit
	case len(m.WrittenBy) > 0 && !hasResult:
		m.Outcome, m.Reason = Possible, "the session's edit has this text, but its agent did not record whether the edit succeeded"
	case len(m.WrittenBy) > 0:
		m.Outcome, m.Reason = Possible, "the session wrote a whole file with this text; the file's earlier name or content is not in the record"
	case len(m.Candidates) > 0:
		m.Outcome, m.Reason = Conflicting, "several sessions wrote this text to this file"
	default:
		m.Outcome, m.Reason = None, reason(slices.Index(reasons[:], slices.Max(reasons[:]))).String()
	}
}

func (m *Match) setCommit(c *git.Commit, made *commitVerdict) {
	m.Commit, m.Subject, m.Time = c.ID, c.Subject, c.Authored
	m.CommittedBy, m.Rewrites = made.by, made.rewrites
}
