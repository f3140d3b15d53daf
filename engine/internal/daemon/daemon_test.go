package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ctx/engine/internal/project"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened: ", what)
		}
	}
}

func appendTo(t *testing.T, path string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	must(t, err)
	_, err = f.WriteString("line\n")
	must(t, errors.Join(err, f.Close()))
}

// world is a daemon whose work is only noted.
type world struct {
	Config
	t     *testing.T
	place string
	ended chan error

	mu      sync.Mutex
	imports [][]string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	home := t.TempDir()
	root := filepath.Join(home, "root")
	w := &world{t: t, place: filepath.Join(home, "agent", "sessions")}
	w.Config = Config{
		Root: root, Store: filepath.Join(root, "store"), Settings: filepath.Join(root, "settings"), Version: "1.0.0",
		Skip:   func(_, _ string) bool { return false },
		Wanted: func() bool { return true }, Rest: func() {}, Places: func() []string { return []string{w.place} },
		Import: func(_ context.Context, changed []string) error {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.imports = append(w.imports, changed)
			return nil
		},
	}
	must(t, os.MkdirAll(w.Store, 0o700))
	return w
}

// start returns once the first import has ended.
func (w *world) start() {
	ctx, cancel := context.WithCancel(context.Background())
	ended, done, c := make(chan error, 1), make(chan struct{}), w.Config
	w.ended = ended
	go func() {
		defer close(done)
		ended <- Run(ctx, c)
	}()
	w.t.Cleanup(func() { cancel(); <-done })
	eventually(w.t, "the start", func() bool {
		owner, _ := Probe(w.Root)
		return owner.Version == c.Version && len(w.state().Places) > 0
	})
}

func (w *world) state() State {
	owner, _ := Probe(w.Root)
	return ReadState(w.Root, owner)
}

func (w *world) seen() [][]string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.imports)
}

// write changes a file and waits for an import that names it or a folder above it.
func (w *world) write(name string) {
	w.t.Helper()
	path, before := filepath.Join(w.place, name), len(w.seen())
	appendTo(w.t, path)
	eventually(w.t, "the import of "+name, func() bool {
		return slices.ContainsFunc(slices.Concat(w.seen()[before:]...), func(changed string) bool { return project.Within(path, changed) })
	})
}

func (w *world) end() error {
	w.t.Helper()
	eventually(w.t, "the end", func() bool { return len(w.ended) > 0 })
	return <-w.ended
}

func (w *world) logged(text string) int {
	log, _ := os.ReadFile(LogPath(w.Root))
	return strings.Count(string(log), text)
}

func TestChangesAreSeen(t *testing.T) {
	for name, limit := range map[string]int{"watched": 0, "too few watches": 4, "no watches": -1} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.maxWatches = limit
			w.start()
			w.write("an/agent/installed/later")
			w.write("an/agent/installed/later")
			must(t, os.Rename(filepath.Join(w.place, "an"), filepath.Join(w.place, "moved")))
			w.write("moved/agent/installed/new")
			if limit == 0 {
				time.Sleep(100 * time.Millisecond)
				w.write("moved/agent/installed/new")
				must(t, os.RemoveAll(filepath.Dir(w.place)))
				w.write("installed/again")
			}
			if polled := w.state().Polled != ""; polled != (limit != 0 || runtime.GOOS != "linux") {
				t.Errorf("polled: %v", polled)
			}
		})
	}
}

func TestLinkedFoldersAreWatched(t *testing.T) {
	w := newWorld(t)
	must(t, os.MkdirAll(w.place, 0o700))
	if os.Symlink(t.TempDir(), filepath.Join(w.place, "link")) != nil || os.Symlink(w.place, filepath.Join(w.place, "circle")) != nil {
		t.Skip("no symbolic links")
	}
	w.start()
	time.Sleep(100 * time.Millisecond)
	w.write("link/session")
}

func TestManyAppendsAreBatchedAndIdleCostsNothing(t *testing.T) {
	w := newWorld(t)
	for i := range 100 {
		appendTo(t, filepath.Join(w.place, fmt.Sprint(i)))
	}
	w.start()
	w.write("0")
	before := len(w.seen())
	for i := range 1000 {
		appendTo(t, filepath.Join(w.place, fmt.Sprint(i%10)))
	}
	w.write("last")
	batches := w.seen()[before:]
	if len(batches) > 100 || slices.ContainsFunc(batches, func(b []string) bool { return len(b) == 0 || len(b) > 11 }) {
		t.Errorf("imports: %v", batches)
	}
	eventually(t, "half a second without an import", func() bool {
		before := len(w.seen())
		time.Sleep(time.Second / 2)
		return len(w.seen()) == before
	})
}

func TestLongTaskShowsAndHoldsUpNothing(t *testing.T) {
	w := newWorld(t)
	var runs atomic.Int32
	w.Tasks = []Task{
		{Doing: "embedding", Why: "it is due", Run: func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }},
		{Doing: "merging", Run: func(context.Context) error { runs.Add(1); return errors.New("no room") }},
	}
	w.start()
	w.write("session")
	eventually(t, "the state", func() bool { return w.state().Busy("embedding") && len(w.state().Problems) == 1 })
	before := runs.Load()
	appendTo(t, filepath.Join(w.Store, "manifest-2"))
	eventually(t, "a task after a publication", func() bool { return runs.Load() > before })
	_, err := Stop(t.Context(), w.Root)
	must(t, errors.Join(err, w.end()))
	if n := w.logged("ERROR"); n != 1 {
		t.Errorf("%d errors logged", n)
	}
}

