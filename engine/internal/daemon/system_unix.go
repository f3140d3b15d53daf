//go:build unix

package daemon

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// tryLock locks f until it is closed, unless another holder is in the way.
func tryLock(f *os.File, exclusive bool) (taken bool, err error) {
	how := unix.LOCK_SH
	if exclusive {
		how = unix.LOCK_EX
	}
	if err = unix.Flock(int(f.Fd()), how|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

func identify(f *os.File) (FileID, error) {
	var stat unix.Stat_t
	err := unix.Fstat(int(f.Fd()), &stat)
	return FileID{uint64(stat.Dev), stat.Ino}, err //nolint:unconvert // Dev is narrower on macOS
}

func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// A pipe that this process inherited must not stay open for as long as the daemon lives.
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
}

// SetPriority lowers the priority of this whole process, for good.
func SetPriority(to Priority) {
	nice := int(to)
	_ = unix.Setpriority(unix.PRIO_PROCESS, 0, nice)
	// Linux gives each thread its own, and first shares the processor out among sessions.
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		_ = unix.Setpriority(unix.PRIO_PROCESS, id, nice)
	}
	if session, _ := unix.Getsid(0); session == os.Getpid() && len(threads) > 0 {
		_ = os.WriteFile("/proc/self/autogroup", []byte(strconv.Itoa(nice)), 0)
	}
}

// Become replaces this process with a command. The pid stays, as service managers expect.
func Become(command []string) error { return syscall.Exec(command[0], command, os.Environ()) }
