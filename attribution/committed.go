package attribution

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A making is what the facts say of one commit.
type making struct {
	by      []Credit
	outcome Outcome
	reason  string
	// from holds the commits of sessions that this one rewrites.
	from []Rewrite
}

const noMaker = "no session's command made this commit"

// during reports whether a time of Git's, in whole seconds, lies in a call.
// A call that seems to have taken no time was dated by its end.
func (f *fact) during(seconds int64) bool {
	start := f.start
	if start == f.end {
		start -= loggedLate
	}
	return start/1000 <= seconds && seconds <= f.end/1000
}

// around returns the commit facts of the calls that were running at a time.
func (q *Query) around(seconds int64) []*fact {
	return slices.DeleteFunc(q.find(hourKey(seconds*1000)), func(f *fact) bool {
		return f.kind != committed || !f.during(seconds) || !q.earns(f)
	})
}

// announced returns the facts in which Git printed an id that id starts with, or that starts with id.
func (q *Query) announced(id string) []*fact {
	return slices.DeleteFunc(q.find(commitKey(id)), func(f *fact) bool {
		return f.kind != committed || f.name == "" || !strings.HasPrefix(id, f.name) && !strings.HasPrefix(f.name, id) || !q.earns(f)
	})
}

func (q *Query) makingOf(c *commit) *making {
	m := q.makings[c.id]
	if m == nil {
		m = q.findMaker(c)
		if len(m.by) == 0 || c.authored != c.committed {
			m.from = q.rewrites(c)
		}
		if len(m.by) == 0 && len(m.from) > 0 {
			m.reason = noMaker + ", but it rewrites one that a session made"
		}
		q.makings[c.id] = m
	}
	return m
}

func (q *Query) findMaker(c *commit) *making {
	// A slow hook or a result that is logged late can put a commit a little outside its call.
	const slack = 600
	printed := slices.DeleteFunc(q.announced(c.id), func(f *fact) bool {
		about := f.start/1000-slack <= c.committed && c.committed <= f.end/1000+slack
		return !f.during(c.committed) && (!q.sameSubject(f, c) || !f.is(alone) && (!f.is(asked) || !about))
	})
	if len(printed) > 0 {
		return decide(printed, Proven, "Git printed this id for the session's own command")
	}
	var named, unnamed, afar []*fact
	for _, f := range q.around(c.committed) {
		switch {
		case f.name != "" || q.strayed(f.Session, f.folder):
		case f.subject == 0:
			if f.start != f.end && q.within(f.folder) && q.fits(f, c) {
				unnamed = append(unnamed, f)
			}
		case !q.sameSubject(f, c) || !f.is(amended) && !f.during(c.authored):
		case q.within(f.folder):
			named = append(named, f)
		default:
			afar = append(afar, f)
		}
	}
	if len(named) == 0 && len(afar) == 1 && q.adoptFor(afar[0], c) {
		named = afar
	}
	if len(named) > 0 {
		return decide(named, Proven, "the session's own command committed with this subject, in this repository, at this second")
	}
	return decide(unnamed, Possible, "the session's own command made a commit of this sort in this repository at this second, but printed no id")
}

// sameSubject asks Git for the whole subject, of which git blame gives only the first line.
func (q *Query) sameSubject(f *fact, c *commit) bool {
	if f.subject == 0 || f.subject == lineOf(c.subject) {
		return true
	}
	full := q.repo.commit(c.id)
	return full != nil && f.subject == lineOf(full.subject)
}

// fits reports whether c, and no other commit, is what a step that printed no id would have made.
func (q *Query) fits(f *fact, c *commit) bool {
	c = q.repo.commit(c.id)
	if c == nil || f.is(joined) != (len(c.parents) > 1) {
		return false
	}
	if f.is(rebased) {
		return c.authored < f.start/1000
	}
	if !f.is(amended) && c.authored != c.committed {
		return false
	}
	rivals := q.repo.list("--all", fmt.Sprintf("--max-age=%d", f.start/1000), fmt.Sprintf("--min-age=%d", f.end/1000))
	// The step's own commit may be gone, so the one that is left must also hold its work.
	return len(rivals) == 1 && (f.is(amended|joined) || q.wroteIn(f.Session, c))
}

func decide(facts []*fact, outcome Outcome, reason string) *making {
	var by []Credit
	for _, f := range facts {
		by = credit(by, f.Citation, 0)
	}
	switch len(by) {
	case 0:
		return &making{outcome: None, reason: noMaker}
	case 1:
		return &making{by: by, outcome: outcome, reason: reason}
	}
	return &making{outcome: Conflicting, reason: "the records of several sessions claim this commit"}
}

// rewrites finds the commit that c was amended, rebased or picked from. Those
// keep the author's time, and but for an amend the subject.
func (q *Query) rewrites(c *commit) (from []Rewrite) {
	for _, f := range q.around(c.authored) {
		itself := f.name != "" && strings.HasPrefix(c.id, f.name) || f.name == "" && f.during(c.committed)
		if itself || c.authored == c.committed {
			continue
		}
		if f.subject != 0 && q.sameSubject(f, c) {
			// The same subject at the same second also shows which repository that was.
			q.adopt(f.folder)
			from = append(from, Rewrite{f.name, credit(nil, f.Citation, 0)})
		}
	}
	from = append(from, q.squashed(c)...)
	// A commit that the records of several sessions claim is nobody's.
	return slices.DeleteFunc(slices.Clone(from), func(r Rewrite) bool {
		return slices.ContainsFunc(from, func(other Rewrite) bool { return other.Commit == r.Commit && other.By[0].Session != r.By[0].Session })
	})
}

// squashed returns the commits of the pull request that a subject such as "Add coupons (#42)" names.
func (q *Query) squashed(c *commit) (from []Rewrite) {
	at := strings.LastIndex(c.subject, " (#")
	if at < 0 || !strings.HasSuffix(c.subject, ")") {
		return nil
	}
	_, number := splitPull(c.subject[at+2 : len(c.subject)-1])
	for _, f := range q.find(numberKey(number)) {
		if !q.concerns(f, &Pull{Number: number}) {
			continue
		}
		for _, made := range q.commitsFor(f) {
			if made.start/1000 <= c.committed && !strings.HasPrefix(c.id, made.name) {
				from = append(from, Rewrite{made.name, credit(nil, made.Citation, 0)})
			}
		}
	}
	return from
}

// adoptFor adopts the folder of a step with a commit's subject and second, if edits there also wrote its lines.
func (q *Query) adoptFor(f *fact, c *commit) bool {
	held := maps.Clone(q.held)
	q.adopt(f.folder)
	if q.wroteIn(f.Session, c) {
		return true
	}
	q.held = held
	clear(q.places)
	return false
}

// adopt takes a folder to have held this repository, and drops the answers that assumed otherwise.
func (q *Query) adopt(folder string) {
	if folder != "" && !q.holds(folder) {
		q.held[folder] = true
		clear(q.places)
	}
}
