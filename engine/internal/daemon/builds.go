package daemon

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/vfs"
)

// A long build of an index runs in a process of its own, for two reasons. Goroutines have no priorities, so only a
// process can run at a lower priority than the import. And a process can be ended at once, which frees all its memory.
//
// A command that waits for an index should not wait at low priority, nor build
// the same batches as the daemon. So it builds the index itself, and pauses the
// daemon's builds by holding a shared lock on the file daemon.relief.

// Priority is a process's claim to the processor, as a nice value.
type Priority int

// The priorities.
const (
	Low    Priority = 5  // the daemon's, which still keeps up on a busy machine
	Lowest Priority = 19 // that of a long build
)

const pausePollEvery = 200 * time.Millisecond

func pausePath(root string) string { return filepath.Join(root, rootfiles.DaemonPause) }

// PauseBuilds keeps root's daemon from building indexes until resume is called.
func PauseBuilds(root string) (resume func()) {
	if !vfs.Exists(LockPath(root)) {
		return func() {}
	}
	f, err := os.OpenFile(pausePath(root), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return func() {} // then both work, which is only slower
	}
	for range 100 { // the daemon holds it for microseconds, to look
		if taken, err := tryLock(f, false); taken || err != nil {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return func() { f.Close() }
}

func buildsPaused(root string) bool {
	f, err := os.OpenFile(pausePath(root), os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer f.Close()
	free, err := tryLock(f, true)
	return err == nil && !free
}

// RunUnlessPaused runs work to its end. If builds are paused meanwhile, work
// is cancelled, and begun again afterwards.
func RunUnlessPaused(ctx context.Context, root string, work func(context.Context) error) error {
	errPaused := errors.New("paused")
	for {
		for buildsPaused(root) {
			if !sleep(ctx, pausePollEvery) {
				return ctx.Err()
			}
		}
		attempt, cancel := context.WithCancelCause(ctx)
		go func() {
			for sleep(attempt, pausePollEvery) {
				if buildsPaused(root) {
					cancel(errPaused)
				}
			}
		}()
		err := work(attempt)
		cancel(nil)
		if !errors.Is(context.Cause(attempt), errPaused) {
			return err
		}
	}
}

// RunBuilder runs a command until it or ctx ends. Its standard input stays open
// for as long as this process lives, so that it can end when that does.
func RunBuilder(ctx context.Context, command []string) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	detach(cmd)
	if _, err := cmd.StdinPipe(); err != nil {
		return err
	}
	return cmd.Run()
}
