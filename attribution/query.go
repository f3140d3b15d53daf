package attribution

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/git"
	"ctx/attribution/internal/shell"
)

// Records tells the present state of the records that facts cite.
type Records interface {
	// Current reports whether the cited records are neither superseded nor forgotten.
	Current(Citation) bool
	// Own reports whether the call is its session's own, and not copied from the session that it forked from.
	Own(Citation) bool
	// Pending reports whether a call without a result may still be waiting to run.
	Pending(Citation) bool
}

// ErrUnknown marks a question about lines or a commit that do not exist.
var ErrUnknown = errors.New("not found")

// Query answers questions about one repository. Use it on one goroutine, inside a blob.Guard.
type Query struct {
	// Expect, if set, is called while the query waits for Git, with each call that the answer is
	// likely to cite. The caller can use the time to read those records.
	Expect func(Citation)

	index   *Index
	records Records
	repo    *repository // nil if the folder is not in a repository that can be read
	noRepo  error       // why there is none

	tops         []string // the top folders of the repository's local checkouts
	hasWorktrees bool     // whether tops includes the other worktrees yet

	// Answers that are worked out once.
	folders        map[string]bool             // of wasInRepository
	remotes        map[string]bool             // of isOurRemote
	places         map[place]bool              // of isOurFile
	found          map[facts.Key][]*facts.Fact // of the index, by key
	commitVerdicts map[string]*commitVerdict   // of judgeCommit, by commit id
	current        map[Citation]bool           // of isCurrent
	ownCalls       map[Citation]bool           // of isOwnCall
	commitsAt      map[int64][]*git.Commit     // all commits of one second, those in the reflog too
}

// Query starts a query about the repository that contains dir. If there is none, commits and pull
// requests are answered from the facts alone.
func (x *Index) Query(ctx context.Context, dir string, records Records) *Query {
	q := &Query{
		index: x, records: records, folders: map[string]bool{}, remotes: map[string]bool{},
		places: map[place]bool{}, found: map[facts.Key][]*facts.Fact{}, commitVerdicts: map[string]*commitVerdict{},
		current: map[Citation]bool{}, ownCalls: map[Citation]bool{}, commitsAt: map[int64][]*git.Commit{},
	}
	q.repo, q.noRepo = openRepository(ctx, dir, x.conventions.Remote)
	if q.repo == nil {
		return q
	}
	q.tops = []string{shell.Resolve("", q.repo.Top)}
	if q.repo.source != "" {
		q.tops = append(q.tops, q.repo.source)
	}
	// Sessions record the path that their user typed, which may lead through a link.
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved == q.repo.Top {
			q.tops = append(q.tops, shell.Resolve("", dir))
		}
	}
	return q
}

// Close ends the query. An error means that Git failed along the way, and that the answers must not be used.
func (q *Query) Close() error {
	if q.repo == nil {
		return nil
	}
	return q.repo.Close()
}

// refusal says why Git does not read the repository, if there is one that it does not.
func (q *Query) refusal() string {
	if !errors.Is(q.noRepo, git.ErrRefused) {
		return ""
	}
	return "Git confirms nothing, as the folder is " + q.noRepo.Error()
}

// find returns the facts with a key that pass a test, and whose records are still current.
// The test comes first: a common file name has facts from every repository in the
// history, and checking a record reads the caller's store.
func (q *Query) find(k facts.Key, wanted func(*facts.Fact) bool) (found []*facts.Fact) {
	all, asked := q.found[k]
	if !asked {
		all = q.index.find(k)
		q.found[k] = all
	}
	for _, f := range all {
		if wanted(f) && q.isCurrent(f) {
			found = append(found, f)
		}
	}
	return found
}

// findOwn is find without the calls that a session inherited.
func (q *Query) findOwn(k facts.Key, wanted func(*facts.Fact) bool) []*facts.Fact {
	return slices.DeleteFunc(q.find(k, wanted), func(f *facts.Fact) bool { return !q.isOwnCall(f) })
}

func (q *Query) isCurrent(f *facts.Fact) bool {
	current, asked := q.current[f.Citation]
	if !asked {
		current = q.records.Current(f.Citation)
		q.current[f.Citation] = current
	}
	return current
}

// anyFact is the test that every fact passes.
func anyFact(*facts.Fact) bool { return true }

// isOwnCall reports whether a fact's session made the call itself. An inherited call earns no
// credit.
func (q *Query) isOwnCall(f *facts.Fact) bool {
	own, asked := q.ownCalls[f.Citation]
	if !asked {
		own = q.records.Own(f.Citation)
		q.ownCalls[f.Citation] = own
	}
	return own
}
