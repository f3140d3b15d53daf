package cli

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/vector/modeltest"
)

var crowdLines = flag.Int("crowd", 24, "how many lines TestCrowd appends")

// user runs ctx as real processes in a home of its own, with daemons allowed.
type user struct {
	t                   *testing.T
	program, home, root string
}

func newUser(t *testing.T) *user {
	t.Parallel()
	u := &user{t: t, home: t.TempDir()}
	u.root = filepath.Join(u.home, ".ctx")
	var err error
	u.program, err = exec.LookPath("ctx") // testscript.Main provides it
	u.check(err)
	t.Cleanup(func() { removeHome(u.home) })
	u.say(0)
	return u
}

// removeHome stops the daemons under home, and removes it. A daemon that is still starting
// cannot be stopped yet, and may add a file during the removal, so it tries again.
func removeHome(home string) {
	for range 10 { // if all fail, the test's own clean-up says why
		enginetest.StopDaemons(home)
		if os.RemoveAll(home) == nil {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (u *user) check(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

// homeVariables names the home folder on every system.
func homeVariables(home string) []string { return []string{"HOME=" + home, "USERPROFILE=" + home} }

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(u.program, args...)
	cmd.Dir, cmd.Env = u.home, homeVariables(u.home)
	return cmd
}

// run may be called from any goroutine.
func (u *user) run(args ...string) []byte {
	u.t.Helper()
	var stderr bytes.Buffer
	cmd := u.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		u.t.Errorf("ctx %v: %v: %s%s", args, err, out, &stderr)
	}
	return out
}

func wordOf(n int64) string { return fmt.Sprintf("kelp%dx", n) }

// say appends a line with the nth word to one of ten sessions.
func (u *user) say(n int64) {
	dir := filepath.Join(u.home, ".claude", "projects", "p")
	u.check(os.MkdirAll(dir, 0o700))
	f, err := os.OpenFile(filepath.Join(dir, fmt.Sprintf("s%d.jsonl", n%10)), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	u.check(err)
	defer f.Close()
	_, err = fmt.Fprintf(f, `{"type":"user","uuid":"u%d","sessionId":"s%d","timestamp":"2026-09-14T12:00:00Z","message":{"role":"user","content":"about %s"}}`+"\n", n, n%10, wordOf(n))
	u.check(err)
}

// search returns how many events have the nth word.
func (u *user) search(n int64, refresh string) (hits int, fresh engine.Freshness) {
	var resp struct {
		Results   []struct{ Snippet string }
		Freshness engine.Freshness
	}
	if out := u.run("search", wordOf(n), "--events", "--json", "--refresh", refresh); json.Unmarshal(out, &resp) != nil {
		u.t.Errorf("not JSON: %s", out)
	}
	for _, r := range resp.Results {
		if r.Snippet == "about "+wordOf(n) {
			hits++
		}
	}
	return hits, resp.Freshness
}

func (u *user) eventually(what string, holds func() bool) {
	u.t.Helper()
	for deadline := time.Now().Add(40 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) || u.t.Failed() {
			u.t.Fatal("it never happened: ", what)
		}
	}
}

func (u *user) awaitWord(n int64) {
	u.t.Helper()
	u.eventually("the import of "+wordOf(n), func() bool { hits, _ := u.search(n, "off"); return hits == 1 })
}

// owner waits for a daemon that has done its first import.
func (u *user) owner() (owner enginetest.Daemon) {
	u.t.Helper()
	u.eventually("a daemon", func() bool {
		owner = enginetest.DaemonOf(u.root)
		return owner.Watching
	})
	return owner
}

func (u *user) logged(text string) int {
	log, _ := os.ReadFile(enginetest.DaemonOf(u.root).LogPath)
	return bytes.Count(log, []byte(text))
}

// TestCrowd runs eight searchers, two importers and the daemon while ten
// sessions grow. Every few lines cause a merge and its clean-up.
func TestCrowd(t *testing.T) {
	u := newUser(t)
	u.run("setup")
	var written, imported atomic.Int64
	var done atomic.Bool
	var crowd sync.WaitGroup
	repeat := func(work func()) {
		crowd.Go(func() {
			for !done.Load() {
				work()
			}
		})
	}
	for range 2 {
		repeat(func() {
			n := written.Load()
			u.run("import")
			imported.Store(n)
		})
	}
	for i := range 8 {
		refresh := []string{"off", "background", "off", "wait"}[i%4]
		repeat(func() {
			n := rand.Int64N(imported.Load() + 1)
			if refresh == "wait" {
				n = written.Load()
			}
			if hits, fresh := u.search(n, refresh); hits != 1 || fresh.State == engine.Stale {
				t.Errorf("--refresh %s found %s %d times: %+v", refresh, wordOf(n), hits, fresh)
			}
		})
	}
	finish := sync.OnceFunc(func() { done.Store(true); crowd.Wait() })
	defer finish()
	for n := range int64(*crowdLines) {
		u.say(n + 1)
		written.Store(n + 1)
		u.awaitWord(n + 1)
	}
	finish()

	var status struct{ Events, Generation int }
	u.check(json.Unmarshal(u.run("index", "wait", "--json"), &status))
	packs, _ := filepath.Glob(filepath.Join(u.root, "search", "lexical", "*.pack"))
	if status.Events != *crowdLines+1 || len(packs) == 0 || len(packs) >= *crowdLines || u.logged("ERROR")+u.logged("WARN") > 0 {
		t.Errorf("%+v, %d packs, %d errors logged", status, len(packs), u.logged("ERROR"))
	}
}

func TestKilledDaemonIsReplacedByTheNextSearch(t *testing.T) {
	u := newUser(t)
	u.run("setup")
	daemon, err := os.FindProcess(u.owner().PID)
	u.check(err)
	u.check(daemon.Kill())
	u.eventually("its death", func() bool { return !enginetest.DaemonOf(u.root).Alive })
	u.say(1)
	if hits, _ := u.search(1, "background"); hits != 1 {
		t.Error("the search did not catch up")
	}
	u.owner()
	if u.logged("stale lock") != 1 {
		t.Error("no warning of the stale lock")
	}
}

func TestDaemonRepairsWhatIsDerived(t *testing.T) {
	u := newUser(t)
	u.run("setup", "--no-daemon", "--wait")
	for _, pattern := range []string{"lexical/*.segm", "attribution/manifest-*"} {
		files, _ := filepath.Glob(filepath.Join(u.root, "search", pattern))
		u.check(os.Truncate(files[0], 10))
	}
	u.run("daemon", "start")
	u.eventually("the repair", func() bool {
		out, _ := u.command("index").Output()
		return bytes.Contains(out, []byte("attribution: complete"))
	})
	u.awaitWord(0)
}

func TestDaemonEmbedsOnceThereIsAModel(t *testing.T) {
	u := newUser(t)
	u.run("setup")
	u.owner()
	u.run("setup", "--semantic", "--model", modeltest.Tiny(t, 1), "--no-daemon")
	u.say(1)
	u.awaitWord(1)
	u.eventually("the vectors", func() bool { return bytes.Contains(u.run("index"), []byte("semantic: complete")) })
	if u.logged("ERROR") > 0 {
		log, _ := os.ReadFile(enginetest.DaemonOf(u.root).LogPath)
		t.Errorf("an error was logged:\n%s", log)
	}
}

// Windows refuses to replace or remove a file that another process has open or mapped.
func TestRebuildRestoreAndForgetBesideAnIdleServer(t *testing.T) {
	u := newUser(t)
	u.run("setup", "--semantic", "--model", modeltest.Tiny(t, 1), "--wait")
	backup := filepath.Join(u.home, "backup")
	u.run("db", "backup", "--out", backup)
	server := serveAt(t, u.home)
	serverFinds := func(text string) {
		t.Helper()
		server.call(2, "search", `"query":"about"`)
		server.expect(text)
	}

	serverFinds(wordOf(0))
	u.run("index", "rebuild")
	serverFinds(wordOf(0))
	u.run("daemon", "stop")
	u.run("db", "restore", backup, "--yes")
	u.run("daemon", "start")
	u.say(1)
	u.awaitWord(1)
	serverFinds(wordOf(1))

	forget := u.command("forget", "--text-from-stdin", "--yes")
	forget.Stdin = strings.NewReader(wordOf(0))
	if out, err := forget.CombinedOutput(); err != nil {
		t.Fatalf("forget: %v: %s", err, out)
	}
	serverFinds("[forgotten]")
	if hits, _ := u.search(0, "wait"); hits != 0 {
		t.Errorf("the forgotten word is found %d times", hits)
	}
	u.run("index", "wait")
	u.run("doctor", "--deep")
}
