package engine

import (
	"ctx/engine/internal/archive"
	"ctx/engine/internal/config"
	"ctx/engine/internal/daemon"
	"ctx/engine/internal/derived/activity"
	"ctx/engine/internal/derived/semantic"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/notes"
	"ctx/engine/internal/team"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/vector/encoder"
)

// The kinds of error, for errors.Is. An error may also carry what to do about it: see remedy.Of.
var (
	// ErrInvalid is a request with a bad value. It is found before any storage is touched.
	ErrInvalid = fault.ErrInvalid
	// ErrNotFound is an id or a path that names nothing.
	ErrNotFound = fault.ErrNotFound
	// ErrAmbiguous is a prefix of more than one id.
	ErrAmbiguous = fault.ErrAmbiguous
	// ErrBadBackup is a backup that fails its checks.
	ErrBadBackup = fault.ErrBadBackup
	// ErrNotErased is a forget that is done, but for files that are in use. An import removes them once they are not.
	ErrNotErased = fault.ErrNotErased
	// ErrWouldErase is a merge or a restore that would erase history which the caller has not been shown.
	ErrWouldErase = fault.ErrWouldErase

	ErrNoStore  = archive.ErrNoStore      // the data root has not been set up
	ErrForeign  = archive.ErrForeign      // it holds another program's store
	ErrLost     = archive.ErrLost         // its Core has disappeared
	ErrNewer    = archive.ErrNewer        // a newer ctx wrote it
	ErrCorrupt  = blob.ErrCorrupt         // a stored file is damaged
	ErrIndex    = archive.ErrIndex        // the keyword index must be rebuilt
	ErrVectors  = semantic.ErrDamaged     // the vectors must be rebuilt
	ErrFacts    = activity.ErrDamaged     // the attribution index must be rebuilt
	ErrNoModel  = encoder.ErrNotInstalled // a search by meaning has no model
	ErrBadModel = encoder.ErrDamaged      // the model must be installed again
	ErrBusy     = shelf.ErrBusy           // another writer holds the store; try again
	ErrConfig   = config.ErrInvalid       // config.toml cannot be used
	ErrRefused  = notes.ErrRefused        // a file or a text cannot be a note

	ErrNoTeam      = team.ErrNoTeam      // the data root has not been given a team's cluster
	ErrUnavailable = team.ErrUnavailable // that cannot be reached, or is too busy

	ErrRunning  = daemon.ErrRunning  // another daemon owns the root
	ErrReplaced = daemon.ErrReplaced // the daemon's program has changed, and should be run again
)
