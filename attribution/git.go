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
	"strings"
	"sync"
)

// errNoRepository means that a folder is not in a Git checkout that can be read.
var errNoRepository = errors.New("not in a Git repository")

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

// newRepository can read objects. For all else, use openRepository.
func newRepository(ctx context.Context, dir string) *repository {
	ctx, stop := context.WithCancel(ctx)
	r := &repository{stop: stop, ctx: ctx, top: dir, commits: map[string]*commit{}, paths: map[string]bool{}}
	r.forgetFiles()
	for _, setting := range [...]string{"core.fsmonitor=", "core.hooksPath=" + os.DevNull, "core.quotePath=false", "log.showSignature=false"} {
		r.switches = append(r.switches, "-c", setting)
	}
	return r
}

func openRepository(ctx context.Context, dir string, remote func(string) string) (*repository, error) {
	r := newRepository(ctx, dir)
	wait := r.start("config", "-z", "--get-regexp", `^(remote\..*\.url|filter\..*)$`)
	top, err := r.run("rev-parse", "--show-toplevel")
	settings, _ := wait() // it fails if there are none
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("blame needs Git, and there is no git program on the PATH")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, errNoRepository
	case err != nil:
		return nil, fmt.Errorf("%w (%w)", errNoRepository, err)
	}
	r.top = filepath.FromSlash(strings.TrimSuffix(top, "\n"))
	for setting := range strings.SplitSeq(settings, "\x00") {
		name, value, _ := strings.Cut(setting, "\n")
		switch {
		case strings.HasPrefix(name, "filter.") && strings.Contains(name, "="):
			return nil, fmt.Errorf("%w that is safe to read: its setting %q cannot be switched off", errNoRepository, name)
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
	r.stop()
	if r.reader != nil {
		_ = r.reader.Wait() // it was killed, and only read
	}
	return r.err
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
