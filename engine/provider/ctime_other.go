//go:build !linux && !darwin

package provider

import "io/fs"

// statusChanged returns the modification time, as a file's status has no other here.
func statusChanged(info fs.FileInfo) int64 { return info.ModTime().UnixNano() }
