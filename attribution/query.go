package attribution

import (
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
	q.repo, q.absent = openRepository(ctx, dir, x.store.Remote)
	if q.repo == nil {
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
