package erase

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ctx/engine/internal/backup/snapshot"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

// Windows cannot remove a file that some program has open. So when a forget has
// replaced the files that held something, the old ones may remain.
// No query reads them, but the bytes are still on the disk.

// pendingPath is a file that lists the old files, one a line, for as long as there are any.
func (er *Eraser) pendingPath() string { return filepath.Join(er.Path, rootfiles.ForgetPending) }

// removeOldFiles is the last step of a forget. It waits a little for other programs to close the old
// files, and lists those that stay open in pendingPath. The caller holds the lock on the copies.
func (er *Eraser) removeOldFiles(ctx context.Context) error {
	began := time.Now()
	for {
		inUse, err := er.tidy(ctx, began)
		if err != nil {
			return err
		}
		if len(inUse) == 0 {
			return er.clearPending()
		}
		if time.Since(began) > vfs.Patience {
			return vfs.WriteFile(er.FS, er.pendingPath(), strings.NewReader(strings.Join(inUse, "\n")+"\n"))
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// retryOldFiles removes the old files that have been closed since. It does not wait for the others.
func (er *Eraser) retryOldFiles(ctx context.Context) {
	note, err := os.Stat(er.pendingPath())
	if err != nil || er.SnapshotManager().Busy() {
		return
	}
	_ = er.WithCopies(ctx, func() error { // on a failure the note stays, and Doctor reports it
		inUse, err := er.tidy(ctx, note.ModTime())
		if err != nil || len(inUse) > 0 {
			return err
		}
		return er.clearPending()
	})
}

func (er *Eraser) clearPending() error {
	if !vfs.Exists(er.pendingPath()) {
		return nil
	}
	return er.FS.Remove(er.pendingPath())
}

// tidy removes every file in the root that no manifest names, and returns those
// that are in use. It spares the drafts that were written after a forget.
func (er *Eraser) tidy(ctx context.Context, forgotAt time.Time) (inUse []string, err error) {
	er.Store.Close()
	copies, err := er.SnapshotManager().List()
	if err != nil {
		return nil, err
	}
	dirs := append(snapshot.Paths(copies), er.Store.Dir())
	for _, p := range er.Products.All() {
		dirs = append(dirs, rootfiles.IndexDir(er.Path, p.Name()))
	}
	inUse, err = er.SnapshotManager().RemoveUnfinished()
	for _, dir := range dirs {
		more, failure := shelf.Shelf{FS: er.FS, Dir: dir}.Tidy(ctx, time.Since(forgotAt))
		inUse = append(inUse, more...)
		err = errors.Join(err, failure)
	}
	return inUse, err
}

// CheckErased returns ErrNotErased while old files of a forget remain.
func (er *Eraser) CheckErased() error {
	note, err := vfs.ReadFile(er.pendingPath())
	if err != nil {
		return nil //nolint:nilerr // as a rule there is none
	}
	files := strings.ReplaceAll(strings.TrimSpace(string(note)), "\n", ", ")
	return fault.New(fault.ErrNotErased, "what was forgotten can no longer be found, but its bytes are not yet off the disk, because another program has these open: %s", files)
}
