//go:build unix

package notes

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// changedAt is the time that no program can set. Archives and package managers
// give a new file an old modification time.
func changedAt(path string, info fs.FileInfo) time.Time {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return info.ModTime()
	}
	return time.Unix(stat.Ctim.Unix())
}
