package daemon

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"ctx/engine/internal/rootfiles"
	"ctx/engine/remedy"
)

// startStopTimeout is how long a daemon may take to start or to stop. It finishes a merge first.
const startStopTimeout = 30 * time.Second

const probeEvery = 5 * time.Millisecond

// ShouldBeReplaced reports that a new daemon of the given version should take over from o: it is
// newer, or the store's folder has been replaced since o opened it.
func (o Owner) ShouldBeReplaced(version, store string) bool {
	canonical := func(v string) string { return "v" + strings.TrimPrefix(v, "v") }
	newer := semver.IsValid(canonical(o.Version)) && semver.Compare(canonical(version), canonical(o.Version)) > 0
	return o.Store != FileID{} && (newer || o.StoreReplaced(store)) // without a Store it is no daemon of ours
}

// Spawn runs a command that becomes root's daemon, and does not wait for it.
// The process shares no terminal, stream or working folder with this one. The
// channel tells how it ended.
func Spawn(root string, command []string) (ended <-chan error, err error) {
	f, err := openLock(root) // if this process cannot write to the root, a daemon could not either
	if err != nil {
		return nil, err
	}
	f.Close()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = filepath.VolumeName(root) + string(filepath.Separator)
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	result := make(chan error, 1)
	go func() { result <- cmd.Wait() }()
	return result, nil
}

// Await returns once a daemon that passes the test good owns root. ended is the channel from
// Spawn: Await fails if that process ends first.
func Await(ctx context.Context, root string, ended <-chan error, good func(Owner) bool) error {
	var failure error
	for deadline := time.Now().Add(startStopTimeout); ; {
		if owner, alive := Probe(root); alive && good(owner) {
			return nil
		}
		if failure != nil {
			return remedy.WatchDaemon.For(fmt.Errorf("the daemon did not start (%w)", failure))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-ended: // probe once more, since it may have ended because another daemon won the lock
			failure = err
			if err == nil {
				failure = os.ErrProcessDone
			}
		case now := <-time.After(probeEvery):
			if now.After(deadline) {
				failure = os.ErrDeadlineExceeded
			}
		}
	}
}

// AwaitDone returns once no daemon is starting, or running one of the named tasks.
func AwaitDone(ctx context.Context, root string, doing ...string) error {
	for {
		owner, alive := Probe(root)
		state := ReadState(root, owner)
		// A daemon that has reported no state by the timeout cannot write, or is of another version. Do
		// not wait for it.
		starting := len(state.Places) == 0 && time.Since(time.Unix(owner.StartedAt, 0)) < startStopTimeout
		if !alive || !starting && !slices.ContainsFunc(doing, state.Busy) {
			return nil
		}
		if !sleep(ctx, 4*probeEvery) {
			return ctx.Err()
		}
	}
}

// Stop asks root's daemon to end, and waits until it has. It returns the zero Owner if none ran.
func Stop(ctx context.Context, root string) (Owner, error) {
	owner, alive := Probe(root)
	if !alive {
		return Owner{}, nil
	}
	return owner, stop(ctx, root, owner)
}

// stop writes a stop request and waits for the daemon to end. It sends no signal, because in a
// container the owner's pid may be another process's.
func stop(ctx context.Context, root string, owner Owner) error {
	if err := os.WriteFile(stopPath(root), []byte(owner.stopRequest()), 0o600); err != nil {
		return err
	}
	for deadline := time.Now().Add(startStopTimeout); sleep(ctx, probeEvery); {
		if now, alive := Probe(root); !alive || now != owner {
			takeStopRequest(root, owner)
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("pid %d still holds %s after %v; it is safe to kill", owner.PID, LockPath(root), startStopTimeout)
		}
	}
	return ctx.Err()
}

func stopPath(root string) string { return filepath.Join(root, rootfiles.DaemonStop) }

// stopRequest is the content of daemon.stop. It names one daemon, so that a file left behind cannot stop the next.
func (o Owner) stopRequest() string {
	return strconv.Itoa(o.PID) + " " + strconv.FormatInt(o.StartedAt, 10) + "\n"
}

func takeStopRequest(root string, of Owner) bool {
	text, _ := os.ReadFile(stopPath(root)) // as a rule there is none
	if string(text) != of.stopRequest() {
		return false
	}
	_ = os.Remove(stopPath(root))
	return true
}