func TestFailedImportIsTriedAgainInFull(t *testing.T) {
	w := newWorld(t)
	var fail atomic.Bool
	note := w.Import
	w.watchdog, w.Import = 20*time.Millisecond, func(ctx context.Context, changed []string) error {
		if fail.Load() {
			return errors.New("no room")
		}
		return note(ctx, changed)
	}
	w.start()
	fail.Store(true)
	appendTo(t, filepath.Join(w.place, "session"))
	eventually(t, "the failure", func() bool { return w.state().ImportFailed() })
	before := len(w.seen())
	fail.Store(false)
	eventually(t, "the recovery", func() bool { return !w.state().ImportFailed() })
	if again := w.seen()[before]; again != nil {
		t.Errorf("only %v were read", again)
	}
}

func TestOneOwner(t *testing.T) {
	w := newWorld(t)
	w.start()
	for _, version := range []string{"1.0.0", "0.9.0", "1.0.0-dev"} {
		second := w.Config
		second.Version = version
		if err := Run(t.Context(), second); !errors.Is(err, ErrRunning) || !strings.Contains(err.Error(), fmt.Sprintf("pid %d holds %s", os.Getpid(), LockPath(w.Root))) {
			t.Errorf("version %s: %v", version, err)
		}
	}
	older := w.ended
	w.Version = "1.10.0"
	w.start()
	must(t, <-older)
	if w.logged("WARN") > 0 {
		t.Error("a lock that was given up was called stale")
	}
}

func TestProbesDoNotKeepADaemonOut(t *testing.T) {
	w := newWorld(t)
	must(t, os.WriteFile(LockPath(w.Root), []byte(`{"pid":1}`), 0o600))
	var started atomic.Bool
	var probes sync.WaitGroup
	probes.Go(func() {
		for !started.Load() {
			Probe(w.Root)
			runtime.Gosched()
		}
	})
	defer probes.Wait()
	defer started.Store(true)
	w.start()
	if w.logged("stale lock") != 1 {
		t.Error("no warning")
	}
}

func TestWatchdog(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let open files go")
	}
	for name, harm := range map[string]func(*world) error{
		"removed":  func(w *world) error { return os.Remove(w.Store) },
		"replaced": func(w *world) error { return errors.Join(os.Remove(w.Store), os.Mkdir(w.Store, 0o700)) },
		"unlocked": func(w *world) error { return os.Remove(LockPath(w.Root)) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.watchdog = 300 * time.Millisecond
			w.start()
			must(t, harm(w))
			before := len(w.seen())
			appendTo(t, filepath.Join(w.place, "session"))
			if err := w.end(); !errors.Is(err, errStoreGone) || w.logged("WARN") != 1 || len(w.seen()) != before {
				t.Errorf("%v, %d warnings, imports %v", err, w.logged("WARN"), w.seen())
			}
		})
	}
}

func TestLogIsBounded(t *testing.T) {
	root := t.TempDir()
	log := openLog(root, nil)
	defer log.close()
	for range 5 * maxLog / 1000 {
		_, err := log.Write(make([]byte, 1000))
		must(t, err)
	}
	entries, _ := os.ReadDir(filepath.Dir(LogPath(root)))
	for _, entry := range entries {
		if info, _ := entry.Info(); info.Size() > maxLog || len(entries) != 2 {
			t.Errorf("%d files, one of %d bytes", len(entries), info.Size())
		}
	}
}

func TestServiceFilesKeepPathsAsText(t *testing.T) {
	command := []string{"/opt/my $tools/ctx", "--data-root", "/a \"b\" 50% $HOME <c>&\n[Service]"}
	if unit := systemdUnit(command); !strings.Contains(unit, `ExecStart="/opt/my $tools/ctx" "--data-root" "/a \"b\" 50%% $$HOME <c>&\n[Service]"`+"\n") {
		t.Error(unit)
	}
	if job := launchdJob("ctx", command); !strings.Contains(job, `<string>/a &#34;b&#34; 50% $HOME &lt;c&gt;&amp;&#xA;[Service]</string>`) {
		t.Error(job)
	}
}

func TestPauseBuildsdWorkPausesAndResumes(t *testing.T) {
	w := newWorld(t)
	var attempts, running atomic.Int32
	w.Tasks = []Task{{Doing: "embedding", Run: func(ctx context.Context) error {
		return RunUnlessPaused(ctx, w.Root, func(ctx context.Context) error {
			attempts.Add(1)
			running.Add(1)
			defer running.Add(-1)
			<-ctx.Done()
			return ctx.Err()
		})
	}}}
	w.start()
	eventually(t, "the work", func() bool { return running.Load() == 1 })
	done := PauseBuilds(w.Root)
	eventually(t, "the pause", func() bool { return running.Load() == 0 })
	time.Sleep(2 * pausePollEvery)
	if attempts.Load() != 1 {
		t.Error("it went on while relieved")
	}
	done()
	eventually(t, "the resumption", func() bool { return running.Load() == 1 })
}
