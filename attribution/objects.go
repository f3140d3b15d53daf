package attribution

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

func (r *repository) startReader() {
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

// objects calls take for each name, in order, with the object of that name and
// type, or with an empty id. All are asked for at once, so Git works meanwhile.
// Names go to its standard input, where they cannot be taken for options.
func (r *repository) objects(names []string, objectType string, take func(i int, id, content string)) {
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

func (r *repository) nextObject(objectType string) (id, content string, ok bool) {
	if r.err != nil {
		return "", "", false
	}
	header, err := r.answers.ReadString('\n')
	if err != nil {
		r.err = fmt.Errorf("git cat-file: %w", err)
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return "", "", false
	}
	size, err := strconv.Atoi(fields[2])
	if err != nil {
		return "", "", false
	}
	if size > largestObject {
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

func (r *repository) file(commit, path string) (content string, ok bool) {
	r.objects([]string{commit + ":" + path}, "blob", func(_ int, id, found string) { content, ok = found, id != "" })
	return content, ok
}

// A commit's times are Unix seconds.
type commit struct {
	id, subject         string
	parents             []string
	authored, committed int64
}

// commit returns the commit with that name, or nil.
func (r *repository) commit(name string) *commit {
	if r == nil {
		return nil
	}
	r.loadCommits(name)
	return r.commits[name]
}

func (r *repository) loadCommits(names ...string) {
	const peel = "^{commit}"
	var wanted []string
	for _, name := range names {
		if _, asked := r.commits[name]; !asked && name != "" {
			r.commits[name], wanted = nil, append(wanted, name+peel)
		}
	}
	r.objects(wanted, "commit", func(i int, id, content string) {
		if id != "" {
			r.commits[strings.TrimSuffix(wanted[i], peel)] = parseCommit(id, content)
		}
	})
}

func parseCommit(id, content string) *commit {
	header, message, _ := strings.Cut(content, "\n\n")
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n\n")
	c := &commit{id: id, subject: strings.ReplaceAll(subject, "\n", " ")}
	for field := range strings.SplitSeq(header, "\n") {
		name, value, _ := strings.Cut(field, " ")
		seconds, _, _ := strings.Cut(strings.TrimSpace(value[strings.LastIndexByte(value, '>')+1:]), " ")
		switch name {
		case "parent":
			c.parents = append(c.parents, value)
		case "author":
			c.authored, _ = strconv.ParseInt(seconds, 10, 64)
		case "committer":
			c.committed, _ = strconv.ParseInt(seconds, 10, 64)
		}
	}
	return c
}
