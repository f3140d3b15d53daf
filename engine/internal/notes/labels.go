package notes

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/record"
)

// Labelled returns the notes whose label contains part, in any case. A file of
// a folder has the label "label:name", and a piece of its path that has a slash finds it too.
func Labelled(g *archive.Generation, part string) *roaring.Bitmap {
	notes := roaring.New()
	lower := strings.ToLower(filepath.ToSlash(strings.TrimSpace(part)))
	for _, label := range g.Notes.Labels() {
		prefix := strings.ToLower(filepath.ToSlash(label)) + ":"
		if strings.Contains(prefix[:len(prefix)-1], lower) {
			notes.Or(g.Notes.WithLabel(label))
			continue
		}
		// If part starts inside the label, the rest of it must be the start of a file's name.
		var starts []string
		for i, c := range []byte(lower) {
			if c == ':' && strings.HasSuffix(prefix, lower[:i+1]) {
				starts = append(starts, lower[i+1:])
			}
		}
		notes.Or(g.Notes.WithName(label, func(name string) bool {
			return strings.Contains(name, lower) ||
				slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) })
		}))
		for _, start := range starts {
			notes.Or(roaring.And(g.Notes.WithLabel(label), withPath(g, start)))
		}
	}
	notes.Or(withPath(g, part))
	return notes
}

// withPath returns the files whose paths contain part. A bare word is not looked
// for, as it would also match the folders that all files lie under.
func withPath(g *archive.Generation, part string) *roaring.Bitmap {
	if filepath.IsAbs(part) {
		part = resolved(part)
	}
	var paths []string
	part = strings.ToLower(filepath.ToSlash(strings.TrimPrefix(part, "./")))
	if strings.Contains(part, "/") {
		for path := range g.Notes.Files("") {
			if strings.Contains(strings.ToLower(filepath.ToSlash(path)), part) {
				paths = append(paths, path)
			}
		}
	}
	return g.Notes.OfFiles(paths...)
}

// Label is what one project holds under one label.
type Label struct {
	Label     string    `json:"source"`
	Project   string    `json:"project"` // its folder
	Notes     uint64    `json:"notes"`   // pasted texts and files
	Sections  uint64    `json:"sections"`
	UpdatedAt time.Time `json:"updated_at"`
}

// List returns the labels of some notes, the latest first.
func List(g *archive.Generation, notes *roaring.Bitmap) []Label {
	list := []Label{}
	folders := g.Notes.Folders()
	homes := make([]*roaring.Bitmap, len(folders))
	for i, folder := range folders {
		homes[i] = roaring.And(notes, g.Notes.InFolder(folder))
	}
	for _, label := range g.Notes.Labels() {
		labelled := g.Notes.WithLabel(label)
		for i, home := range homes {
			l, latest := Label{Label: label, Project: folders[i]}, int64(0)
			for doc := range roaring.Values(roaring.And(labelled, home)) {
				l.Notes++
				l.Sections += g.EventCount(doc)
				latest = max(latest, g.Time(doc))
			}
			l.UpdatedAt = time.UnixMilli(latest).UTC()
			if l.Notes > 0 {
				list = append(list, l)
			}
		}
	}
	slices.SortStableFunc(list, func(a, b Label) int { return cmp.Compare(b.UpdatedAt.UnixMilli(), a.UpdatedAt.UnixMilli()) })
	return list
}

// Remove takes a label from the notes of the project at dir, or of every
// project if dir is empty, and retires those that have no other. It returns how many had it.
func Remove(ctx context.Context, store *archive.Store, dir, label string) (removed int, err error) {
	err = archive.Retry(ctx, func() error {
		return store.Write(func(w *archive.Writer) error {
			g := w.Base()
			b := &batch{Writer: w, ctx: ctx, now: time.Now().UnixMilli()}
			notes := roaring.And(g.Notes.WithLabel(label), Of(g, store.Disk(), dir))
			for doc := range roaring.Values(notes) {
				note := w.Note(g.Session(g.Key(doc)))
				labels := slices.DeleteFunc(note.Labels.All(), func(l record.Label) bool { return l.Name == label })
				note.Labels = record.JoinLabels(labels)
				if len(labels) > 0 {
					note.Title = labels[len(labels)-1].Name
				} else {
					b.retire(note)
				}
			}
			removed = int(notes.GetCardinality())
			return w.Commit(ctx)
		})
	})
	return removed, err
}
