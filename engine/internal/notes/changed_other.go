//go:build !unix

package notes

import (
	"io/fs"
	"time"
)

func changedAt(_ string, info fs.FileInfo) time.Time { return info.ModTime() }
