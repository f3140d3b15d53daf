package vfs

import (
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createUnnamed makes a file in path's folder that vanishes with the process unless
// linkUnnamed names it. Not every filesystem can, and naming it needs /proc.
func createUnnamed(path string) (file *os.File, ok bool) {
	descriptor, err := unix.Open(filepath.Dir(path), unix.O_WRONLY|unix.O_TMPFILE|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, false
	}
	file = os.NewFile(uintptr(descriptor), path) // errors then name the path
	if !Exists(descriptorPath(file)) {
		file.Close()
		return nil, false
	}
	return file, true
}

func descriptorPath(file *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(file.Fd())) }

func linkUnnamed(file *os.File, path string) error {
	_, err := makeAt(path, IsTemp(filepath.Base(path)), func() (*os.File, error) {
		return nil, unix.Linkat(unix.AT_FDCWD, descriptorPath(file), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	})
	if err != nil {
		return &os.PathError{Op: "create", Path: path, Err: err}
	}
	return nil
}
