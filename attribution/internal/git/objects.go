package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
)

func (r *Repository) startReader() {
	if r.reader != nil {
		return
	}
	r.reader = r.command("cat-file", "--batch")
	ask, askErr := r.reader.StdinPipe()
	answers, answerErr := r.reader.StdoutPipe()
	r.err = errors.Join(askErr, answerErr)
	if r.err == nil {
		r.ask, r.answers, r.err = ask, bufio.NewReaderSize(answers, 64<<10), r.reader.Start()
	}
}

// objects calls take for each name, in order, with the object of that name and type, or with an
// empty id if there is none. All names are sent at once, so that Git works while take does. They go
// to its standard input, where they cannot be mistaken for options.
func (r *Repository) objects(names []string, objectType string, take func(i int, id, content string)) {
	var request strings.Builder
	for _, name := range names {
		if strings.ContainsAny(name, "\n\x00") {
			name = ""
		}
		request.WriteString(name + "\n")
	}
	r.startReader()
	if r.err == nil && len(names) > 0 {
		go io.WriteString(r.ask, request.String()) //nolint:errcheck // the reading fails too
	}
	for i := range names {
		id, content, ok := r.nextObject(objectType)
		if !ok {
			id, content = "", ""
		}
		take(i, id, content)
	}
}

func (r *Repository) nextObject(objectType string) (id, content string, ok bool) {
	if r.err != nil {
		return "", "", false
	}
	header, err := r.answers.ReadString('\n')
	if err != nil {
		r.err = r.explain(fmt.Errorf("git cat-file: %w", err))
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return "", "", false
	}
	size, err := strconv.Atoi(fields[2])
	if err != nil {
		return "", "", false
	}
	if size > MaxFileSize {
		_, r.err = r.answers.Discard(size + 1)
		return "", "", false
	}
	var data strings.Builder
	for data.Grow(size + 1); data.Len() <= size && r.err == nil; {
		var chunk []byte
		chunk, r.err = r.answers.Peek(min(size+1-data.Len(), r.answers.Size()))
		data.Write(chunk)
		_, _ = r.answers.Discard(len(chunk)) // they are in the buffer
	}
	return fields[0], strings.TrimSuffix(data.String(), "\n"), r.err == nil && fields[1] == objectType
}

// File returns the content of a file in a commit, and the id of its blob, which is empty if there
// is no such file.
func (r *Repository) File(commit, path string) (content, blob string) {
	r.objects([]string{commit + ":" + path}, "blob", func(_ int, id, found string) { content, blob = found, id })
	return content, blob
}

// Commit is a commit. Its times are Unix seconds. One that comes from Blame has no Parents, and
// only the first line of its Subject.
type Commit struct {
	ID, Subject         string
	Parents             []string
	Authored, Committed int64
}

// Commit returns the commit with that name, or nil.
func (r *Repository) Commit(name string) *Commit {
	r.LoadCommits(name)
	return r.commits[name]
}

// LoadCommits reads several commits in one exchange with Git, so that Commit finds them cached.
func (r *Repository) LoadCommits(names ...string) {
	const peel = "^{commit}"
	var wanted []string
	for _, name := range names {
		if _, asked := r.commits[name]; !asked && name != "" {
			r.commits[name] = nil
			if r.mayHave(name) {
				wanted = append(wanted, name+peel)
			}
		}
	}
	r.objects(wanted, "commit", func(i int, id, content string) {
		if id != "" {
			r.commits[strings.TrimSuffix(wanted[i], peel)] = r.parseCommit(id, content)
		} else {
			r.misses++
		}
	})
}

// mayHave spares asking Git for most commits of other repositories, once it has been asked for several.
func (r *Repository) mayHave(name string) bool {
	const worthAProcess = 32
	if r.names == nil && r.misses >= worthAProcess {
		dir, err := r.run("rev-parse", "--git-common-dir")
		if err != nil {
			r.misses = 0
			return true
		}
		dir = filepath.FromSlash(strings.TrimSuffix(dir, "\n"))
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(r.Top, dir)
		}
		r.names = OpenObjectNames(dir)
	}
	return r.names == nil || r.names.MayHave(name)
}

func (r *Repository) parseCommit(id, content string) *Commit {
	header, message, _ := strings.Cut(content, "\n\n")
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n\n")
	c := &Commit{ID: id, Subject: strings.ReplaceAll(subject, "\n", " ")}
	for field := range strings.SplitSeq(header, "\n") {
		name, value, _ := strings.Cut(field, " ")
		seconds, _, _ := strings.Cut(strings.TrimSpace(value[strings.LastIndexByte(value, '>')+1:]), " ")
		switch name {
		case "parent":
			c.Parents = append(c.Parents, value)
		case "encoding": // of the message, if that is not UTF-8
			r.convertSubject(c)
		case "author":
			c.Authored, _ = strconv.ParseInt(seconds, 10, 64)
		case "committer":
			c.Committed, _ = strconv.ParseInt(seconds, 10, 64)
		}
	}
	return c
}

// Err returns the first failure to read an object.
func (r *Repository) Err() error { return r.err }

// convertSubject has Git convert a commit's subject to UTF-8, unless it is plain ASCII.
func (r *Repository) convertSubject(c *Commit) {
	if !strings.ContainsFunc(c.Subject, func(letter rune) bool { return letter < ' ' || letter > '~' }) {
		return
	}
	if listing, err := r.run("rev-list", "--max-count=1", "--format=%s", c.ID); err == nil {
		_, subject, _ := strings.Cut(listing, "\n") // the first line is the id
		c.Subject = strings.TrimSuffix(subject, "\n")
	}
}
