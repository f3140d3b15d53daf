package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ctx/engine/activity"
	"ctx/engine/config"
	"ctx/engine/core"
	"ctx/engine/daemon"
	"ctx/engine/notes"
	"ctx/engine/semantic"
	"ctx/segment/blob"
	"ctx/segment/shelf"
	"ctx/vector/encoder"
)

// The kinds of error, for errors.Is.
var (
	// ErrInvalid is a request with a bad value. It is found before any storage is touched.
	ErrInvalid = errors.New("invalid value")
	// ErrNotFound is an id or a path that names nothing.
	ErrNotFound = errors.New("not found")
	// ErrAmbiguous is a prefix of more than one id.
	ErrAmbiguous = errors.New("ambiguous id")
	// ErrBadBackup is a backup that fails its checks.
	ErrBadBackup = errors.New("damaged backup")
	// ErrNotErased is a forget that is done, but for files that are in use. An import removes them once they are not.
	ErrNotErased = errors.New("not yet erased")
	// ErrWouldErase is a merge or a restore that would erase history which the caller has not been shown.
	ErrWouldErase = errors.New("it would erase history")

	ErrNoStore  = core.ErrNoStore         // the data root has not been set up
	ErrForeign  = core.ErrForeign         // it holds another program's store
	ErrLost     = core.ErrLost            // its Core has disappeared
	ErrNewer    = core.ErrNewer           // a newer ctx wrote it
	ErrCorrupt  = blob.ErrCorrupt         // a stored file is damaged
	ErrIndex    = core.ErrIndex           // the keyword index must be rebuilt
	ErrVectors  = semantic.ErrDamaged     // the vectors must be rebuilt
	ErrFacts    = activity.ErrDamaged     // the attribution index must be rebuilt
	ErrNoModel  = encoder.ErrNotInstalled // a search by meaning has no model
	ErrBadModel = encoder.ErrDamaged      // the model must be installed again
	ErrBusy     = shelf.ErrBusy           // another writer holds the store; try again
	ErrConfig   = config.ErrInvalid       // config.toml cannot be used
	ErrRefused  = notes.ErrRefused        // a file or a text cannot be a note

	ErrRunning  = daemon.ErrRunning  // another daemon owns the root
	ErrReplaced = daemon.ErrReplaced // the daemon's program has changed, and should be run again
)

// kindError is a message of its own that still counts as a kind.
type kindError struct {
	kind    error
	message string
}

func (e *kindError) Error() string { return e.message }
func (e *kindError) Unwrap() error { return e.kind }

func errorOf(kind error, format string, args ...any) error {
	return &kindError{kind, fmt.Sprintf(format, args...)}
}

// oneOf checks a value that may also be empty.
func oneOf(name, value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return errorOf(ErrInvalid, "invalid %s: %q is not one of %s", name, value, strings.Join(allowed, ", "))
}

func inRange(name string, value, most int) error {
	if value < 0 || value > most {
		return errorOf(ErrInvalid, "invalid %s: %d is not from 0 to %d", name, value, most)
	}
	return nil
}
