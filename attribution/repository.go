package attribution

import (
	"context"
	"strings"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/git"
	"ctx/attribution/internal/shell"
)

// A repository is the checkout that a query is about, with a cache of the lines in older versions of its files.
type repository struct {
	*git.Repository
	remotes []string                         // the hosted ones, spelt as facts spell them
	source  string                           // the local checkout that it was cloned from, if any
	counts  map[[2]string]map[facts.Line]int // by commit and path, or by blob
	hashes  map[string]facts.Line
}

func newRepository(local *git.Repository) *repository {
	r := &repository{Repository: local}
	r.forgetFiles()
	return r
}

func openRepository(ctx context.Context, dir string, spell func(url string) string) (*repository, error) {
	local, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	r := newRepository(local)
	for _, remote := range local.Remotes {
		switch name := spell(remote.URL); {
		case facts.IsHosted(name):
			r.remotes = append(r.remotes, name)
		case remote.IsOrigin:
			r.source = strings.TrimSuffix(shell.Resolve("", strings.TrimPrefix(remote.URL, "file://")), "/.git")
		}
	}
	return r, nil
}

// Commit returns the commit with that name. It returns nil if there is none, or no repository.
func (r *repository) Commit(name string) *git.Commit {
	if r == nil {
		return nil
	}
	return r.Repository.Commit(name)
}

func (r *repository) hasCommit(s CommitRef) bool {
	c := r.Commit(s.ID)
	return c != nil && s.Is(CommitRef{c.ID, uint64(facts.LineOf(c.Subject))})
}

// linesAt returns how often each line occurs in a file at a commit.
func (r *repository) linesAt(commit, path string) map[facts.Line]int {
	at := [2]string{commit, path}
	if counts, asked := r.counts[at]; asked || commit == "" {
		return counts
	}
	content, blob := r.File(commit, path)
	same := [2]string{blob} // several commits often have the same content
	if r.counts[same] == nil {
		r.counts[same] = r.count(content)
	}
	r.counts[at] = r.counts[same]
	return r.counts[at]
}

// linesBefore counts the file's lines just before an origin.
func (r *repository) linesBefore(o *git.Origin) map[facts.Line]int {
	return r.linesAt(o.Parent, o.ParentPath)
}

// count counts the lines of content. Versions of a file share most lines, so hashes are cached.
func (r *repository) count(content string) map[facts.Line]int {
	counts := make(map[facts.Line]int, len(content)/48)
	for text := range strings.Lines(content) {
		l, hashed := r.hashes[text]
		if !hashed {
			l = facts.LineOf(text)
			r.hashes[text] = l
		}
		counts[l]++
	}
	delete(counts, 0)
	return counts
}

// forgetFiles frees the cached line counts.
func (r *repository) forgetFiles() {
	r.counts, r.hashes = map[[2]string]map[facts.Line]int{}, map[string]facts.Line{}
}
