package attribution

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
)

// Records answers for the records that facts cite, as they stand now.
type Records interface {
	// Current reports whether they are neither superseded nor forgotten.
	Current(Citation) bool
	// Own reports whether the call is its session's own, and not inherited from another.
	Own(Citation) bool
}

// ErrUnknown marks a question about lines or a commit that do not exist.
var ErrUnknown = errors.New("not found")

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
	if credits[i].Lines += lines; !slices.Contains(credits[i].Citations, c) {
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

// Query answers questions about one repository, on one goroutine, inside a blob.Guard.
type Query struct {
	// Expect, if set, is told of calls that the answer may well cite, while there is time to spare.
	Expect func(Citation)

	index   *Index
	records Records
	repo    *repository // nil if there is none at hand
	absent  error       // why not

	tops      []string // the repository's local checkouts
	listed    bool     // tops has the other worktrees too
	held      map[string]bool
	remotes   map[string]bool
	places    map[place]bool
	found     map[key][]*fact
	makings   map[string]*making
	earning   map[Citation]bool
	originals map[int64][]*commit // by the second of their making
}

// Query starts to ask about the repository around a local folder. Where there
// is none, commits and pull requests are answered from the facts alone.
func (x *Index) Query(ctx context.Context, dir string, records Records) *Query {
	q := &Query{
		index: x, records: records, held: map[string]bool{}, remotes: map[string]bool{},
		places: map[place]bool{}, found: map[key][]*fact{}, makings: map[string]*making{},
		earning: map[Citation]bool{}, originals: map[int64][]*commit{},
	}
	if q.repo, q.absent = openRepository(ctx, dir, x.store.Remote); q.repo == nil {
		return q
	}
	q.tops = []string{resolve("", q.repo.top)}
	if q.repo.source != "" {
		q.tops = append(q.tops, q.repo.source)
	}
	// Sessions record the path that their user typed, which may lead through a link.
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved == q.repo.top {
			q.tops = append(q.tops, resolve("", dir))
		}
	}
	return q
}

// Close ends the query. An error means that Git failed along the way, and that the answers are void.
func (q *Query) Close() error {
	if q.repo == nil {
		return nil
	}
	return q.repo.close()
}

// find returns the facts with a key, less those of records that no longer stand. The list is the caller's.
func (q *Query) find(k key) []*fact {
	facts, asked := q.found[k]
	if !asked {
		facts = slices.DeleteFunc(q.index.find(k), func(f *fact) bool { return !q.records.Current(f.Citation) })
		q.found[k] = facts
	}
	return slices.Clone(facts)
}

// earns reports whether a fact can earn its session credit.
func (q *Query) earns(f *fact) bool {
	earns, asked := q.earning[f.Citation]
	if !asked {
		earns = q.records.Own(f.Citation)
		q.earning[f.Citation] = earns
	}
	return earns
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
