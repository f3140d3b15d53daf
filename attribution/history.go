package attribution

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// An origin is the change that Git holds responsible for some lines of a file.
type origin struct {
	commit             *commit // nil for lines not yet committed
	path               string  // the file's name in it
	parent, parentPath string  // where the file was just before, if it existed

	before, after map[line]int // the file's lines in the parent and in the commit, read when needed
}

// deadline is the time, in milliseconds, before which its lines were written.
func (o *origin) deadline() int64 {
	if o.commit == nil {
		return math.MaxInt64
	}
	return (o.commit.committed + 1) * 1000
}

// A version is a file's text, with the origin of each line that is asked about.
type version struct {
	path    string
	texts   []string
	origins []*origin
	entire  bool // the question is about the file, not about one commit
}

func newVersion(path, content string) *version {
	v := &version{path: path}
	if content != "" {
		v.texts = strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	}
	v.origins = make([]*origin, len(v.texts))
	return v
}

// blame returns a file of the working tree with the origins of all its lines.
// Git takes most of the time, so the caller can have work done meanwhile.
func (r *repository) blame(path string, meanwhile func()) (*version, error) {
	content, err := os.ReadFile(filepath.Join(r.top, path))
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0 {
		return nil, fmt.Errorf("%s is not a text file to Git, so it has no lines to blame", path)
	}
	wait := r.start("blame", "--incremental", "--no-textconv", "--no-ignore-revs-file", "--", path)
	v := newVersion(path, string(content))
	v.entire = true
	r.startReader()
	meanwhile()
	report, err := wait()
	if err == nil {
		v.readBlame(report)
		return v, nil
	}
	if _, tracked := r.file("HEAD", path); tracked || r.err != nil {
		return nil, err
	}
	untracked := &origin{path: path}
	for i := range v.origins {
		v.origins[i] = untracked
	}
	return v, nil
}

// readBlame reads entries of "id old-line line count", then headers, of which "filename" is the last.
func (v *version) readBlame(report string) {
	commits, origins := map[string]*commit{}, map[[2]string]*origin{}
	var c *commit
	var first, count int
	var previous string
	for text := range strings.SplitSeq(report, "\n") {
		name, value, _ := strings.Cut(text, " ")
		switch {
		case c == nil:
			if _, err := fmt.Sscan(value, new(int), &first, &count); err != nil {
				return
			}
			if commits[name] == nil {
				commits[name] = &commit{id: name}
			}
			c, previous = commits[name], ""
		case name == "author-time":
			c.authored, _ = strconv.ParseInt(value, 10, 64)
		case name == "committer-time":
			c.committed, _ = strconv.ParseInt(value, 10, 64)
		case name == "summary":
			c.subject = value
		case name == "previous":
			previous = value
		case name == "filename":
			o := origins[[2]string{c.id, value}]
			if o == nil {
				parent, parentPath, _ := strings.Cut(previous, " ")
				o = &origin{path: unquotePath(value), parent: parent, parentPath: unquotePath(parentPath)}
				if strings.Trim(c.id, "0") != "" {
					o.commit = c
				}
				origins[[2]string{c.id, value}] = o
			}
			v.assign(first, count, o)
			c = nil
		}
	}
}

func (v *version) assign(first, count int, o *origin) {
	for i := max(first-1, 0); i < min(first-1+count, len(v.origins)); i++ {
		v.origins[i] = o
	}
}

func (r *repository) formerNames(path string) (names []string) {
	listing, _ := r.run("log", "--follow", "--diff-filter=R", "--name-status", "--format=", "--", path) // else there are none
	for text := range strings.SplitSeq(listing, "\n") {
		if fields := strings.Split(text, "\t"); len(fields) == 3 {
			names = append(names, unquotePath(fields[1]))
		}
	}
	return names
}

func unquotePath(path string) string {
	path = strings.TrimSuffix(path, "\t")
	if plain, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		return plain
	}
	return path
}

// A change is the runs of lines, as first and count, that a commit adds to one file.
type change struct {
	origin
	added [][2]int
}

// changes returns what a commit adds. A merge adds nothing of its own.
func (r *repository) changes(c *commit) ([]*change, error) {
	patch, err := r.run("diff-tree", "-r", "-p", "-U0", "-M", "--root", "--no-prefix", "--no-textconv", "--no-ext-diff", "--no-commit-id", c.id)
	var changes []*change
	inHeader := false
	for text := range strings.SplitSeq(patch, "\n") {
		name, value, _ := strings.Cut(text, " ")
		if name == "diff" {
			changes, inHeader = append(changes, &change{origin: origin{commit: c}}), true
		}
		if len(changes) == 0 {
			continue
		}
		switch last := changes[len(changes)-1]; {
		case inHeader && name == "---" && value != "/dev/null" && len(c.parents) > 0:
			last.parent, last.parentPath = c.parents[0], unquotePath(value)
		case inHeader && name == "+++" && value != "/dev/null":
			last.path = unquotePath(value)
		case name == "@@":
			inHeader = false
			run := [2]int{0, 1}
			_, _ = fmt.Sscanf(value[strings.IndexByte(value, '+')+1:], "%d,%d", &run[0], &run[1]) // a count of 1 is left out
			last.added = append(last.added, run)
		}
	}
	return changes, err
}

func countLines(content string) map[line]int {
	counts := make(map[line]int, len(content)/32)
	for l := range linesOf(content) {
		counts[l]++
	}
	return counts
}

// loadBefore reads the file as it was just before each of some origins.
func (r *repository) loadBefore(origins ...*origin) {
	var names []string
	var wanted []*origin
	for _, o := range origins {
		if o.before == nil && o.parent != "" && !slices.Contains(wanted, o) {
			names, wanted = append(names, o.parent+":"+o.parentPath), append(wanted, o)
		}
	}
	r.objects(names, "blob", func(i int, _, content string) { wanted[i].before = countLines(content) })
}

// linesBefore counts the file's lines just before an origin.
func (r *repository) linesBefore(o *origin) map[line]int {
	if o.before == nil && o.parent != "" {
		r.loadBefore(o)
	}
	return o.before
}

// linesAfter counts the file's lines as an origin committed them.
func (r *repository) linesAfter(o *origin) map[line]int {
	if o.after == nil && o.commit != nil {
		content, _ := r.file(o.commit.id, o.path)
		o.after = countLines(content)
	}
	return o.after
}
