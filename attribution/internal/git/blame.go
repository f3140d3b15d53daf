package git

import (
	"bufio"
	"math"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

// Origin is the change that introduced some lines of a file, according to Git.
type Origin struct {
	Commit             *Commit // nil for lines not yet committed
	Path               string  // the file's name in that commit
	Parent, ParentPath string  // the commit before and the file's name there; empty if the file is new
	Shallow            bool    // the commit is the oldest of a shallow clone, so the lines may be older
}

// Deadline is the time, in Unix milliseconds, before which the origin's lines were written.
func (o *Origin) Deadline() int64 {
	if o.Commit == nil {
		return math.MaxInt64
	}
	return (o.Commit.Committed + 1) * 1000
}

// LineRange is consecutive lines of one origin. Lines are counted from 1.
type LineRange struct {
	First, Count int
	Origin       *Origin
}

// BlameMode says what Blame looks at.
type BlameMode int

// The modes.
const (
	WorkingFile              BlameMode = iota
	WorkingFileIgnoringSpace           // changes of white space alone are passed over
	CommittedFile                      // the file as HEAD has it
)

// BlameRun is a git blame that has been started.
type BlameRun struct {
	Ranges <-chan LineRange // as Git finds them, followed by one without an origin
	Wait   func() error     // waits for Git to end, and returns its failure
}

// Blame starts git blame on a file of length lines.
func (r *Repository) Blame(path string, length int, mode BlameMode) BlameRun {
	arguments := []string{"blame", "--incremental", "--no-textconv", "--no-ignore-revs-file"}
	switch mode {
	case WorkingFileIgnoringSpace:
		arguments = append(arguments, "-w")
	case CommittedFile:
		arguments = append(arguments, "HEAD")
	}
	found := make(chan LineRange, length+1) // so that Git never waits for the caller
	wait := sync.OnceValue(func() error {
		defer func() { found <- LineRange{} }()
		return r.stream(func(report *bufio.Reader) { readBlame(report, found) }, append(arguments, "--", path)...)
	})
	go wait()         //nolint:errcheck // the caller asks for the result again
	runtime.Gosched() // git blame takes longest, so it starts first
	r.startReader()
	return BlameRun{found, wait}
}

// readBlame reads entries of "id old-line line count", then headers, of which "filename" is the last.
func readBlame(report *bufio.Reader, found chan<- LineRange) {
	commits, origins := map[string]*Commit{}, map[[2]string]*Origin{}
	var c *Commit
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
				commits[name] = &Commit{ID: name}
			}
			c, previous = commits[name], ""
		case name == "author-time":
			c.Authored, _ = strconv.ParseInt(value, 10, 64)
		case name == "committer-time":
			c.Committed, _ = strconv.ParseInt(value, 10, 64)
		case name == "summary":
			c.Subject = value
		case name == "previous":
			previous = value
		case name == "filename":
			o := origins[[2]string{c.ID, value}]
			if o == nil {
				parent, parentPath, _ := strings.Cut(previous, " ")
				o = &Origin{Path: unquotePath(value), Parent: parent, ParentPath: unquotePath(parentPath)}
				if strings.Trim(c.ID, "0") != "" {
					o.Commit = c
				}
				origins[[2]string{c.ID, value}] = o
			}
			found <- LineRange{first, count, o}
			c = nil
		}
	}
}
