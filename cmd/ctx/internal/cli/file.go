package cli

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"ctx/segment/storage/vfs"
)

func isStdout(name string) bool { return name == "" || name == "-" }

// toFile runs write on the file that --out names. That may be someone's only
// copy, so a failure or an interruption leaves it as it was.
func (a *app) toFile(name string, write func(io.Writer) error) error {
	if isStdout(name) {
		return write(a.stdout)
	}
	if path, ok := replaceable(name); ok {
		return vfs.WriteOutput(path, write)
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}

// replaceable follows links to the regular file, present or not, that a name
// stands for. A pipe, a device or an open stream such as /dev/stdout has none.
func replaceable(name string) (path string, ok bool) {
	const mostLinks = 40
	for range mostLinks {
		info, err := os.Lstat(name)
		if err != nil || info.Mode().IsRegular() {
			return name, !strings.HasPrefix(name, "/dev/fd/")
		}
		dir, base := filepath.Split(name)
		dir, err = filepath.EvalSymlinks(dir + ".")
		if err != nil || info.Mode().Type() != fs.ModeSymlink || strings.HasPrefix(dir, "/proc/") {
			return "", false
		}
		if name, err = os.Readlink(filepath.Join(dir, base)); err != nil {
			return "", false
		}
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
	}
	return "", false
}
