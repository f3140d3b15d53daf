// Package engine is ctx as a Go API: it imports coding agents' history into an
// archive, and searches and shows it. The CLI and the MCP server are thin faces
// on it.
//
// This package is only the front door: each method hands over to a feature under
// internal/, where the request and answer types are defined and described field by field.
//
// An Engine is safe for concurrent use, and each call sees the latest published
// state, whichever process wrote it. What a call returns belongs to the caller.
// Recognised credentials in it are masked, unless the call is made through Engine.Reveal.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/backup"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/forget"
	"ctx/engine/internal/forget/erase"
	"ctx/engine/internal/health"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/mask"
	"ctx/engine/internal/notes"
	"ctx/engine/internal/original"
	"ctx/engine/internal/query"
	"ctx/engine/internal/resume"
	"ctx/engine/internal/root"
	"ctx/engine/internal/syncer"
	"ctx/engine/internal/team"
	"ctx/engine/internal/upkeep"
	"ctx/engine/provider"
	"ctx/engine/remedy"
	"ctx/segment/storage/vfs"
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
	// Warn is told of a failure that does not fail the call, such as a snapshot that could not be taken.
	Warn func(error)
	// FS carries every write. The default is the real filesystem.
	FS vfs.FS
	// DaemonCommand returns the command line of a process that calls RunDaemon on a data root,
	// or RunBuilder if build names a product. Without it, the engine starts no daemon.
	DaemonCommand func(dataRoot, build string) []string
	// Version is the program's. A daemon gives way to a newer one.
	Version string
}

// Progress is the state of one stage of long work.
type Progress = root.Progress

// Engine is one data root.
type Engine struct {
	opts     Options
	root     *root.Root
	products *derived.Products

	// The features. Each uses only the ones that are listed before it.
	masker    mask.Masker
	importer  *ingest.Importer
	notebook  *notes.Notebook
	reader    *query.Reader
	resumer   *resume.Resumer
	forgetter *forget.Forgetter
	copies    *backup.Copies
	syncer    *syncer.Syncer
	team      *team.Team
	upkeep    *upkeep.Upkeep
	observer  *health.Observer
}

// assemble connects the features of a data root.
func assemble(opts Options, r *root.Root, products *derived.Products, reveals bool) *Engine {
	e := &Engine{opts: opts, root: r, products: products, masker: mask.New(r.Store, reveals)}
	eraser := &erase.Eraser{Root: r, Products: products}
	originals := &original.Keeper{Root: r}
	e.importer = &ingest.Importer{Root: r, ResumeForget: eraser.Resume}
	e.notebook = &notes.Notebook{Root: r}
	e.reader = &query.Reader{Root: r, Masker: e.masker, Products: products, Importer: e.importer, Notebook: e.notebook}
	e.resumer = &resume.Resumer{Root: r, Reader: e.reader, Originals: originals}
	e.forgetter = &forget.Forgetter{Root: r, Masker: e.masker, Eraser: eraser, Importer: e.importer, Reader: e.reader}
	e.copies = &backup.Copies{Root: r, Products: products, Eraser: eraser, Importer: e.importer, Forgetter: e.forgetter}
	e.team = &team.Team{Root: r, Masker: e.masker.Masked(), Reader: e.reader.NeverRevealing(), Importer: e.importer, OnWarning: opts.Warn}
	e.syncer = &syncer.Syncer{Root: r, Eraser: eraser, Importer: e.importer}
	e.upkeep = &upkeep.Upkeep{
		Root:          r,
		Masker:        e.masker.Masked(),
		Products:      products,
		Eraser:        eraser,
		Importer:      e.importer,
		Reader:        e.reader,
		Originals:     originals,
		Forgetter:     e.forgetter,
		Copies:        e.copies,
		Syncer:        e.syncer,
		Team:          e.team,
		DaemonCommand: opts.DaemonCommand,
		OnWarning:     opts.Warn,
	}
	e.observer = &health.Observer{
		Root:     r,
		Products: products,
		Eraser:   eraser,
		Importer: e.importer,
		Reader:   e.reader,
		Upkeep:   e.upkeep,
	}
	return e
}

// Open returns the engine of a data root. It touches no storage: only Init or Setup
// creates a root, and until then other calls fail with ErrNoStore.
func Open(opts Options) (*Engine, error) {
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	if opts.Progress == nil {
		opts.Progress = func(Progress) {}
	}
	if opts.Warn == nil {
		opts.Warn = func(error) {}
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
	path := cmp.Or(opts.DataRoot, opts.Getenv("CTX_DATA_ROOT"))
	if path == "" && home == "" {
		return nil, remedy.NameRoot.For(fmt.Errorf("%w: HOME is not set", ErrNoStore))
	}
	r := &root.Root{
		Dir:        opts.Dir,
		Env:        provider.Env{Home: home, GOOS: runtime.GOOS, Getenv: opts.Getenv, Cwd: opts.Dir},
		FS:         opts.FS,
		Version:    opts.Version,
		OnProgress: opts.Progress,
	}
	r.Path = r.Abs(cmp.Or(path, "~/.ctx"))
	r.Store = archive.Open(opts.FS, r.Path)
	r.Store.Home = home
	return assemble(opts, r, &derived.Products{Root: r}, false), nil
}

// Close releases the engine's files. No call may be under way.
func (e *Engine) Close() {
	e.root.Store.Close()
	e.products.Close()
}

// Root returns the data root's absolute path.
func (e *Engine) Root() string { return e.root.Path }

// Init creates the data root, unless it exists. It reports whether it did.
func (e *Engine) Init(ctx context.Context) (made bool, err error) {
	defer e.exit(&err)
	return e.upkeep.Init(ctx)
}
