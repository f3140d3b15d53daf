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
// replaced the files that held something, the old ones may remain. They are its
// leftovers: no query reads them, but the bytes are still on the disk.

// leftoversPath is a file that lists the leftovers, one a line, for as long as there are any.
func (er *Eraser) leftoversPath() string { return filepath.Join(er.Path, rootfiles.ForgetPending) }

// eraseLeftovers ends a forget. It waits a little for readers to let go, and
// notes what they do not. The caller holds the lock on the copies.
func (er *Eraser) eraseLeftovers(ctx context.Context) error {
	began := time.Now()
	for {
		inUse, err := er.tidy(ctx, began)
		if err != nil {
			return err
		}
		if len(inUse) == 0 {
			return er.clearLeftoversNote()
		}
		if time.Since(began) > vfs.Patience {
			return vfs.WriteFile(er.FS, er.leftoversPath(), strings.NewReader(strings.Join(inUse, "\n")+"\n"))
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// retryLeftovers removes the leftovers that have been let go of since. It does not wait for any.
func (er *Eraser) retryLeftovers(ctx context.Context) {
	note, err := os.Stat(er.leftoversPath())
	if err != nil || er.SnapshotManager().Busy() {
		return
	}
	_ = er.WithCopies(ctx, func() error { // on a failure the note stays, and Doctor reports it
		inUse, err := er.tidy(ctx, note.ModTime())
		if err != nil || len(inUse) > 0 {
			return err
		}
		return er.clearLeftoversNote()
	})
}

func (er *Eraser) clearLeftoversNote() error {
	if !vfs.Exists(er.leftoversPath()) {
		return nil
	}
	return er.FS.Remove(er.leftoversPath())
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
		inUse, err = append(inUse, more...), errors.Join(err, failure)
	}
	return inUse, err
}

// CheckLeftovers returns ErrNotErased while a forget has leftovers.
func (er *Eraser) CheckLeftovers() error {
	note, err := os.ReadFile(er.leftoversPath())
	if err != nil {
		return nil //nolint:nilerr // as a rule there is none
	}
	files := strings.ReplaceAll(strings.TrimSpace(string(note)), "\n", ", ")
	return fault.New(fault.ErrNotErased, "what was forgotten can no longer be found, but its bytes are not yet off the disk, because another program has these open: %s", files)
}
