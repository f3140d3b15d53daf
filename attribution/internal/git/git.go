// Package git reads a local repository by running the git program.
//
// Git is run so that it writes no file, uses no network and starts no program that
// the repository's settings name.
package git

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// MaxFileSize is the size of the largest file that is blamed.
const MaxFileSize = 32 << 20

// Repository is a local checkout. Use it on one goroutine.
type Repository struct {
	ctx  context.Context
	stop context.CancelFunc

	Top     string // the top folder of the checkout
	Remotes []Remote

	partial    bool // it is a partial clone
	hasFilters bool // some filter is configured

	switches []string // the options that come before each subcommand
	commits  map[string]*Commit
	paths    map[string]bool

	misses int          // commits that were asked for, and are not here
	names  *ObjectNames // opened after some misses

	reader  *exec.Cmd // git cat-file --batch, started on first use
	ask     io.WriteCloser
	answers *bufio.Reader
	err     error // the reader's first failure
}

// New returns a repository that can only read commits and files. Unlike Open, it starts no process
// yet.
func New(ctx context.Context, dir string) *Repository {
	ctx, stop := context.WithCancel(ctx)
	r := &Repository{stop: stop, ctx: ctx, Top: dir, commits: map[string]*Commit{}, paths: map[string]bool{}}
	for _, setting := range [...]string{
		"core.fsmonitor=", "core.hooksPath=" + os.DevNull, "log.showSignature=false", // these run programs
		"core.quotePath=false", "i18n.logOutputEncoding=UTF-8", "diff.orderFile=/dev/null", // these change the output
	} {
		r.switches = append(r.switches, "-c", setting)
	}
	return r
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
	read(bufio.NewReaderSize(out, 16<<10))
	if err = cmd.Wait(); err != nil {
		said := strings.Join(strings.Fields(complaint.String()), " ") // its advice follows the first line
		return r.explain(fmt.Errorf("git %s: %s", arguments[0], cmp.Or(said, err.Error())))
	}
	return nil
}

// explain adds to a failure in a partial clone that an object may be missing, and how to get it.
func (r *Repository) explain(err error) error {
	if !r.partial || r.ctx.Err() != nil {
		return err
	}
	return fmt.Errorf("%w; `git fetch --refetch --no-filter` gets them (%w)", ErrPartialClone, err)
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
	if r.names != nil {
		r.names.Close()
	}
	if r.reader != nil {
		_ = r.reader.Wait() // it was killed, and only read
	}
	return r.err
}
