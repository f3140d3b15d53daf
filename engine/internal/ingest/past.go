package ingest

import (
	"path/filepath"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/record"
)

// Folders implements provider.Past.
func (w *worker) Folders() (folders []string) {
	if !w.batch.Ledger().NamesSessions() {
		return nil
	}
	base := w.batch.Base()
	for doc := range roaring.Values(base.OfProvider(w.task.Provider.Name)) {
		if base.Class(doc).Kind() == record.KindSession {
			continue
		}
		switch body := base.Record(doc).Body.(type) {
		case *record.Cursor:
			if body.Path != "" {
				folders = append(folders, filepath.Dir(body.Path))
			}
		case *record.Root: // a file or a folder; it outlasts the path of a forgotten source
			folders = append(folders, filepath.Dir(body.Path), body.Path)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// Has implements provider.Past.
func (w *worker) Has(native string) bool {
	_, stored := w.batch.Base().Find(record.SessionID(w.task.Provider.Name, native).Key())
	return stored
}

// Forgot implements provider.Past.
func (w *worker) Forgot(native string) bool {
	return w.batch.Ledger().NamesItself(record.SessionID(w.task.Provider.Name, native))
}
