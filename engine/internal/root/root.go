// Package root is one data root as every feature sees it: its store, its
// settings, and the surroundings of the process that uses it.
package root

import (
	"errors"
	"path/filepath"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/config"
	"ctx/engine/provider"
	"ctx/segment/storage/vfs"
)

// Root is a data root. It is safe for concurrent use.
type Root struct {
	Path  string // absolute
	Dir   string // what relative paths start from
	Env   provider.Env
	FS    vfs.FS
	Store *archive.Store

	Version    string // of the program
	OnProgress func(Progress)
}

// Progress is the state of one stage of long work.
type Progress struct {
	Stage       string // such as "importing"
	Done, Total int64
	Bytes       bool // Done and Total count bytes, not records
}

// Settings reads config.toml. If that fails in a root that belongs to another program, the error
// is archive.ErrForeign.
func (rt *Root) Settings() (config.Config, error) {
	c, err := config.Load(rt.Path)
	if err != nil {
		if cause := rt.Store.Check(); errors.Is(cause, archive.ErrForeign) {
			return c, cause
		}
	}
	return c, err
}

// Abs resolves a path as the user typed it.
func (rt *Root) Abs(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~"); ok && rt.Env.Home != "" && (rest == "" || rest[0] == '/') {
		return filepath.Join(rt.Env.Home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(rt.Dir, path)
}

// Progress returns a function that reports how one stage of long work goes.
func (rt *Root) Progress(stage string, bytes bool) func(done, total int64) {
	return func(done, total int64) { rt.OnProgress(Progress{stage, done, total, bytes}) }
}
