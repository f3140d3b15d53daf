package enginetest

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/daemon"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// This file looks into a data root from outside, for tests that run ctx as a process.

// Daemon is what can be seen of a data root's daemon.
type Daemon struct {
	Alive    bool
	Watching bool // it has done its first import
	PID      int
	Version  string
	LockPath string
	LogPath  string
}

// DaemonOf observes the daemon of a data root.
func DaemonOf(root string) Daemon {
	owner, alive := daemon.Probe(root)
	return Daemon{
		Alive:    alive,
		Watching: alive && len(daemon.ReadState(root, owner).Places) > 0,
		PID:      owner.PID,
		Version:  owner.Version,
		LockPath: daemon.LockPath(root),
		LogPath:  daemon.LogPath(root),
	}
}

// StopDaemons ends the daemon of every data root under dir.
func StopDaemons(dir string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if root := filepath.Dir(path); path == daemon.LockPath(root) {
			_, _ = daemon.Stop(context.Background(), root) // failing that, it ends when its root is removed
		}
		return nil
	})
}

// SourceFiles returns the files that a data root was read from and that still exist, sorted.
func SourceFiles(root string) (paths []string, err error) {
	store := archive.Open(vfs.OS{}, root)
	defer store.Close()
	err = store.View(func(g *archive.Generation) error {
		for _, doc := range g.Where(schema.Class.IsSource).ToArray() {
			if cursor, ok := g.Record(doc).Body.(*record.Cursor); ok && !cursor.Gone {
				paths = append(paths, cursor.Path)
			}
		}
		return nil
	})
	return slices.Compact(slices.Sorted(slices.Values(paths))), err
}

// WithoutOwnOutput returns what the engine would index of a command's output, in which it recognises ctx's own.
func WithoutOwnOutput(output string) string {
	return tool.ReplaceSpans(output, tool.OwnOutput(output), "")
}
