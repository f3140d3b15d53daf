package resume

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"ctx/segment/storage/vfs"
)

// content writes a file's bytes.
type content func(io.Writer) error

// file is one to make in an agent's folder.
type file struct {
	path  string
	write content
}

// writeAll makes files in order, and replaces none. If one fails, it removes those before it.
func writeAll(disk vfs.FS, files []file) (written []string, err error) {
	complete := false
	defer func() { // damage in the store unwinds past here
		for i := 0; !complete && i < len(written); i++ {
			_ = disk.Remove(written[i]) // the first failure is the one to report
		}
	}()
	for _, f := range files {
		if err := writeNew(disk, f); err != nil {
			return written, fmt.Errorf("cannot write %s: %w", f.path, err)
		}
		written = append(written, f.path)
	}
	complete = true
	return written, nil
}

// writeNew gives a file its name only once it is whole, by a link, which unlike a rename fails if the name is taken.
func writeNew(disk vfs.FS, f file) error {
	dir := filepath.Dir(f.path)
	if err := disk.MkdirAll(dir); err != nil {
		return err
	}
	temp := vfs.TempPath(dir)
	out, err := disk.Create(temp)
	if err != nil {
		return err
	}
	defer func() {
		_ = out.Close() // again, unless the writing unwound
		_ = disk.Remove(temp)
	}()
	buffer := bufio.NewWriter(out)
	if err := errors.Join(f.write(buffer), buffer.Flush(), out.Sync(), out.Close()); err != nil {
		return err
	}
	err = disk.Link(temp, f.path)
	if err != nil && !errors.Is(err, fs.ErrExist) { // the filesystem has no links
		return vfs.CopyFile(disk, temp, f.path)
	}
	return err
}
