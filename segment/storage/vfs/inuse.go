package vfs

import (
	"errors"
	"runtime"
	"syscall"
	"time"
)

// InUse reports a failure because a file is open or mapped, in this process or
// another. Windows will not remove or replace such a file, nor rename its
// folder, and Windows file servers refuse clients on other systems in the same way.
func InUse(err error) bool {
	// Windows gives the first for a mapped file, and for one that is being deleted.
	const accessDenied, sharingViolation, userMappedFile = syscall.Errno(5), syscall.Errno(32), syscall.Errno(1224)
	if runtime.GOOS == "windows" && (errors.Is(err, accessDenied) || errors.Is(err, sharingViolation) || errors.Is(err, userMappedFile)) {
		return true
	}
	return errors.Is(err, syscall.EBUSY)
}

const (
	// IdleHold is how long a reader with nothing to do may keep a stored file open.
	IdleHold = time.Second
	// Patience is how long to wait for another process to let go of a file.
	Patience = 3 * IdleHold
)

// Patiently runs try, and retries for up to Patience while it fails because a file is InUse.
func Patiently(try func() error) error {
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		err := try()
		if !InUse(err) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}
