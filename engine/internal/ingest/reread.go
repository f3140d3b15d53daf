package ingest

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/mask"
	"ctx/engine/internal/original"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
)

// When a reader's version rises, an import reads its sources again, if they still exist. This file does the same
// for sources that are gone, from their originals. Readers open files by path and look at the files beside them.
// So the originals are written out for a moment to a folder in the data root, under the paths that they had.

// The bounds of what is put back at once.
const (
	rereadBytes   = 256 << 20
	rereadSources = 500
)

// replay is the reading of a source that is gone.
type replay struct {
	cursor *record.Cursor // to store when it has been read
	top    string         // the folder that stands for the root of the disk
	exact  bool
}

// Reread reads the originals of the sources that are gone and whose reader has improved since.
func (im *Importer) Reread(ctx context.Context) error {
	var due []record.ID
	err := im.View(ctx, func(g *archive.Generation) error {
		due = outdatedAndGone(g)
		return nil
	})
	if err != nil || len(due) == 0 {
		return err
	}
	folder := filepath.Join(im.Path, rootfiles.Rereading)
	for len(due) > 0 && err == nil {
		// While this lock is held no forget can run, so none can miss these files. If a crash leaves
		// them behind, the next forget removes them.
		err = im.WithCopies(ctx, func() error {
			defer os.RemoveAll(folder)
			return archive.Retry(ctx, func() error {
				taken, err := im.rereadSome(ctx, due, folder)
				due = due[taken:]
				return err
			})
		})
	}
	if err != nil {
		return err
	}
	return cmp.Or(im.Store.Join(ctx), im.Store.Compact(ctx, archive.Quick))
}

func outdatedAndGone(g *archive.Generation) (due []record.ID) {
	for doc := range roaring.Values(g.Where(schema.Class.IsGone)) {
		cursor, ok := g.Record(doc).Body.(*record.Cursor)
		if !ok || cursor.Path == "" || agents.Named(cursor.Provider) == nil {
			continue
		}
		newest := agents.Named(cursor.Provider).NewestParser(cursor.Path)
		if cursor.Parser >= newest {
			continue
		}
		states := g.OriginalsOf(g.Key(doc))
		// A cursor that a merge brought has no version, and the other store's reader stands for it.
		isCurrent := func(state *record.Original) bool { return cursor.Parser == 0 && state.Parser >= newest }
		if len(states) > 0 && !slices.ContainsFunc(states, isCurrent) {
			due = append(due, cursor.ID())
		}
	}
	return due
}

// rereadSome reads the first of some sources, and returns how many.
func (im *Importer) rereadSome(ctx context.Context, due []record.ID, folder string) (taken int, err error) {
	p := &plan{}
	err = im.View(ctx, func(g *archive.Generation) error {
		p.changed, taken = nil, 0
		if err := os.RemoveAll(folder); err != nil {
			return err
		}
		for bytes := int64(0); taken < min(len(due), rereadSources) && bytes < rereadBytes; taken++ {
			t, ok, err := im.putBack(ctx, g, due[taken], filepath.Join(folder, strconv.Itoa(taken)))
			if err != nil {
				return err
			}
			if ok {
				p.changed = append(p.changed, t)
				bytes += t.bytes
			}
		}
		return nil
	})
	if err == nil {
		err = newRun(im.Store, Job{Quick: true, Progress: im.Progress("reading originals again", true)}, p, &Report{}).do(ctx)
	}
	if err != nil {
		return 0, err
	}
	return taken, nil
}

// putBack writes a source's files below top, and returns the task that reads them.
func (im *Importer) putBack(ctx context.Context, g *archive.Generation, id record.ID, top string) (t task, ok bool, err error) {
	cursor, files := g.Cursor(id.Key()), original.FilesOfSource(g, id)
	if cursor == nil || !cursor.Gone || len(files) == 0 {
		return t, false, nil
	}
	folder := below(top, files[0].Folder)
	path := below(top, strings.TrimSuffix(cursor.Path, ".zst"))
	if folder == "" || path == "" || slices.ContainsFunc(files, func(f original.File) bool { return !f.IsLocal() }) {
		return t, false, nil
	}
	if err := original.Save(ctx, g, mask.New(im.Store, true), files, folder); err != nil {
		return t, false, err
	}
	p := agents.Named(cursor.Provider)
	src, ok := p.SourceAt(path)
	cursor.Parser = p.NewestParser(cursor.Path)
	exact := !slices.ContainsFunc(files, func(f original.File) bool { return f.Role == original.Main && !f.Exact })
	return task{Source: src, id: id, bytes: src.Size, replay: &replay{cursor, top, exact}}, ok, nil
}

// below returns where an absolute path of any system lies if top is the root, or "" if it would lead out.
func below(top, path string) string {
	path = strings.ReplaceAll(path, `\`, "/")
	if len(path) > 1 && path[1] == ':' { // a drive
		path = path[2:]
	}
	path = filepath.FromSlash("./" + path)
	if !filepath.IsLocal(path) {
		return ""
	}
	return filepath.Join(top, path)
}

// realPath undoes below for a folder that a reader took from where its file lies.
func (r *replay) realPath(path string) string {
	for _, top := range []string{r.top, filepath.ToSlash(r.top)} {
		path = strings.TrimPrefix(path, top)
	}
	return path
}

func (r *replay) session(news *record.Session) *record.Session {
	s := *news
	s.Cwd = r.realPath(s.Cwd)
	return &s
}

// event returns what to store of an event that was read again.
func (r *replay) event(g *archive.Generation, id record.ID, read *record.Event) *record.Event {
	e := *read
	e.Cwd = r.realPath(e.Cwd)
	stored := history.BodyOf[*record.Event](g.Reader, id.Key())
	if stored == nil {
		return &e
	}
	// A forget has cut lines from this original. An event whose key is its position may now have the
	// key of another, so the stored event stays.
	if !r.exact {
		return stored
	}
	// The first reading may have taken the folder from a file that all sessions share. Such files
	// are not kept as originals.
	e.Cwd = cmp.Or(e.Cwd, stored.Cwd)
	return &e
}
