package notes

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/notes/chunk"
	"ctx/engine/internal/project"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// parallelFrom is the least work, in bytes, that is worth a second batch.
const parallelFrom = 2 << 20

// run brings the notes of a file or a folder up to date.
type run struct {
	Job
	root  string
	isDir bool
	home  project.Home
	files []file
	again bool // some of the files have notes already

	mu     sync.Mutex
	report Report
	cause  error // of the last file that was unreadable
}

// task is a file that may differ from its note.
type task struct {
	file
	note   *record.Session // only the fields that identify it
	known  bool
	chosen bool // by this call; otherwise it is only checked
}

func (r *run) do(ctx context.Context) error {
	var tasks []task
	var size int64
	err := r.Store.View(func(g *archive.Generation) error {
		tasks, size = r.plan(g)
		return nil
	})
	if err != nil || len(tasks) == 0 {
		return err
	}
	workers := 1
	if size >= parallelFrom {
		workers = min(blob.Workers(), len(tasks))
	}
	var next atomic.Int64
	now := time.Now().UnixMilli()
	group, ctx := errgroup.WithContext(ctx)
	for range workers {
		group.Go(func() error {
			return r.Store.Write(func(w *archive.Writer) error {
				b := &batch{Writer: w, ctx: ctx, now: now}
				for n := next.Add(1); n <= int64(len(tasks)); n = next.Add(1) {
					if err := r.update(b, tasks[n-1]); err != nil {
						return err
					}
					r.Progress(n, int64(len(tasks)))
				}
				return w.Commit(ctx)
			})
		})
	}
	return group.Wait()
}

// plan returns the files that need reading, and their total size. It skips a file whose stamp the index already has.
func (r *run) plan(g *archive.Generation) (tasks []task, size int64) {
	ours := Of(g, r.Store.Disk(), r.Dir)
	labelled := g.Notes.WithLabel(r.Label)
	consider := func(f file, chosen bool) {
		t := task{file: f, chosen: chosen}
		info, err := os.Stat(f.path)
		for doc := range roaring.Values(roaring.And(g.Notes.OfFiles(f.path), ours)) {
			r.again = true
			if err == nil && g.Notes.HasStamp(doc, stampOf(info, changedAt(f.path, info))) && (!chosen || labelled.Contains(doc)) {
				if chosen {
					r.report.Files++
					r.report.Unchanged++
					r.report.Sections += g.EventCount(doc)
				}
				return
			}
			t.note = nameOfStored(g, doc, f.path)
			t.known = true
		}
		if err == nil {
			size += info.Size()
		}
		if !t.known {
			t.note = newNote(r.home, f.path, "")
		}
		if t.known || chosen {
			tasks = append(tasks, t)
		}
	}
	chosen := make(map[string]bool, len(r.files))
	for _, f := range r.files {
		chosen[f.path] = true
		consider(f, true)
	}
	for path := range g.Notes.Files(r.root) {
		if !chosen[path] && (path == r.root || r.isDir && project.Within(path, r.root)) {
			consider(file{path: path}, false)
		}
	}
	return tasks, size
}

// stampOf sums up what changes when a file does.
func stampOf(info fs.FileInfo, changed time.Time) uint64 {
	const prime = 0x9e3779b97f4a7c15
	return max(1, (uint64(changed.UnixNano())*prime+uint64(info.Size()))*prime+chunk.Version)
}

// update reads one file, and stores, keeps or retires its note.
func (r *run) update(b *batch, t task) error {
	if err := b.ctx.Err(); err != nil {
		return err
	}
	text, stamp, reason, cause := read(t.path)
	if reason == "" && t.name != "" && isPrivateKey(text) {
		reason = Secret
	}
	if reason == "" && t.chosen && b.Forgot(t.note) {
		// A forgotten file comes back if the user names it, but not when they only add its folder again.
		t.note = b.renameIfForgotten(t.note)
		if r.isDir && r.again {
			reason = Forgotten
		}
	}
	var change Report
	switch {
	case reason == "" && t.chosen:
		before := b.edited
		note, err := b.keep(t.note, record.Label{Name: r.Label, File: t.name}, text, stamp)
		if err != nil {
			return err
		}
		change.Files, change.Sections = 1, note.Events
		if t.known && b.edited == before {
			change.Unchanged = 1
		}
	case !t.known: // there is no note to change
	case reason == Unreadable && !errors.Is(cause, fs.ErrNotExist) && !errors.Is(cause, syscall.ENOTDIR):
		// The file is still there, so its last good text stays.
	case reason == "" && b.Note(t.note).Digest == digestOf(text):
		b.Note(t.note).Stamp = stamp
	default:
		b.retire(b.Note(t.note))
		change.Gone = 1
	}
	r.count(t, change, reason, cause)
	if b.Full() {
		return b.Commit(b.ctx)
	}
	return nil
}

func digestOf(text string) uint64 { return xxhash.Sum64String(text) + chunk.Version }

func (r *run) count(t task, change Report, reason Reason, cause error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	sum := &r.report
	sum.Files += change.Files
	sum.Unchanged += change.Unchanged
	sum.Sections += change.Sections
	sum.Gone += change.Gone
	if reason != "" && t.chosen {
		sum.leaveOut(reason, t.name)
		r.cause = cause
	}
}

// stampAge is how old a file's last change must be for its stamp to be trusted. A second change
// within that time may leave the file's time the same.
const stampAge = 20 * time.Millisecond

// read returns a file's text, or why it has none.
func read(path string) (text string, stamp uint64, reason Reason, cause error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", 0, Unreadable, err
	case !info.Mode().IsRegular(): // opening a pipe would block
		return "", 0, Special, nil
	case info.Size() > MaxBytes:
		return "", 0, TooLarge, nil
	}
	if changed := changedAt(path, info); time.Since(changed).Abs() > stampAge {
		stamp = stampOf(info, changed)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", 0, Unreadable, err
	}
	defer f.Close()
	// A log may grow meanwhile. What it gains is for the next time.
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(f, info.Size())); err != nil {
		return "", 0, Unreadable, err
	}
	text, ok := chunk.Decode(data.Bytes())
	if !ok {
		return "", 0, Binary, nil
	}
	return text, stamp, "", nil
}
