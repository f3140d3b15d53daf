// Package unread notices when an agent has changed where or how it keeps its history.
//
// It looks through each agent's own folder for recent files and tables that no
// reader takes, and that look like a conversation (talk.go). Many of those only
// repeat a transcript, as checkpoints and caches do. So one counts only if the
// store lacks what was last said in it.
package unread

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"ctx/engine/internal/rootfiles"
	"ctx/engine/provider"
	"ctx/segment/storage/vfs"
)

// Place is a file, or a table in one, that seems to hold history which ctx lacks.
type Place struct {
	Provider string `json:"provider"`
	Path     string `json:"path"`
	Table    string `json:"table,omitempty"`
}

// Cause says what is wrong with the place.
func (p Place) Cause() string {
	if p.Table != "" {
		return fmt.Sprintf("its table %q looks like recent history, but no reader takes it", p.Table)
	}
	return "it looks like recent history, but no reader takes it"
}

// The limits keep the search quick in a folder that holds much else.
const (
	recent       = 30 * 24 * time.Hour
	maxEntries   = 50_000 // that are listed in one agent's folder
	maxOpened    = 200    // of the newest files there
	maxDatabases = 10     // among those
	maxPlaces    = 20     // that are reported
)

// Search is one look through the agents' folders.
type Search struct {
	Env       provider.Env
	Providers []*provider.Provider
	Sources   []provider.Source // that the readers take
}

// Candidate is a recent file that might hold unread history.
type Candidate struct {
	provider *provider.Provider
	path     string
	format   *provider.Format // nil unless a reader takes some of its tables
}

// List returns the files to look into, the newest of each agent first. It needs no store, and so may run beside an import.
func (s Search) List(ctx context.Context) (files []Candidate) {
	formats := map[string]*provider.Format{} // of the files that are taken; nil for a side file
	for _, source := range s.Sources {
		if source.Format.Beside != nil {
			for _, path := range source.Format.Beside(source.Path) {
				formats[path] = nil
			}
		}
	}
	for _, source := range s.Sources {
		formats[source.Path] = source.Format
	}
	roots := rootsOf(s.Providers, s.Env)
	for _, folder := range ownFolders(roots, s.Env) {
		if ctx.Err() != nil {
			break
		}
		for _, path := range recentFiles(folder, formats) {
			files = append(files, Candidate{nearestProvider(roots, path), path, formats[path]})
		}
	}
	return files
}

// Examine returns the places among some files. isStored reports whether the store holds a text.
func Examine(ctx context.Context, files []Candidate, isStored func(text string) bool) (places []Place) {
	isMissing := func(t talk) bool { return t.person != "" && t.agent != "" && !isStored(t.person) && !isStored(t.agent) }
	for _, file := range files {
		if ctx.Err() != nil || len(places) >= maxPlaces {
			break
		}
		places = append(places, file.examine(isMissing)...)
	}
	return places
}

func (c Candidate) examine(isMissing func(talk) bool) (places []Place) {
	if !isDatabase(c.path) {
		if !c.provider.Supersedes(c.path) && isMissing(talkInFile(c.path)) {
			places = append(places, Place{Provider: c.provider.Name, Path: c.path})
		}
		return places
	}
	provider.ReadDatabase(c.path, func(db *provider.DB) {
		for _, table := range historyTables(db) {
			if (c.format == nil || !c.format.ReadsTable(table)) && isMissing(talkInTable(db, table)) {
				places = append(places, Place{c.provider.Name, c.path, table})
			}
		}
	})
	return places
}

func listPath(root string) string { return filepath.Join(root, rootfiles.Unread) }

// Save keeps the places in a data root, so that a status need not search.
func Save(fsys vfs.FS, root string, places []Place) error {
	if slices.Equal(places, load(root)) {
		return nil
	}
	encoded, err := json.Marshal(places)
	if err != nil {
		return err
	}
	return vfs.WriteFile(fsys, listPath(root), bytes.NewReader(encoded))
}

// Saved returns the places of the last search that still exist.
func Saved(root string) []Place {
	return slices.DeleteFunc(load(root), func(p Place) bool { return !vfs.Exists(p.Path) })
}

func load(root string) (places []Place) {
	encoded, _ := vfs.ReadFile(listPath(root)) // the next search writes one that is missing or damaged
	_ = json.Unmarshal(encoded, &places)
	return places
}
