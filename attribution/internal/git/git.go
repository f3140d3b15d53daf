// Package git reads a local repository by running the git program.
//
// Git is run so that it writes no file, uses no network and starts no program that
// the repository's settings name.
package git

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

// ErrNoRepository means that a folder is not in a Git checkout that can be read.
var ErrNoRepository = errors.New("not in a Git repository")

// MaxFileSize is the size of the largest file that is blamed.
const MaxFileSize = 32 << 20

// Repository is a local checkout. Use it on one goroutine.
type Repository struct {
	ctx  context.Context
	stop context.CancelFunc

	Top     string // the top folder of the checkout
	Remotes []Remote

	switches []string
	commits  map[string]*Commit
	paths    map[string]bool

	reader  *exec.Cmd // git cat-file --batch, started on first use
	ask     io.WriteCloser
	answers *bufio.Reader
	err     error // the reader's first failure
}

// Remote is a configured remote.
type Remote struct {
	IsOrigin bool
	URL      string
}

// New returns a repository that can only read commits and files. Unlike Open, it starts no process
// yet.
func New(ctx context.Context, dir string) *Repository {
	ctx, stop := context.WithCancel(ctx)
	r := &Repository{stop: stop, ctx: ctx, Top: dir, commits: map[string]*Commit{}, paths: map[string]bool{}}
	for _, setting := range [...]string{"core.fsmonitor=", "core.hooksPath=" + os.DevNull, "core.quotePath=false", "log.showSignature=false"} {
		r.switches = append(r.switches, "-c", setting)
	}
	return r
}

// Open returns the repository that contains dir.
func Open(ctx context.Context, dir string) (*Repository, error) {
	r := New(ctx, dir)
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
	r.Top = filepath.FromSlash(strings.TrimSuffix(top, "\n"))
	for setting := range strings.SplitSeq(settings, "\x00") {
		name, value, _ := strings.Cut(setting, "\n")
		switch {
		case strings.HasPrefix(name, "filter.") && strings.Contains(name, "="):
			return nil, fmt.Errorf("%w that is safe to read: its setting %q cannot be switched off", ErrNoRepository, name)
		case strings.HasPrefix(name, "filter."):
			r.switches = append(r.switches, "-c", name+"=")
		case name != "":
			r.Remotes = append(r.Remotes, Remote{IsOrigin: name == "remote.origin.url", URL: value})
		}
	}
	return r, nil
}

func (r *Repository) command(arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, "git", slices.Concat([]string{"--no-pager", "--literal-pathspecs"}, r.switches, arguments)...)
	cmd.Dir = r.Top
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "GIT_CONFIG_") && !strings.HasPrefix(v, "GIT_CEILING_")
	}), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	return cmd
}

// stream runs Git and passes its output to read, which must read it to the end.
func (r *Repository) stream(read func(*bufio.Reader), arguments ...string) error {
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

func (r *Repository) run(arguments ...string) (string, error) {
	var out strings.Builder
	err := r.stream(func(printed *bufio.Reader) { _, _ = printed.WriteTo(&out) }, arguments...) // Git fails if its pipe does
	return out.String(), err
}

// start runs Git in the background.
func (r *Repository) start(arguments ...string) (wait func() (string, error)) {
	wait = sync.OnceValues(func() (string, error) { return r.run(arguments...) })
	go wait() //nolint:errcheck // the caller asks for the result again
	return wait
}

// Close stops Git. An error means that reading an object failed at some point.
func (r *Repository) Close() error {
	r.stop()
	if r.reader != nil {
		_ = r.reader.Wait() // it was killed, and only read
	}
	return r.err
}
