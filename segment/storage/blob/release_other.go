//go:build !unix

package blob

// Release does nothing here: the system trims the working set itself.
func (f *File) Release() {}
