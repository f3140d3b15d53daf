package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ctx/engine/snapshot"
	"ctx/segment/shelf"
	"ctx/segment/vfs"
)

// Windows cannot remove a file that some program has open. So when a forget has
// replaced the files that held something, the old ones may remain. They are its
// leftovers: no query reads them, but the bytes are still on the disk.

// leftoversPath is a file that lists the leftovers, one a line, for as long as there are any.
func (e *Engine) leftoversPath() string { return filepath.Join(e.root, "forget.pending") }

// eraseLeftovers ends a forget. It waits a little for readers to let go, and
// notes what they do not. The caller holds the lock on the copies.
func (e *Engine) eraseLeftovers(ctx context.Context) error {
	began := time.Now()
	for {
		inUse, err := e.tidy(ctx, began)
		if err != nil {
			return err
		}
		if len(inUse) == 0 {
			return e.clearLeftoversNote()
		}
		if time.Since(began) > vfs.Patience {
			return vfs.WriteFile(e.opts.FS, e.leftoversPath(), strings.NewReader(strings.Join(inUse, "\n")+"\n"))
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// retryLeftovers removes the leftovers that have been let go of since. It does not wait for any.
func (e *Engine) retryLeftovers(ctx context.Context) {
	note, err := os.Stat(e.leftoversPath())
	if err != nil || e.keeper().Busy() {
		return
	}
	_ = e.withCopies(ctx, func() error { // on a failure the note stays, and Doctor reports it
		inUse, err := e.tidy(ctx, note.ModTime())
		if err != nil || len(inUse) > 0 {
			return err
		}
		return e.clearLeftoversNote()
	})
}

func (e *Engine) clearLeftoversNote() error {
	if !vfs.Exists(e.leftoversPath()) {
		return nil
	}
	return e.opts.FS.Remove(e.leftoversPath())
}

// tidy removes every file in the root that no manifest names, and returns those
// that are in use. It spares the drafts that were written after a forget.
func (e *Engine) tidy(ctx context.Context, forgotAt time.Time) (inUse []string, err error) {
	e.store.Close()
	copies, err := e.keeper().List()
	if err != nil {
		return nil, err
	}
	dirs := append(snapshot.Paths(copies), e.store.Dir())
	for _, p := range e.products() {
		dirs = append(dirs, filepath.Join(e.root, "search", p.name()))
	}
	inUse, err = e.keeper().RemoveUnfinished()
	for _, dir := range dirs {
		more, failure := shelf.Shelf{FS: e.opts.FS, Dir: dir}.Tidy(ctx, time.Since(forgotAt))
		inUse, err = append(inUse, more...), errors.Join(err, failure)
	}
	return inUse, err
}

// checkLeftovers returns ErrNotErased while a forget has leftovers.
func (e *Engine) checkLeftovers() error {
	note, err := os.ReadFile(e.leftoversPath())
	if err != nil {
		return nil //nolint:nilerr // as a rule there is none
	}
	files := strings.ReplaceAll(strings.TrimSpace(string(note)), "\n", ", ")
	return errorOf(ErrNotErased, "what was forgotten can no longer be found, but its bytes are not yet off the disk, because another program has these open: %s", files)
}
