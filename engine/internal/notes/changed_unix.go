//go:build unix

package notes

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// changedAt returns a file's ctime, which no program can set. The modification time would not do:
// archives and package managers give a new file an old one.
func changedAt(path string, info fs.FileInfo) time.Time {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return info.ModTime()
	}
	return time.Unix(stat.Ctim.Unix())
}
