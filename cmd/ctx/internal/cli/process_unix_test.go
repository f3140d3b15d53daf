//go:build unix

package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
)

func TestDaemonHoldsNothingOfItsCallerAndEndsWithItsRoot(t *testing.T) {
	u := newUser(t)
	from, to, err := os.Pipe()
	u.check(err)
	defer from.Close()
	setup := u.command("setup")
	setup.Stdout, setup.Stderr, setup.ExtraFiles = to, to, []*os.File{to}
	u.check(setup.Run())
	to.Close()
	u.check(from.SetReadDeadline(time.Now().Add(20 * time.Second)))
	_, err = io.ReadAll(from)
	u.check(err)
	if cwd, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", u.owner().PID)); cwd == u.home {
		t.Error("it holds the working folder")
	}

	lock, err := os.Open(enginetest.DaemonOf(u.root).LockPath)
	u.check(err)
	defer lock.Close()
	u.eventually("the removal", func() bool { return os.RemoveAll(u.root) == nil })
	u.eventually("its end", func() bool { return syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil })
}

func TestDaemonGivesWayToANewBinary(t *testing.T) {
	u := newUser(t)
	original := u.program
	u.program = filepath.Join(u.home, "ctx")
	install := func() {
		u.check(exec.Command("cp", original, u.program+".new").Run())
		u.check(os.Rename(u.program+".new", u.program))
	}
	install()
	u.run("setup")
	u.owner()
	install()
	u.eventually("the new start", func() bool { return u.logged("msg=started") == 2 })
	u.say(1)
	u.awaitWord(1)

	u.check(os.Remove(u.program))
	u.eventually("the end of an uninstalled daemon", func() bool { return !enginetest.DaemonOf(u.root).Alive })
}

func TestSearchThatCannotWriteSaysHowFreshItIs(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root can always write")
	}
	u := newUser(t)
	u.run("setup", "--no-daemon")
	chmod := func(mode fs.FileMode) {
		u.check(os.Chmod(u.root, mode))
		u.check(os.Chmod(filepath.Join(u.root, "search", "lexical"), mode))
	}
	chmod(0o500)
	defer chmod(0o700)
	if hits, fresh := u.search(0, "background"); hits != 1 || fresh.State != engine.Current {
		t.Errorf("%d hits, %+v", hits, fresh)
	}
	u.say(1)
	if hits, fresh := u.search(0, "wait"); hits != 1 || fresh.State != engine.Stale || fresh.PublishedAt.IsZero() {
		t.Errorf("%d hits, %+v", hits, fresh)
	}
}
