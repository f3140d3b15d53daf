package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

func (k Keeper) lockPath() string { return filepath.Join(k.Root, "snapshots.lock") }

// Locked runs change while no other process makes, changes or removes a copy.
// It first removes those that a crash left unfinished.
func (k Keeper) Locked(ctx context.Context, change func() error) error {
	return shelf.Locked(ctx, k.lockPath(), func() error {
		if err := k.makeDir(); err != nil {
			return err
		}
		if _, err := k.RemoveUnfinished(); err != nil {
			return err
		}
		_ = k.removeUnfinishedExport() // its disk may be away, and then the next holder tries again
		return change()
	})
}

// Busy reports that another writer holds the lock.
func (k Keeper) Busy() bool { return shelf.IsLocked(k.lockPath()) }

func (k Keeper) makeDir() error {
	err := k.FS.MkdirAll(k.Dir())
	if target, notLink := os.Readlink(k.Dir()); err != nil && notLink == nil {
		return fmt.Errorf("%s is a link to %s, which is not there; mount its disk, or remove the link", k.Dir(), target)
	}
	return err
}

// RemoveUnfinished removes the folders in the root that were being made or
// removed. It returns those that are in use, which stay. The caller holds the lock.
func (k Keeper) RemoveUnfinished() (inUse []string, err error) {
	for _, dir := range []string{k.Dir(), k.Root} {
		entries, listErr := os.ReadDir(dir)
		err = errors.Join(err, listErr)
		for _, entry := range entries {
			if !entry.IsDir() || !vfs.IsTemp(entry.Name()) {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			if failure := vfs.RemoveDir(k.FS, path); vfs.InUse(failure) {
				inUse = append(inUse, path)
			} else {
				err = errors.Join(err, failure)
			}
		}
	}
	return inUse, err
}

// unfinishedPath is a file that names the folder in which Export is at work, so
// that it can be removed if the process is killed.
func (k Keeper) unfinishedPath() string { return filepath.Join(k.Root, "backup.unfinished") }

func (k Keeper) removeUnfinishedExport() error {
	note, err := os.ReadFile(k.unfinishedPath())
	if err != nil {
		return err
	}
	draft := string(note)
	if _, err := os.Stat(filepath.Dir(draft)); err != nil {
		return err
	}
	if vfs.IsTemp(filepath.Base(draft)) {
		if err := vfs.RemoveDir(k.FS, draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return k.FS.Remove(k.unfinishedPath())
}
