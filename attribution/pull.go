package attribution

import (
	"cmp"
	"slices"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/git"
)

// Pull is what sessions did to a pull request.
type Pull struct {
	Repository          string // host/owner/name, if known
	Number              uint64
	CreatedBy, MergedBy []Credit
}

// NamesPull reports whether name is the URL or the number of a pull request.
func NamesPull(name string) bool {
	_, number := facts.SplitPull(name)
	return number > 0
}

// Pull says who created and merged a pull request. It takes a URL, or a number in this repository.
func (q *Query) Pull(name string) (*Answer, error) {
	url, number := facts.SplitPull(name)
	pull := &Pull{Repository: q.index.conventions.Remote(url), Number: number}
	found := slices.DeleteFunc(q.find(facts.PullKey(number), anyFact), func(f *facts.Fact) bool { return !q.isAboutPull(f, pull) })
	here := url == "" || q.isOurRemote(pull.Repository)
	for _, f := range found {
		if f.Name != "" && f.Name != cmp.Or(pull.Repository, f.Name) {
			return &Answer{Outcome: None, Reason: "several repositories have a pull request of that number; give its URL"}, nil
		}
		pull.Repository, here = cmp.Or(f.Name, pull.Repository), here || q.wasInside(f.Folder)
		if f.Kind == facts.OpenedPull {
			pull.CreatedBy = addCredit(pull.CreatedBy, f.Citation, 0)
		} else {
			pull.MergedBy = addCredit(pull.MergedBy, f.Citation, 0)
		}
	}
	a, err := q.pullCommits(found, number, here && q.repo != nil)
	if err != nil {
		return nil, err
	}
	a.Pull = pull
	switch {
	case len(pull.CreatedBy) > 1:
		a.Outcome, a.Reason, pull.CreatedBy = Conflicting, "the records of several sessions claim to have created it", nil
	case len(found) > 0:
		a.Outcome = Proven
	default:
		a.Reason = "no session's command created or merged this pull request"
	}
	a.Reason = cmp.Or(a.Reason, q.refusal())
	return a, nil
}

// isAboutPull reports whether a fact records the opening or merging of this pull request.
func (q *Query) isAboutPull(f *facts.Fact, pull *Pull) bool {
	switch {
	case f.Kind != facts.OpenedPull && f.Kind != facts.MergedPull, f.Number != pull.Number, !q.isOwnCall(f):
		return false
	case pull.Repository == "":
		return q.repo == nil || q.isOurRemote(f.Name) || q.wasInside(f.Folder)
	case f.Name != "":
		return f.Name == pull.Repository
	}
	return q.wasInside(f.Folder) && q.isOurRemote(pull.Repository) ||
		slices.ContainsFunc(q.factsIn(f.Folder), func(seen *facts.Fact) bool { return seen.Kind == facts.SawRemote && seen.Name == pull.Repository }) ||
		slices.ContainsFunc(q.find(facts.PullKey(f.Number), anyFact), func(o *facts.Fact) bool {
			return o.Kind == facts.OpenedPull && o.Name == pull.Repository && o.Folder == f.Folder
		})
}

// pullCommits answers for the commits that the creator made on the request's
// branch, and for those that local Git shows to have merged it.
func (q *Query) pullCommits(found []*facts.Fact, number uint64, here bool) (*Answer, error) {
	var commits []*git.Commit
	var gone []Match
	for _, f := range found {
		for _, made := range q.commitsFor(f) {
			if c := q.repo.Commit(made.Name); c != nil {
				commits = append(commits, c)
			} else {
				gone = append(gone, q.missingCommit(made.Name))
			}
		}
	}
	if here {
		commits = append(commits, q.repo.PullRequestCommits(number)...)
	}
	seen := map[string]bool{}
	a, err := q.answerFor(slices.DeleteFunc(commits, func(c *git.Commit) bool {
		defer func() { seen[c.ID] = true }()
		return seen[c.ID]
	})...)
	if err != nil {
		return nil, err
	}
	a.Matches = append(gone, a.Matches...)
	return a.withOutcome(), nil
}

// commitsFor returns the commits that a session announced on the branch from which it opened a pull request.
func (q *Query) commitsFor(pull *facts.Fact) []*facts.Fact {
	if pull.Kind != facts.OpenedPull {
		return nil
	}
	made := slices.DeleteFunc(q.find(facts.SessionKey(pull.Session), anyFact), func(f *facts.Fact) bool {
		return f.Kind != facts.Committed || f.Session != pull.Session || f.Name == "" || !q.isOwnCall(f) || f.Folder != pull.Folder && !q.wasInside(f.Folder)
	})
	// The branch that an agent records may be the one where the session began.
	branch := pull.Branch
	if isTrunk(branch) {
		for _, f := range made {
			if f.Start <= pull.Start && f.Folder == pull.Folder {
				branch = f.Branch
			}
		}
	}
	return slices.DeleteFunc(made, func(f *facts.Fact) bool { return f.Branch != branch || isTrunk(branch) })
}

func isTrunk(branch string) bool {
	return slices.Contains([]string{"", "main", "master", "trunk", "develop", "HEAD", "detached"}, branch)
}
