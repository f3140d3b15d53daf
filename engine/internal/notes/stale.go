package notes

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/record"
)

// FileState says how a note's file differs from the stored text. It is empty if it does not.
type FileState string

// The states of a note's file.
const (
	FileChanged FileState = "changed"
	FileGone    FileState = "gone"
)

// comparedBytes is the largest file that a search reads, to tell a real edit from a mere change
// of time such as a Git checkout makes.
const comparedBytes = 1 << 20

// StateOf compares a note with its file, if it has one.
func StateOf(note *record.Session) FileState {
	if note.Path == "" {
		return ""
	}
	info, err := os.Stat(note.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return FileGone
	case err != nil, note.Stamp == stampOf(info, changedAt(note.Path, info)):
		return ""
	case info.Size() > comparedBytes && note.Stamp != 0:
		return FileChanged
	}
	if text, _, reason, _ := read(note.Path); reason == Unreadable || reason == "" && digestOf(text) == note.Digest {
		return ""
	}
	return FileChanged
}

// Files returns the files that are notes, in order.
func (nb *Notebook) Files(ctx context.Context) (paths []string, err error) {
	err = nb.View(ctx, func(g *archive.Generation) error {
		paths = slices.DeleteFunc(slices.Collect(g.Notes.Files("")), func(path string) bool {
			return g.Notes.OfFiles(path).IsEmpty()
		})
		return nil
	})
	return paths, err
}

// Update takes in the edits of files that are notes already. It neither adds a
// note nor retires one: a file that is gone, empty or no longer text keeps its last good text.
func (nb *Notebook) Update(ctx context.Context) error {
	var stale []*record.Session
	err := nb.View(ctx, func(g *archive.Generation) error {
		stale = staleNotes(g)
		return nil
	})
	if err != nil || len(stale) == 0 {
		return err
	}
	return archive.Retry(ctx, func() error {
		return nb.Store.Write(func(w *archive.Writer) error {
			b := &batch{Writer: w, ctx: ctx, now: time.Now().UnixMilli()}
			for _, name := range stale {
				if err := b.reread(name); err != nil {
					return err
				}
			}
			return w.Commit(ctx)
		})
	})
}

// staleNotes names the notes whose files have another size or time than when they were read.
func staleNotes(g *archive.Generation) (names []*record.Session) {
	for path := range g.Notes.Files("") {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		for doc := range roaring.Values(g.Notes.OfFiles(path)) {
			if g.Notes.HasStamp(doc, stampOf(info, changedAt(path, info))) {
				continue
			}
			// Another machine's note names a file there. Nobody has chosen the one at that path here.
			if note := g.Session(g.Key(doc)); note.Stamp != 0 || g.Machines().IsHere(note.Machine) {
				names = append(names, &record.Session{
					Provider: record.NotesProvider,
					Native:   strings.Clone(note.Native),
					Path:     path,
				})
			}
		}
	}
	return names
}

// reread makes a file's text the content of its note, under the labels that it has.
func (b *batch) reread(name *record.Session) error {
	if err := b.ctx.Err(); err != nil {
		return err
	}
	stored := b.Base().Session(name.ID().Key())
	if stored == nil || stored.Events == 0 || stored.Labels == "" || b.Forgot(name) { // it was removed meanwhile
		return nil
	}
	if resolved(name.Path) != name.Path { // a link has taken its place, and leads to a file that nobody chose
		return nil
	}
	text, stamp, reason, _ := read(name.Path)
	if reason != "" || strings.TrimSpace(text) == "" || isPrivateKey(text) {
		return nil
	}
	if _, err := b.keep(name, stored.Clone().Labels.All()[0], text, stamp); err != nil || !b.Full() {
		return err
	}
	return b.Commit(b.ctx)
}
