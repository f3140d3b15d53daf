package attribution

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Pull is what sessions did to a pull request.
type Pull struct {
	Repository          string // host/owner/name, if known
	Number              uint64
	CreatedBy, MergedBy []Credit
}

// NamesPull reports whether name is the URL or the number of a pull request.
func NamesPull(name string) bool {
	_, number := splitPull(name)
	return number > 0
}

func splitPull(name string) (url string, number uint64) {
	url, number, isURL := splitPullURL(name)
	if !isURL {
		number, _ = strconv.ParseUint(strings.Trim(name, "#\r\n"), 10, 64) // 0 if it is none
	}
	return url, number
}

// Pull answers for a pull request, given by its URL or by its number in this repository.
func (q *Query) Pull(name string) (*Answer, error) {
	url, number := splitPull(name)
	pull := &Pull{Repository: q.index.store.Remote(url), Number: number}
	facts := slices.DeleteFunc(q.find(numberKey(number)), func(f *fact) bool { return !q.concerns(f, pull) })
	here := url == "" || q.isOurRemote(pull.Repository)
	for _, f := range facts {
		if f.name != "" && f.name != cmp.Or(pull.Repository, f.name) {
			return &Answer{Outcome: None, Reason: "several repositories have a pull request of that number; give its URL"}, nil
		}
		pull.Repository, here = cmp.Or(f.name, pull.Repository), here || q.within(f.folder)
		if f.kind == opened {
			pull.CreatedBy = credit(pull.CreatedBy, f.Citation, 0)
		} else {
			pull.MergedBy = credit(pull.MergedBy, f.Citation, 0)
		}
	}
	a, err := q.pullCommits(facts, number, here && q.repo != nil)
	if err != nil {
		return nil, err
	}
	a.Pull = pull
	switch {
	case len(pull.CreatedBy) > 1:
		a.Outcome, a.Reason, pull.CreatedBy = Conflicting, "the records of several sessions claim to have created it", nil
	case len(facts) > 0:
		a.Outcome = Proven
	default:
		a.Reason = "no session's command created or merged this pull request"
	}
	return a, nil
}

func (q *Query) concerns(f *fact, pull *Pull) bool {
	switch {
	case f.kind != opened && f.kind != merged, f.number != pull.Number, !q.earns(f):
		return false
	case pull.Repository == "":
		return q.repo == nil || q.isOurRemote(f.name) || q.within(f.folder)
	case f.name != "":
		return f.name == pull.Repository
	}
	return q.within(f.folder) && q.isOurRemote(pull.Repository) ||
		slices.ContainsFunc(q.factsIn(f.folder), func(seen *fact) bool { return seen.kind == sawRemote && seen.name == pull.Repository }) ||
		slices.ContainsFunc(q.find(numberKey(f.number)), func(o *fact) bool {
			return o.kind == opened && o.name == pull.Repository && o.folder == f.folder
		})
}

// pullCommits answers for the commits that the creator made on the request's
// branch, and for those that local Git shows to have landed it.
func (q *Query) pullCommits(facts []*fact, number uint64, here bool) (*Answer, error) {
	var commits []*commit
	var gone []Match
	for _, f := range facts {
		for _, made := range q.commitsFor(f) {
			if c := q.repo.commit(made.name); c != nil {
				commits = append(commits, c)
			} else {
				gone = append(gone, q.goneCommit(made.name))
			}
		}
	}
	if here {
		commits = append(commits, q.repo.landings(number)...)
	}
	seen := map[string]bool{}
	a, err := q.answerFor(slices.DeleteFunc(commits, func(c *commit) bool {
		defer func() { seen[c.id] = true }()
		return seen[c.id]
	})...)
	if err != nil {
		return nil, err
	}
	a.Matches = append(gone, a.Matches...)
	return a.sum(), nil
}

// commitsFor returns the commits that a session announced on the branch from which it opened a pull request.
func (q *Query) commitsFor(pull *fact) []*fact {
	if pull.kind != opened {
		return nil
	}
	made := slices.DeleteFunc(q.find(sessionKey(pull.Session)), func(f *fact) bool {
		return f.kind != committed || f.Session != pull.Session || f.name == "" || !q.earns(f) || f.folder != pull.folder && !q.within(f.folder)
	})
	// The branch that an agent records may be the one where the session began.
	branch := pull.branch
	if isTrunk(branch) {
		for _, f := range made {
			if f.start <= pull.start && f.folder == pull.folder {
				branch = f.branch
			}
		}
	}
	return slices.DeleteFunc(made, func(f *fact) bool { return f.branch != branch || isTrunk(branch) })
}

func isTrunk(branch string) bool {
	return slices.Contains([]string{"", "main", "master", "trunk", "develop", "HEAD", "detached"}, branch)
}

// landings returns the squash of a pull request, or its merge and the commits that came with it.
func (r *repository) landings(number uint64) (commits []*commit) {
	squash, merge := fmt.Sprintf("(#%d)", number), fmt.Sprintf("Merge pull request #%d ", number)
	for _, c := range r.list("--all", "--reverse", "--fixed-strings", "--grep="+squash, "--grep="+merge) {
		if !strings.HasSuffix(c.subject, squash) && !strings.HasPrefix(c.subject, merge) {
			continue
		}
		if len(c.parents) == 2 {
			commits = append(commits, r.list("--reverse", "--max-count=250", c.parents[0]+".."+c.parents[1])...)
		}
		commits = append(commits, c)
	}
	return commits
}
