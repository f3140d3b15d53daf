package erase

import (
	"os"
	"path/filepath"

	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

// This file removes the scratch folders in which a killed process may have left history.

// removeRereading needs the lock on the copies, which a process holds while it uses that folder.
func (er *Eraser) removeRereading() error {
	return os.RemoveAll(filepath.Join(er.Path, rootfiles.Rereading))
}

// removeSyncScratch leaves the folder to a sync that is running, which removes it when it ends.
// Waiting could take for ever, since that sync may be the caller.
func (er *Eraser) removeSyncScratch() error {
	dir := filepath.Join(er.Path, rootfiles.Sync)
	scratch := filepath.Join(dir, rootfiles.SyncScratch)
	if !vfs.Exists(scratch) {
		return nil
	}
	return shelf.UnlessLocked(filepath.Join(dir, rootfiles.SyncLock), func() error { return os.RemoveAll(scratch) })
}
