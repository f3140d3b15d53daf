package daemon

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"ctx/segment/storage/vfs"
)

// Heavy work runs in a process of its own. Goroutines have no priorities, so
// only that lets it yield the processor while the import does not; and it can be
// ended at once, which gives back all its memory.
//
// Someone who is waiting for such work should not wait at low priority, nor
// build the same batches as the daemon. They do it themselves, and say so by
// holding a shared lock on daemon.relief.

// Priority is a process's claim to the processor, as a nice value.
type Priority int

// The priorities.
const (
	Low    Priority = 5  // the daemon's, which still keeps up on a busy machine
	Lowest Priority = 19 // that of heavy work
)

const reliefEvery = 200 * time.Millisecond

func reliefPath(root string) string { return filepath.Join(root, "daemon.relief") }

// Relieve has root's daemon leave heavy work to the caller until done is called.
func Relieve(root string) (done func()) {
	if !vfs.Exists(LockPath(root)) {
		return func() {}
	}
	f, err := os.OpenFile(reliefPath(root), os.O_RDWR|os.O_CREATE, 0o600)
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

func relieved(root string) bool {
	f, err := os.OpenFile(reliefPath(root), os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer f.Close()
	free, err := tryLock(f, true)
	return err == nil && !free
}

// UnlessRelieved runs work to its end. While a caller relieves the daemon, work
// is interrupted, and it is begun again afterwards.
func UnlessRelieved(ctx context.Context, root string, work func(context.Context) error) error {
	errRelieved := errors.New("relieved")
	for {
		for relieved(root) {
			if !sleep(ctx, reliefEvery) {
				return ctx.Err()
			}
		}
		attempt, cancel := context.WithCancelCause(ctx)
		go func() {
			for sleep(attempt, reliefEvery) {
				if relieved(root) {
					cancel(errRelieved)
				}
			}
		}()
		err := work(attempt)
		cancel(nil)
		if !errors.Is(context.Cause(attempt), errRelieved) {
			return err
		}
	}
}

// RunHeavy runs a command until it or ctx ends. Its standard input stays open
// for as long as this process lives, so that it can end when that does.
func RunHeavy(ctx context.Context, command []string) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	detach(cmd)
	if _, err := cmd.StdinPipe(); err != nil {
		return err
	}
	return cmd.Run()
}
