package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

func (mg Manager) lockPath() string { return filepath.Join(mg.Root, rootfiles.SnapshotsLock) }

// Locked runs change while no other process makes, changes or removes a copy.
// It first removes those that a crash left unfinished.
func (mg Manager) Locked(ctx context.Context, change func() error) error {
	return shelf.Locked(ctx, mg.lockPath(), func() error {
		if err := mg.makeDir(); err != nil {
			return err
		}
		if _, err := mg.RemoveUnfinished(); err != nil {
			return err
		}
		_ = mg.removeUnfinishedExport() // its disk may be away, and then the next holder tries again
		return change()
	})
}

// Busy reports that another writer holds the lock.
func (mg Manager) Busy() bool { return shelf.IsLocked(mg.lockPath()) }

func (mg Manager) makeDir() error {
	err := mg.FS.MkdirAll(mg.Dir())
	if target, notLink := os.Readlink(mg.Dir()); err != nil && notLink == nil {
		return fmt.Errorf("%s is a link to %s, which is not there; mount its disk, or remove the link", mg.Dir(), target)
	}
	return err
}

// RemoveUnfinished removes the folders in the root that were being made or
// removed. It returns those that are in use, which stay. The caller holds the lock.
func (mg Manager) RemoveUnfinished() (inUse []string, err error) {
	for _, dir := range []string{mg.Dir(), mg.Root} {
		entries, listErr := os.ReadDir(dir)
		err = errors.Join(err, listErr)
		for _, entry := range entries {
			if !entry.IsDir() || !vfs.IsTemp(entry.Name()) {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			if failure := vfs.RemoveDir(mg.FS, path); vfs.InUse(failure) {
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
func (mg Manager) unfinishedPath() string { return filepath.Join(mg.Root, rootfiles.BackupUnfinished) }

func (mg Manager) removeUnfinishedExport() error {
	note, err := vfs.ReadFile(mg.unfinishedPath())
	if err != nil {
		return err
	}
	draft := string(note)
	if _, err := os.Stat(filepath.Dir(draft)); err != nil {
		return err
	}
	if vfs.IsTemp(filepath.Base(draft)) {
		if err := vfs.RemoveDir(mg.FS, draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return mg.FS.Remove(mg.unfinishedPath())
}
