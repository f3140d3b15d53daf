// Package notes keeps pasted text, files and folders in Core.
//
// A note is a session of record.NotesProvider, and its chunks are its events. A
// project has one note for each file or distinct text, however many labels it
// was given. An edit stores only the chunks that it changed: one that replaces
// another is its next revision, and one that is gone is retired. The old text
// stays in Core, and is no longer found. The note's record.Outline gives the
// order and the lines of the chunks that only moved.
package notes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unsafe"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/notes/chunk"
	"ctx/engine/internal/project"
	"ctx/engine/record"
)

// MaxBytes is the largest file or text.
const MaxBytes = 128 << 20

// ErrRefused marks input that cannot be a note.
var ErrRefused = errors.New("cannot index")

// Job is one call that adds to a project's notes.
type Job struct {
	Store *archive.Store
	Dir   string // in the project
	Label string
	// Progress is told of files done, from any goroutine.
	Progress func(done, total int64)
}

// AddText keeps a text.
func (j Job) AddText(ctx context.Context, data string) (Report, error) {
	report := Report{Label: j.Label}
	if len(data) > MaxBytes {
		return report, refusal("the text", TooLarge, nil)
	}
	// Chunk.Decode only reads the bytes, and a copy would add a third to the peak memory.
	text, ok := chunk.Decode(unsafe.Slice(unsafe.StringData(data), len(data)))
	switch {
	case !ok:
		return report, refusal("the text", Binary, nil)
	case strings.TrimSpace(text) == "":
		return report, fmt.Errorf("%w the text: it is empty", ErrRefused)
	}
	home := project.HomeOf(j.Dir)
	err := archive.Retry(ctx, func() error {
		return j.Store.Write(func(w *archive.Writer) error {
			b := &batch{Writer: w, ctx: ctx, now: time.Now().UnixMilli()}
			note, err := b.keep(b.renameIfForgotten(newNote(home, "", text)), record.Label{Name: j.Label}, text, 0)
			if err != nil {
				return err
			}
			report.Sections = note.Events
			return w.Commit(ctx)
		})
	})
	return report, j.tidy(ctx, err)
}

// tidy compacts the store after a successful write, and returns err. A failure to compact is
// ignored: the note is stored, and a later write tries again.
func (j Job) tidy(ctx context.Context, err error) error {
	if err == nil {
		_ = j.Store.Compact(ctx, archive.Quick)
	}
	return err
}

// AddPath keeps a file, or what a walk finds in a folder.
func (j Job) AddPath(ctx context.Context, path string, walk Walk) (Report, error) {
	if err := j.Store.Check(); err != nil {
		return Report{}, err
	}
	r := &run{Job: j, root: resolved(path), home: project.HomeOf(j.Dir)}
	found := Report{Label: j.Label}
	info, missing := os.Stat(r.root)
	switch {
	// The notes of a deleted path are retired, except those of a folder outside the project, whose
	// disk may be unmounted.
	case errors.Is(missing, fs.ErrNotExist):
		r.isDir = project.Within(r.root, resolved(r.home.Folder))
	case missing != nil:
		return found, refusal(path, Unreadable, missing)
	case info.IsDir():
		r.isDir, r.files = true, walk.walk(ctx, r.root, resolved(j.Dir), &found)
	default:
		r.files = []file{{path: r.root}}
	}
	err := archive.Retry(ctx, func() error {
		r.report = found
		r.report.LeftOut = slices.Clone(found.LeftOut)
		return r.do(ctx)
	})
	switch {
	case err != nil:
	case missing != nil && r.report.Gone == 0:
		err = fmt.Errorf("%w %s: there is no such file or folder", ErrRefused, path)
	case !r.isDir && len(r.report.LeftOut) > 0:
		err = refusal(path, r.report.LeftOut[0].Reason, r.cause)
	}
	return r.report, j.tidy(ctx, err)
}

func refusal(what string, reason Reason, cause error) error {
	why := "it cannot be read"
	switch reason {
	case Special:
		why = "it is a device, pipe or socket, not a regular file"
	case Binary:
		why = "it is binary, or UTF-16 without a byte order mark"
	case TooLarge:
		why = fmt.Sprintf("it is larger than the limit of %d MiB; split it", MaxBytes>>20)
	}
	if failure, ok := errors.AsType[*fs.PathError](cause); ok {
		why += ": " + failure.Err.Error()
	}
	return fmt.Errorf("%w %s: %s", ErrRefused, what, why)
}

// resolved returns a path without links. It need not exist.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolved(dir), filepath.Base(path))
	}
	return path
}

// newNote names the note of a file, or of a text if there is no path.
func newNote(home project.Home, path, text string) *record.Session {
	id := record.NewID(cmp.Or(home.Remote, home.Folder), path, text)
	return &record.Session{Provider: record.NotesProvider, Native: id.String(), Path: path, Cwd: home.Folder, Remote: home.Remote}
}

// nameOfStored names the stored note of a file, given its record number.
func nameOfStored(g *archive.Generation, doc uint32, path string) *record.Session {
	native := strings.Clone(g.Session(g.Key(doc)).Native)
	return &record.Session{Provider: record.NotesProvider, Native: native, Path: path}
}

// batch writes notes.
type batch struct {
	*archive.Writer
	ctx    context.Context
	now    int64 // one time for a whole call, so that the order of its work does not show in ranking
	edited int   // how many notes it has changed
}

// renameIfForgotten gives a forgotten note a new id. Under the old one, a backup could bring the old text back.
func (b *batch) renameIfForgotten(name *record.Session) *record.Session {
	for b.Forgot(name) {
		name.Native = record.NewID(name.Native).String()
	}
	return name
}

// keep makes text the content of a note. Chunks that it already has are not stored again.
func (b *batch) keep(name *record.Session, label record.Label, text string, stamp uint64) (archive.Note, error) {
	name.Started = b.now
	note, digest := b.Note(name), digestOf(text)
	if note.Forgotten() { // since it was named
		return archive.Note{}, archive.ErrConflict
	}
	note.Claim()
	addLabel(note, label)
	if note.Digest == digest {
		note.Stamp = stamp
		return note, nil
	}
	text = b.RedactNote(text) // whole, as a forgotten text may run over several chunks
	var chunks []chunk.Chunk
	if name.Path == "" {
		chunks = chunk.Pasted(label.Name, text)
	} else {
		chunks = chunk.File(filepath.ToSlash(name.Path), text)
	}
	note, err := b.edit(name, chunks)
	if err != nil {
		return archive.Note{}, err
	}
	note.Stamp, note.Digest = stamp, digest
	return note, nil
}

func addLabel(note archive.Note, label record.Label) {
	if labels := note.Labels.All(); !slices.Contains(labels, label) {
		note.Labels = record.JoinLabels(append(labels, label))
		note.Title = label.Name
	}
}
