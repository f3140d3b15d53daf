package git

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
)

// List returns the commits that git rev-list selects.
func (r *Repository) List(arguments ...string) (commits []*Commit) {
	ids, _ := r.run(append([]string{"rev-list"}, arguments...)...) // an empty repository has none
	r.LoadCommits(strings.Fields(ids)...)
	for id := range strings.FieldsSeq(ids) {
		if c := r.Commit(id); c != nil {
			commits = append(commits, c)
		}
	}
	return commits
}

// FormerNames returns the names that a file had before it was renamed.
func (r *Repository) FormerNames(path string) (names []string) {
	listing, _ := r.run("log", "--follow", "--diff-filter=R", "--name-status", "--format=", "--", path) // else there are none
	for text := range strings.SplitSeq(listing, "\n") {
		if fields := strings.Split(text, "\t"); len(fields) == 3 {
			names = append(names, unquotePath(fields[1]))
		}
	}
	return names
}

// LacksParent reports whether a commit has a parent that this clone lacks.
func (r *Repository) LacksParent(id string) bool {
	c := r.Commit(id)
	return c != nil && len(c.Parents) > 0 && r.Commit(c.Parents[0]) == nil
}

// Change is what a commit adds to one file.
type Change struct {
	Origin
	Added [][2]int // ranges of lines, each as the first line and a count
}

// Changes returns what a commit adds. A merge adds nothing of its own. Binary files are
// included, since attributes such as -diff make Git call a text file binary.
func (r *Repository) Changes(c *Commit) (changes []*Change, err error) {
	err = r.stream(func(patch *bufio.Reader) { changes = readPatch(patch, c) },
		"diff-tree", "-r", "-p", "-U0", "-M", "--root", "--text", "--no-prefix", "--no-textconv", "--no-ext-diff", "--no-commit-id", c.ID)
	return changes, err
}

func readPatch(patch *bufio.Reader, c *Commit) (changes []*Change) {
	var last *Change
	inHeader := false
	for {
		text, ok := readLineStart(patch)
		name, value, _ := strings.Cut(text, " ")
		switch {
		case !ok:
			return changes
		case name == "diff":
			last, inHeader = &Change{Origin: Origin{Commit: c}}, true
			changes = append(changes, last)
		case inHeader && name == "---" && value != "/dev/null" && len(c.Parents) > 0:
			last.Parent, last.ParentPath = c.Parents[0], unquotePath(value)
		case inHeader && name == "+++" && value != "/dev/null":
			last.Path = unquotePath(value)
		case name == "@@" && last != nil:
			inHeader = false
			added := [2]int{0, 1}
			_, _ = fmt.Sscanf(value[strings.IndexByte(value, '+')+1:], "%d,%d", &added[0], &added[1]) // a count of 1 is left out
			last.Added = append(last.Added, added)
		}
	}
}

// readLineStart reads a line, and returns as much of it as fits the reader's buffer.
func readLineStart(r *bufio.Reader) (text string, ok bool) {
	start, more, err := r.ReadLine()
	text = string(start)
	for more && err == nil {
		_, more, err = r.ReadLine()
	}
	return text, err == nil
}

func unquotePath(path string) string {
	path = strings.TrimSuffix(path, "\t")
	if plain, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		return plain
	}
	return path
}

// PullRequestCommits returns the squash of a pull request, or its merge and the commits that came with it.
func (r *Repository) PullRequestCommits(number uint64) (commits []*Commit) {
	squash, merge := fmt.Sprintf("(#%d)", number), fmt.Sprintf("Merge pull request #%d ", number)
	for _, c := range r.List("--all", "--reverse", "--fixed-strings", "--grep="+squash, "--grep="+merge) {
		if !strings.HasSuffix(c.Subject, squash) && !strings.HasPrefix(c.Subject, merge) {
			continue
		}
		if len(c.Parents) == 2 {
			commits = append(commits, r.List("--reverse", "--max-count=250", c.Parents[0]+".."+c.Parents[1])...)
		}
		commits = append(commits, c)
	}
	return commits
}
