package daemon

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// tryLock locks f until it is closed, unless another holder is in the way. On Windows other processes cannot read a
// locked byte, so it locks one far beyond the content. Lock libraries take the first byte, and so would not do.
func tryLock(f *os.File, exclusive bool) (taken bool, err error) {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	err = windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}

func identify(f *os.File) (FileID, error) {
	var info windows.ByHandleFileInformation
	err := windows.GetFileInformationByHandle(windows.Handle(f.Fd()), &info)
	return FileID{uint64(info.VolumeSerialNumber), uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)}, err
}

func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// SetPriority lowers the priority of this whole process, for good.
func SetPriority(to Priority) {
	class := uint32(windows.BELOW_NORMAL_PRIORITY_CLASS)
	if to == Lowest {
		class = windows.IDLE_PRIORITY_CLASS
	}
	_ = windows.SetPriorityClass(windows.CurrentProcess(), class)
}

// Become starts a command to take over from this process, which should then end.
func Become(command []string) error {
	cmd := exec.Command(command[0], command[1:]...)
	detach(cmd)
	return cmd.Start()
}
