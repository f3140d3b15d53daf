package bench

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"ctx/bench/corpus"
	"ctx/engine"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

var (
	homeFlag    = flag.String("home", "", "the absolute `path` of a HOME to measure on, in place of generated history")
	mbFlag      = flag.Int64("mb", 100, "megabytes of history to generate")
	shapeFlag   = flag.String("shape", "mixed", "of the generated history: mixed, huge or tiny")
	seedFlag    = flag.Uint64("seed", 1, "of the generated history, and of the choice of queries")
	rootFlag    = flag.String("root", "", "the absolute `path` of a data root to keep between runs; generated history is kept beside it")
	appendsFlag = flag.Int("appends", 1000, "lines that BenchmarkGrown imports one by one")
	pythonFlag  = flag.String("python", "", "a Python `program` that has tantivy")
)

// scratch holds all that this run makes and does not keep.
var scratch string

func TestMain(m *testing.M) {
	if path := os.Getenv(cellVariable); path != "" {
		if err := writeCell(path, os.Stdin); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
	if err := os.RemoveAll(scratch); err != nil {
		log.Print(err)
	}
}

// store is a data root, the history that it is filled from, and the programs to time.
type store struct {
	root, home string
	ctx, empty string
	manifest   corpus.Manifest // zero, unless the history was generated
}

var sharedStore = sync.OnceValues(buildStore)

// imported returns the store that benchmarks share. One that writes works on a clone.
func imported(b *testing.B) store {
	b.Helper()
	s, err := sharedStore()
	noError(b, err)
	return s
}

func noError(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func buildStore() (s store, err error) {
	parent := ""
	if *rootFlag != "" { // clones are hard links, which need the same filesystem
		parent = filepath.Dir(filepath.Clean(*rootFlag))
	}
	if scratch, err = os.MkdirTemp(parent, "ctx-bench"); err != nil {
		return s, err
	}
	s.root = filepath.Clean(cmp.Or(*rootFlag, filepath.Join(scratch, "root")))
	s.home = cmp.Or(*homeFlag, s.root+".home")
	s.ctx, s.empty = filepath.Join(scratch, "ctx.exe"), filepath.Join(scratch, "empty.exe")
	if s.manifest, err = prepareHome(s.home); err != nil {
		return s, err
	}
	if err := cmp.Or(compile(s.ctx, "../cmd/ctx"), compile(s.empty, "./testdata/empty")); err != nil {
		return s, err
	}
	if out, err := s.command("setup").CombinedOutput(); err != nil {
		return s, fmt.Errorf("ctx setup: %w: %s", err, out)
	}
	return s, nil
}

func prepareHome(home string) (corpus.Manifest, error) {
	spec := corpus.Spec{Seed: *seedFlag, Bytes: *mbFlag * 1e6, Shape: *shapeFlag}
	m, err := corpus.Load(home)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && *homeFlag != "":
		_, err = os.Stat(home)
	case missing:
		return corpus.Generate(home, spec)
	case err == nil && *homeFlag == "" && m.Spec != spec:
		err = fmt.Errorf("%s was generated as %+v; give the same flags or another -root", home, m.Spec)
	}
	return m, err
}

// linked ends the name of the linker's own output.
const linked = ".linked"

func compile(program, pkg string) error { return compileIn("", program, pkg) }

// compileIn leaves a copy of the linker's output that Linux caches in huge pages. The
// output itself is in small ones, which slows each start.
func compileIn(dir, program, pkg string) error {
	cmd := exec.Command("go", "build", "-o", program+linked, pkg)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := cmd.Run(); err != nil {
		return err
	}
	return cmp.Or(vfs.CopyFile(vfs.OS{}, program+linked, program), os.Chmod(program, 0o700))
}

// command returns a run of ctx that knows nothing of the user's own environment.
func (s store) command(args ...string) *exec.Cmd {
	cmd := exec.Command(s.ctx, args...)
	cmd.Dir = scratch
	cmd.Env = []string{"HOME=" + s.home, "USERPROFILE=" + s.home, "CTX_DATA_ROOT=" + s.root, "CTX_NO_DAEMON=1", "PATH=" + os.Getenv("PATH")}
	return cmd
}

// open returns the store's engine, until the benchmark ends.
func (s store) open(b *testing.B) *engine.Engine {
	b.Helper()
	env := map[string]string{"HOME": s.home, "USERPROFILE": s.home}
	e, err := engine.Open(engine.Options{DataRoot: s.root, Getenv: func(name string) string { return env[name] }})
	noError(b, err)
	b.Cleanup(e.Close)
	return e
}

// folder returns an empty folder, until the benchmark ends.
func folder(b *testing.B) string {
	b.Helper()
	dir, err := os.MkdirTemp(scratch, "")
	noError(b, err)
	b.Cleanup(func() { noError(b, os.RemoveAll(dir)) })
	return dir
}

// clone returns a store that may be changed. It shares the immutable files.
func (s store) clone(b *testing.B) store {
	b.Helper()
	twin := s
	twin.root = folder(b)
	for _, path := range filesIn(b, s.root) {
		target := twin.root + path[len(s.root):]
		noError(b, os.MkdirAll(filepath.Dir(target), 0o700))
		if blob.IsName(filepath.Base(path)) {
			noError(b, os.Link(path, target))
		} else {
			noError(b, vfs.CopyFile(vfs.OS{}, path, target))
		}
	}
	return twin
}

func filesIn(b *testing.B, dir string) (paths []string) {
	b.Helper()
	noError(b, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func sizeOf(b *testing.B, paths []string) (size int64) {
	b.Helper()
	for _, path := range paths {
		info, err := os.Stat(path)
		noError(b, err)
		size += info.Size()
	}
	return size
}
