package attribution

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

// A world is a real repository, and the sessions that worked in it, on a clock of its own.
type world struct {
	testing.TB
	dir     string // the checkout
	folder  string // where sessions recorded that it was
	index   *Index
	now     int64
	calls   uint32
	pending uint32 // a call that may still be waiting to run
	dead    map[uint32]bool
	copies  map[uint64]bool // sessions whose calls are all inherited
}

func newWorld(t testing.TB) *world {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	w := &world{TB: t, dir: dir, folder: filepath.ToSlash(dir), now: 1_800_000_000, dead: map[uint32]bool{}, copies: map[uint64]bool{}}
	w.index = NewIndex(nil, Conventions{
		Remote: func(url string) string { return strings.TrimPrefix(url, "https://") },
		Patch:  func(string) []Edit { return nil },
	})
	w.git("init", "-q", "-b", "main")
	w.save("README.md", "# A shop for mugs\n")
	w.commit("Start")
	return w
}

func (w *world) Current(c Citation) bool { return !w.dead[c.Call] }
func (w *world) Own(c Citation) bool     { return !w.copies[c.Session] }

func (w *world) Pending(c Citation) bool { return c.Call == w.pending }

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) git(arguments ...string) string {
	w.Helper()
	w.now += 10
	// Git's maintenance would go on in the background while the test's folder is removed.
	settings := []string{"-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "maintenance.auto=false"}
	cmd := exec.Command("git", append(settings, arguments...)...)
	date := fmt.Sprintf("_DATE=%d +0000", w.now)
	cmd.Dir, cmd.Env = w.dir, append(os.Environ(), "GIT_AUTHOR"+date, "GIT_COMMITTER"+date, "GIT_CONFIG_GLOBAL="+os.DevNull, "LC_ALL=C")
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("git %v: %s", arguments, out)
	}
	return string(out)
}

// save and commit are a person's acts.
func (w *world) save(file, content string) {
	w.must(os.MkdirAll(filepath.Dir(filepath.Join(w.dir, file)), 0o700))
	w.must(os.WriteFile(filepath.Join(w.dir, file), []byte(content), 0o600))
}

func (w *world) commit(subject string) string {
	w.git("add", "-A")
	return w.git("commit", "-m", subject)
}

func (w *world) read(file string) string {
	content, _ := os.ReadFile(filepath.Join(w.dir, file))
	return string(content)
}

func (w *world) publish(add func(*Writer)) {
	writer := NewWriter(w.index.conventions)
	add(writer)
	w.index.files = append(w.index.files, w.open(writer.Write(vfs.OS{}, w.TempDir())))
}

func (w *world) open(draft blob.Draft, err error) *blob.File {
	w.must(err)
	file, err := blob.Open(draft.Path, Format())
	w.must(err)
	w.Cleanup(file.Close)
	return file
}

// record adds a call that ran during the latest Git command.
func (w *world) record(session uint64, a Activity) {
	w.calls++
	a.Citation, a.Start, a.End = Citation{Session: session, Call: w.calls, Result: w.calls}, w.now*1000-500, w.now*1000+500
	if a.Folder == "" {
		a.Folder = w.folder
	}
	w.publish(func(writer *Writer) { writer.Add(&a) })
}

func (w *world) run(session uint64, script, output string) {
	w.record(session, Activity{Commands: []Command{{Script: script}}, Output: output})
}

func (w *world) write(session uint64, file, content string) {
	w.now += 10
	before := w.read(file)
	w.save(file, content)
	w.record(session, Activity{Edits: []Edit{{Path: file, New: content, Whole: true}}, Earlier: func(string) string { return before }})
}

// edit changes a.go.
func (w *world) edit(session uint64, old, now string) {
	const file = "a.go"
	w.now += 10
	w.save(file, strings.Replace(w.read(file), old, now, 1))
	w.record(session, Activity{Edits: []Edit{{Path: file, Old: old, New: now}}})
}

func (w *world) ask(question func(*Query) (*Answer, error)) (answer *Answer) {
	w.Helper()
	var err error
	q := w.index.Query(w.Context(), w.dir, w)
	w.must(blob.Guard(func() error {
		answer, err = question(q)
		return err
	}))
	w.must(q.Close())
	return answer
}

func (w *world) blame(file string) *Answer {
	return w.ask(func(q *Query) (*Answer, error) { return q.File(filepath.Join(w.dir, file), 0, 0) })
}

func names(credits []Credit) (sessions string) {
	for _, c := range credits {
		sessions += strconv.FormatUint(c.Session, 10)
	}
	return sessions
}

// wantWriters takes a character for each line: its session, "." for none or "?" for a conflict.
func (w *world) wantWriters(file, want string, reason ...reason) {
	w.Helper()
	var got, reasons string
	for _, m := range w.blame(file).Matches {
		name := names(m.WrittenBy)
		switch m.Outcome {
		case None:
			name += "."
		case Conflicting:
			name += "?"
		}
		got, reasons = got+strings.Repeat(name, m.To-m.From+1), reasons+m.Reason+"; "
	}
	if got != want || len(reason) > 0 && !strings.Contains(reasons, reason[0].String()) {
		w.Errorf("%s has the writers %s, not %s: %s", file, got, want, reasons)
	}
}

func (w *world) wantCommitter(name, want string, outcome Outcome) Match {
	w.Helper()
	m := w.ask(func(q *Query) (*Answer, error) { return q.Commit(name) }).Matches[0]
	if names(m.CommittedBy) != want || m.Outcome != outcome {
		w.Errorf("%s was made by %q, not %q; %s: %s", name, names(m.CommittedBy), want, m.Outcome, m.Reason)
	}
	return m
}
