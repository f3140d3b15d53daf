package attribution

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// ErrNoRepository means that a folder is not in a Git checkout that can be read.
var ErrNoRepository = errors.New("not in a Git repository")

// largestObject is the size of the largest file that is blamed.
const largestObject = 32 << 20

// A repository is a local checkout, read through Git with everything switched
// off that would run a configured program, write a file or use the network.
type repository struct {
	ctx      context.Context
	stop     context.CancelFunc
	top      string
	remotes  []string
	source   string // the local checkout that it was cloned from
	switches []string
	commits  map[string]*commit
	paths    map[string]bool
	counts   map[[2]string]map[line]int // by commit and path, or by blob
	hashes   map[string]line

	reader  *exec.Cmd // git cat-file --batch, started on first use
	ask     io.WriteCloser
	answers *bufio.Reader
	err     error // the reader's first failure
}

func openRepository(ctx context.Context, dir string, remote func(string) string) (*repository, error) {
	ctx, stop := context.WithCancel(ctx)
	r := &repository{stop: stop, ctx: ctx, top: dir, commits: map[string]*commit{}, paths: map[string]bool{}}
	r.forgetFiles()
	for _, setting := range [...]string{"core.fsmonitor=", "core.hooksPath=" + os.DevNull, "core.quotePath=false", "log.showSignature=false"} {
		r.switches = append(r.switches, "-c", setting)
	}
	wait := r.start("config", "-z", "--get-regexp", `^(remote\..*\.url|filter\..*)$`)
	top, err := r.run("rev-parse", "--show-toplevel")
	settings, _ := wait() // it fails if there are none
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("blame needs Git, and there is no git program on the PATH")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, ErrNoRepository
	case err != nil:
		return nil, fmt.Errorf("%w (%w)", ErrNoRepository, err)
	}
	r.top = filepath.FromSlash(strings.TrimSuffix(top, "\n"))
	for setting := range strings.SplitSeq(settings, "\x00") {
		name, value, _ := strings.Cut(setting, "\n")
		switch {
		case strings.HasPrefix(name, "filter.") && strings.Contains(name, "="):
			return nil, fmt.Errorf("%w that is safe to read: its setting %q cannot be switched off", ErrNoRepository, name)
		case strings.HasPrefix(name, "filter."):
			r.switches = append(r.switches, "-c", name+"=")
		case isHosted(remote(value)):
			r.remotes = append(r.remotes, remote(value))
		case name == "remote.origin.url":
			r.source = strings.TrimSuffix(resolve("", strings.TrimPrefix(value, "file://")), "/.git")
		}
	}
	return r, nil
}

func (r *repository) command(arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, "git", slices.Concat([]string{"--no-pager", "--literal-pathspecs"}, r.switches, arguments)...)
	cmd.Dir = r.top
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "GIT_CONFIG_") && !strings.HasPrefix(v, "GIT_CEILING_")
	}), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	return cmd
}

// stream runs Git, and has read take all that it prints.
func (r *repository) stream(read func(*bufio.Reader), arguments ...string) error {
	var complaint strings.Builder
	cmd := r.command(arguments...)
	cmd.Stderr = &complaint
	out, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return err
	}
	read(bufio.NewReader(out))
	if err = cmd.Wait(); err != nil {
		said, _, _ := strings.Cut(complaint.String(), "\n")
		return fmt.Errorf("git %s: %s", arguments[0], cmp.Or(said, err.Error()))
	}
	return nil
}

func (r *repository) run(arguments ...string) (string, error) {
	var out strings.Builder
	err := r.stream(func(printed *bufio.Reader) { _, _ = printed.WriteTo(&out) }, arguments...) // Git fails if its pipe does
	return out.String(), err
}

// start is run in the background.
func (r *repository) start(arguments ...string) (wait func() (string, error)) {
	wait = sync.OnceValues(func() (string, error) { return r.run(arguments...) })
	go wait() //nolint:errcheck // the caller asks for the result again
	return wait
}

func (r *repository) close() error {
	if r.stop(); r.reader != nil {
		_ = r.reader.Wait() // it was killed, and only read
	}
	return r.err
}

func (r *repository) startReader() {
	if r.reader != nil {
		return
	}
	r.reader = r.command("cat-file", "--batch")
	ask, askErr := r.reader.StdinPipe()
	answers, answerErr := r.reader.StdoutPipe()
	if r.err = errors.Join(askErr, answerErr); r.err == nil {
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
	if r.startReader(); r.err == nil && len(names) > 0 {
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

// has reports whether the working tree has a file or folder, following no link out of it.
func (r *repository) has(path string) bool {
	has, asked := r.paths[path]
	if !asked {
		if root, err := os.OpenRoot(r.top); err == nil {
			_, err = root.Lstat(filepath.FromSlash(path))
			has = errors.Join(err, root.Close()) == nil
		}
		r.paths[path] = has
	}
	return has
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

// list returns the commits that git rev-list selects.
func (r *repository) list(arguments ...string) (commits []*commit) {
	ids, _ := r.run(append([]string{"rev-list"}, arguments...)...) // an empty repository has none
	r.loadCommits(strings.Fields(ids)...)
	for id := range strings.FieldsSeq(ids) {
		if c := r.commit(id); c != nil {
			commits = append(commits, c)
		}
	}
	return commits
}

// checkouts returns the folders of the repository's worktrees.
func (r *repository) checkouts() (folders []string) {
	listing, _ := r.run("worktree", "list", "--porcelain") // without them, other evidence decides
	for text := range strings.SplitSeq(listing, "\n") {
		if folder, ok := strings.CutPrefix(text, "worktree "); ok {
			folders = append(folders, resolve("", folder))
		}
	}
	return folders
}
