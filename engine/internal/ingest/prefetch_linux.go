package ingest

import "golang.org/x/sys/unix"

// prefetch has the disk fetch the start of what a task will read, and does not wait.
// A first import is seldom of cached files, and would stall at each one.
func (t task) prefetch() {
	const (
		least = 16 << 10
		step  = 1 << 20 // the kernel reads only so much for one call
		most  = 16 << 20
	)
	if t.bytes < least || !t.Format.Reader.IsLog() {
		return
	}
	fd, err := unix.Open(t.Path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return // reading it will say why
	}
	defer unix.Close(fd)
	for at := int64(0); at < min(t.bytes, most); at += step {
		_ = unix.Fadvise(fd, t.Size-t.bytes+at, step, unix.FADV_WILLNEED) // only advice
	}
}
