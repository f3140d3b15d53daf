package vfs

import "os"

// Open is os.Open for a file that another process may be renaming into place. Windows shows
// the new name before the rename has let go of the file, and until then refuses to open it.
func Open(path string) (file *os.File, err error) {
	err = Patiently(func() error {
		file, err = os.Open(path)
		return err
	})
	return file, err
}

// ReadFile is os.ReadFile, and waits as Open does. What WriteFile writes is read with one of them.
func ReadFile(path string) (content []byte, err error) {
	err = Patiently(func() error {
		content, err = os.ReadFile(path)
		return err
	})
	return content, err
}
