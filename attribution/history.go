package attribution

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// An origin is the change that Git holds responsible for some lines of a file.
type origin struct {
	commit             *commit // nil for lines not yet committed
	path               string  // the file's name in it
	parent, parentPath string  // where the file was just before, if it existed
	cut                bool    // a shallow clone lacks what came before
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
	links   []string // other names that lead to it
	tip     string   // the latest commit of its history
	texts   []string
	origins []*origin
	entire  bool // the question is about the file, not about one commit
}

func newVersion(path, tip, content string) *version {
	v := &version{path: path, tip: tip}
	if content != "" {
		v.texts = strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	}
	v.origins = make([]*origin, len(v.texts))
	return v
}

func (v *version) distinctOrigins() (origins []*origin) {
	seen := map[*origin]bool{nil: true}
	for _, o := range v.origins {
		if !seen[o] {
			seen[o], origins = true, append(origins, o)
		}
	}
	return origins
}

// names returns the file's names as far as its origins show them.
func (v *version) names() []string {
	names := append([]string{v.path}, v.links...)
	for _, o := range v.distinctOrigins() {
		names = append(names, o.path, cmp.Or(o.parentPath, o.path))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A stretch is some lines of one origin, of which the first is counted from 1.
type stretch struct {
	first, count int
	origin       *origin
}

// blame sends the stretches of a file of so many lines as Git finds them, and then one without an origin.
func (r *repository) blame(path string, length int) (found chan stretch, wait func() error) {
	found = make(chan stretch, length+1)
	wait = sync.OnceValue(func() error {
		defer func() { found <- stretch{} }()
		return r.stream(func(report *bufio.Reader) { readBlame(report, found) },
			"blame", "--incremental", "--no-textconv", "--no-ignore-revs-file", "--", path)
	})
	go wait()         //nolint:errcheck // the caller asks for the result again
	runtime.Gosched() // Git starts first
	r.startReader()
	return found, wait
}

// readBlame reads entries of "id old-line line count", then headers, of which "filename" is the last.
func readBlame(report *bufio.Reader, found chan<- stretch) {
	commits, origins := map[string]*commit{}, map[[2]string]*origin{}
	var c *commit
	var first, count int
	var previous string
	for {
		text, err := report.ReadString('\n')
		name, value, _ := strings.Cut(strings.TrimSuffix(text, "\n"), " ")
		switch {
		case err != nil:
			return
		case c == nil:
			_, place, _ := strings.Cut(value, " ")
			start, length, _ := strings.Cut(place, " ")
			first, _ = strconv.Atoi(start)
			count, _ = strconv.Atoi(length)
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
			found <- stretch{first, count, o}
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

// isCut reports whether a commit has a parent that this clone lacks.
func (r *repository) isCut(id string) bool {
	c := r.commit(id)
	return c != nil && len(c.parents) > 0 && r.commit(c.parents[0]) == nil
}

// linksTo returns the links beside a file that lead to it, as CLAUDE.md may to AGENTS.md.
func (r *repository) linksTo(file string) (names []string) {
	dir := filepath.Join(r.top, path.Dir(file))
	entries, _ := os.ReadDir(dir) // then there are none
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			continue
		}
		if target, _ := os.Readlink(filepath.Join(dir, entry.Name())); filepath.Clean(target) == path.Base(file) {
			names = append(names, path.Join(path.Dir(file), entry.Name()))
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
		last := changes[len(changes)-1]
		switch {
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

// linesAt counts the lines of a file in a commit.
func (r *repository) linesAt(commit, path string) map[line]int {
	at := [2]string{commit, path}
	if counts, asked := r.counts[at]; asked || commit == "" {
		return counts
	}
	r.objects([]string{commit + ":" + path}, "blob", func(_ int, blob, content string) {
		same := [2]string{blob} // one commit's file is the next one's file before
		if r.counts[same] == nil {
			r.counts[same] = r.count(content)
		}
		r.counts[at] = r.counts[same]
	})
	return r.counts[at]
}

// count hashes only the lines that no other version of a file had.
func (r *repository) count(content string) map[line]int {
	counts := make(map[line]int, len(content)/48)
	for text := range strings.Lines(content) {
		l, hashed := r.hashes[text]
		if !hashed {
			l = lineOf(text)
			r.hashes[text] = l
		}
		counts[l]++
	}
	delete(counts, 0)
	return counts
}

// forgetFiles frees what has been read of files.
func (r *repository) forgetFiles() {
	r.counts, r.hashes = map[[2]string]map[line]int{}, map[string]line{}
}

// linesBefore counts the file's lines just before an origin.
func (r *repository) linesBefore(o *origin) map[line]int { return r.linesAt(o.parent, o.parentPath) }
