// Package query answers the calls that read history: search, show, list, recap,
// blame, export and the like.
//
// Each goes down one way. A Filter is parsed into criteria (filter.go), and
// those are resolved against one generation into a selection (selection.go).
// The call picks record numbers from the selection, by package rank for a
// search, and only then reads their text to describe them (views.go, page.go).
// Package wording finds the parts of that text that are worth quoting.
package query

import (
	"ctx/engine/internal/archive"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/mask"
	"ctx/engine/internal/notes"
	"ctx/engine/internal/root"
)

// Reader reads one data root for one request.
type Reader struct {
	*root.Root
	mask.Masker
	Products *derived.Products
	Importer *ingest.Importer // only to list what an export lacks
	Notebook *notes.Notebook

	excerpt *archive.Generation // read in place of the store; see Over
}

// NeverRevealing returns a reader that masks, whatever the request has asked for.
func (rd *Reader) NeverRevealing() *Reader {
	masked := *rd
	masked.Masker = rd.Masked()
	return &masked
}
