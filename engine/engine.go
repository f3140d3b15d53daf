// Package engine is ctx as a Go API: it imports coding agents' history into an
// archive, and searches and shows it. The CLI and the MCP server are thin faces
// on it.
//
// An Engine is safe for concurrent use, and each call sees the latest published
// state, whichever process wrote it. What a call returns belongs to the caller.
// Recognised credentials in it are masked, unless the call is made through Engine.Reveal.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"ctx/engine/config"
	"ctx/engine/core"
	"ctx/engine/provider"
	"ctx/segment/vfs"
	"ctx/vector/encoder"
)

// Options configure an Engine. The zero value is the current user's setup.
type Options struct {
	// DataRoot is where ctx keeps everything. The default is $CTX_DATA_ROOT, or else ~/.ctx.
	DataRoot string
	// Getenv gives the environment, HOME included. The default is the process's.
	Getenv func(string) string
	// Dir is what relative paths start from. The default is the working directory.
	Dir string
	// Progress is told how long work goes, from any goroutine.
	Progress func(Progress)
	// FS carries every write. The default is the real filesystem.
	FS vfs.FS
	// DaemonCommand is a command line that takes --data-root and calls RunDaemon,
	// as `ctx daemon run` does. Without one, the engine starts no daemon.
	DaemonCommand []string
	// Version is the program's. A daemon gives way to a newer one.
	Version string
}

// Progress is the state of one stage of long work.
type Progress struct {
	Stage       string // such as "importing"
	Done, Total int64
	Bytes       bool // Done and Total count bytes, not records
}

// Engine is one data root.
type Engine struct {
	*shared
	reveals bool
}

// shared is what an Engine has in common with those that Reveal makes of it.
type shared struct {
	opts  Options
	root  string
	env   provider.Env
	store *core.Store

	mu     sync.Mutex
	models map[encoder.Spec]*encoder.Model
}

// Open returns the engine of a data root. It touches no storage: only Init
// creates a root, and until then other calls fail with ErrNoStore.
func Open(opts Options) (*Engine, error) {
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	if opts.Progress == nil {
		opts.Progress = func(Progress) {}
	}
	if opts.FS == nil {
		opts.FS = vfs.OS{}
	}
	if opts.Dir == "" {
		opts.Dir, _ = os.Getwd() // if it was deleted, absolute paths still work
	}
	home := opts.Getenv("HOME")
	if runtime.GOOS == "windows" {
		home = cmp.Or(opts.Getenv("USERPROFILE"), home)
	}
	e := &Engine{shared: &shared{opts: opts, env: provider.Env{Home: home, GOOS: runtime.GOOS, Getenv: opts.Getenv, Cwd: opts.Dir}}}
	root := cmp.Or(opts.DataRoot, opts.Getenv("CTX_DATA_ROOT"))
	if root == "" && home == "" {
		return nil, fmt.Errorf("%w: HOME is not set, so name a data root with --data-root or CTX_DATA_ROOT", ErrNoStore)
	}
	e.root = e.abs(cmp.Or(root, "~/.ctx"))
	e.store = core.Open(opts.FS, e.root)
	e.store.Home = home
	return e, nil
}

// Close releases the engine's files. No call may be under way.
func (e *Engine) Close() {
	e.store.Close()
	for _, model := range e.models {
		model.Close()
	}
	e.models = nil
}

// Root returns the data root's absolute path.
func (e *Engine) Root() string { return e.root }

// Init creates the data root, unless it exists. It reports whether it did.
func (e *Engine) Init(ctx context.Context) (made bool, err error) {
	defer e.exit(&err)
	if _, err := e.settings(); err != nil {
		return false, err
	}
	return e.store.Init(ctx)
}

// settings reads config.toml. That of another program's root is not ours to judge.
func (e *Engine) settings() (config.Config, error) {
	c, err := config.Load(e.root)
	if err != nil {
		if cause := e.store.Check(); errors.Is(cause, ErrForeign) {
			return c, cause
		}
	}
	return c, err
}

// Mode returns the index mode, config.Auto or config.Manual.
func (e *Engine) Mode() (mode string, err error) {
	defer e.exit(&mode, &err)
	if err := e.store.Check(); err != nil {
		return "", err
	}
	c, err := e.settings()
	return c.Index.Mode, err
}

// SetMode changes the index mode.
func (e *Engine) SetMode(mode string) (err error) {
	defer e.exit(&err)
	if err := cmp.Or(oneOf("mode", mode, config.Auto, config.Manual), e.store.Check()); err != nil {
		return err
	}
	_, err = config.Set(e.opts.FS, e.root, "index", "mode", mode)
	return err
}

// abs resolves a path as the user typed it.
func (e *Engine) abs(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~"); ok && e.env.Home != "" && (rest == "" || rest[0] == '/') {
		return filepath.Join(e.env.Home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(e.opts.Dir, path)
}

func (e *Engine) progress(stage string, bytes bool) func(done, total int64) {
	return func(done, total int64) { e.opts.Progress(Progress{stage, done, total, bytes}) }
}
