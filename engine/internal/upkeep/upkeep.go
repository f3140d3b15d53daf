// Package upkeep keeps a data root up to date: the catching up before a search,
// the work that follows a write, and the daemon that does both by itself.
package upkeep

import (
	"sync/atomic"

	"ctx/engine/internal/backup"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/forget"
	"ctx/engine/internal/forget/erase"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/mask"
	"ctx/engine/internal/original"
	"ctx/engine/internal/query"
	"ctx/engine/internal/root"
	"ctx/engine/internal/syncer"
	"ctx/engine/internal/team"
)

// Upkeep looks after one data root.
type Upkeep struct {
	*root.Root
	mask.Masker // for warnings and the daemon's log
	Products    *derived.Products
	Eraser      *erase.Eraser
	Importer    *ingest.Importer
	Originals   *original.Keeper
	Reader      *query.Reader
	Forgetter   *forget.Forgetter
	Copies      *backup.Copies
	Syncer      *syncer.Syncer
	Team        *team.Team

	DaemonCommand func(dataRoot, build string) []string // nil if no daemon can be started
	OnWarning     func(error)

	mayLackOriginals atomic.Bool // set by a Refresh that caught up with no daemon, for AfterRead
}
