// Package fault has the kinds of error that are the engine's own, and the checks that requests share.
package fault

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The kinds, for errors.Is.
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
)

// kindError is a message of its own that still counts as a kind.
type kindError struct {
	kind    error
	message string
}

func (e *kindError) Error() string { return e.message }
func (e *kindError) Unwrap() error { return e.kind }

// New returns an error of a kind, with a message of its own.
func New(kind error, format string, args ...any) error {
	return &kindError{kind, fmt.Sprintf(format, args...)}
}

// OneOf checks a value that may also be empty.
func OneOf(name, value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return New(ErrInvalid, "invalid %s: %q is not one of %s", name, value, strings.Join(allowed, ", "))
}

// InRange checks a number from 0 to most.
func InRange(name string, value, most int) error {
	if value < 0 || value > most {
		return New(ErrInvalid, "invalid %s: %d is not from 0 to %d", name, value, most)
	}
	return nil
}

// Text returns an error's message, or "" for none.
func Text(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
