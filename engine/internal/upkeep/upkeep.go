// Package upkeep keeps a data root up to date: the catching up before a search,
// the work that follows a write, and the daemon that does both by itself.
package upkeep

import (
	"ctx/engine/internal/backup"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/forget/erase"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/mask"
	"ctx/engine/internal/query"
	"ctx/engine/internal/root"
)

// Upkeep looks after one data root.
type Upkeep struct {
	*root.Root
	mask.Masker // for the daemon's log
	Products    *derived.Products
	Eraser      *erase.Eraser
	Importer    *ingest.Importer
	Reader      *query.Reader
	Copies      *backup.Copies
}
