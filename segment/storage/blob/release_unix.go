//go:build unix

package blob

import "golang.org/x/sys/unix"

// Release drops the file's pages from the process's resident set. Slices stay
// valid. Call it now and then in a pass over a large file.
func (f *File) Release() {
	if !f.isInMemory() { // it would lose its bytes
		_ = unix.Madvise(f.mapped, unix.MADV_DONTNEED) // only advice
	}
}
