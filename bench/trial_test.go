package bench

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
)

// The caps on each process of a trial. What it may keep resident is in the trial.
const (
	cappedKB   = 3 << 20
	cappedTime = 2 * time.Minute
)

// trial is one command on an input at or past a limit.
type trial struct {
	name  string
	given func(*testing.B, store) // optional
	stdin content                 // optional
	waits bool                    // its input ends only once the output matches, as a client's does
	args  []string
	then  []string // an untimed command whose output counts too
	says  string   // a regexp that the output must match
	peak  float64  // in MB; 450 by default
}

// BenchmarkLimits tries each limit that docs/commands.md states. It needs 4 GB of disk.
func BenchmarkLimits(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("only Linux caps and reports a process's memory")
	}
	dir := b.TempDir()
	program := filepath.Join(dir, "ctx")
	noError(b, compile(program, "../cmd/ctx"))
	for _, t := range trials() {
		b.Run(t.name, func(b *testing.B) {
			for b.Loop() {
				s := store{ctx: program, home: filepath.Join(dir, "home"), root: filepath.Join(dir, "home", ".ctx")}
				noError(b, os.RemoveAll(s.home))
				noError(b, os.Mkdir(s.home, 0o700))
				s.output(b, "setup")
				t.try(b, s)
			}
		})
	}
}

func (t trial) try(b *testing.B, s store) {
	if t.given != nil {
		t.given(b, s)
	}
	ctx, cancel := context.WithTimeout(b.Context(), cappedTime)
	defer cancel()
	wait, cancelWait := context.WithCancel(ctx)
	defer cancelWait()
	out := transcript{wanted: regexp.MustCompile("(?s)" + t.says), matched: cancelWait}
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", fmt.Sprintf(`ulimit -d %d && exec "$@"`, cappedKB), "sh", s.ctx}, t.args...)...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = s.command().Env, s.home, &out, &out
	if t.waits {
		t.stdin = inside("<_><_>", t.stdin, func(io.Writer) error { <-wait.Done(); return nil })
	}
	if t.stdin != nil {
		cmd.Stdin = t.stdin.reader(b)
	}
	resetPeak(b)
	began := time.Now()
	err := cmd.Run()
	if cmd.ProcessState == nil {
		b.Fatal(err)
	}
	took, peak := time.Since(began).Seconds(), peakMB(cmd.ProcessState)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took, "s")
	b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
	b.ReportMetric(peak, "peak-MB")
	if code := cmd.ProcessState.ExitCode(); code != 0 && code != 1 && code != 64 {
		b.Fatalf("%v after %.1f s, at %.0f MB: %.300s", cmd.ProcessState, took, peak, out.text)
	}
	if t.then != nil {
		out.text = append(out.text, s.output(b, t.then...)...)
	}
	if !out.wanted.Match(out.text) {
		b.Errorf("the output does not match %q: %.1000s", t.says, out.text)
	}
	if most := 1.5 * max(t.peak, 450); peak > most { // a peak varies with the collector's timing and the number of cores
		b.Errorf("the peak is %.0f MB, not under %.0f, in %.1f s", peak, most, took)
	}
}

// transcript collects a process's output.
type transcript struct {
	text    []byte
	wanted  *regexp.Regexp
	matched func()
}

func (t *transcript) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	if len(t.text) < mb && t.wanted.Match(t.text) {
		t.matched()
	}
	return len(p), nil
}

// content writes an input that may be too large to hold.
type content func(io.Writer) error

func (c content) reader(b *testing.B) io.Reader {
	r, w := io.Pipe()
	go func() { w.CloseWithError(c(w)) }()
	b.Cleanup(func() { r.Close() })
	return r
}

// repeated is about size bytes of unit, over and over.
func repeated(unit string, size int64) content {
	return func(w io.Writer) (err error) {
		block := []byte(strings.Repeat(unit, 1+(1<<20)/len(unit)))
		for left := size - size%int64(len(unit)); left > 0 && err == nil; left -= int64(len(block)) {
			_, err = w.Write(block[:min(left, int64(len(block)))])
		}
		return err
	}
}

// numbered is about size bytes of a format, given 0, 1, 2 and so on.
func numbered(format string, size int64) content {
	return func(w io.Writer) (err error) {
		var block []byte
		for i, left := 0, size; left > 0 && err == nil; left -= int64(len(block)) {
			for block = block[:0]; int64(len(block)) < min(left, 1<<20); i++ {
				block = fmt.Appendf(block, format, i)
			}
			_, err = w.Write(block)
		}
		return err
	}
}

// scrambled is about size bytes of words that seldom repeat, made of so many letters from first on.
func scrambled(first, letters rune, space string, size int64) content {
	return func(w io.Writer) error {
		var text []byte
		for r := rand.New(rand.NewPCG(1, 2)); int64(len(text)) < size; text = append(text, space...) {
			for range 5 {
				text = utf8.AppendRune(text, first+r.Int32N(letters))
			}
		}
		_, err := w.Write(text)
		return err
	}
}

// inside is a frame with each <_> replaced by one of contents.
func inside(frame string, contents ...content) content {
	return func(w io.Writer) error {
		for i, text := range strings.Split(frame, "<_>") {
			if _, err := io.WriteString(w, text); err != nil || i == len(contents) {
				return err
			}
			if err := contents[i](w); err != nil {
				return err
			}
		}
		return nil
	}
}

// words is a megabyte of made-up words, some far commoner than others.
var words = sync.OnceValue(func() string {
	var text []byte
	for zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 8, 50_000); len(text) < 1<<20; text = append(text, ' ') {
		for n := 676 + zipf.Uint64(); n > 0; n /= 26 {
			text = append(text, 'a'+byte(n%26))
		}
	}
	return string(text[:1<<20])
})

func prose(size int64) content { return repeated(words(), size) }

func nested(depth int64) content { return inside("<_><_>", repeated("[", depth), repeated("]", depth)) }

func compressed(c content) content {
	return func(w io.Writer) error {
		encoder, _ := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest)) // fails only for bad options
		if err := c(encoder); err != nil {
			return err
		}
		return encoder.Close()
	}
}

func (s store) place(b *testing.B, name string) string {
	path := filepath.Join(s.home, name)
	noError(b, os.MkdirAll(filepath.Dir(path), 0o700))
	return path
}

// file writes a file under the home.
func file(name string, c content) func(*testing.B, store) {
	return func(b *testing.B, s store) {
		f, err := os.Create(s.place(b, name))
		noError(b, err)
		noError(b, c(f))
		noError(b, f.Close())
	}
}

// cellVariable has this program run writeCell on the path that it holds. SQLite
// would keep the memory, and the peak of each later child would start from there.
const cellVariable = "CTX_BENCH_CELL"

// cell writes an agent's database of three messages, the second of which is c.
func cell(c content) func(*testing.B, store) {
	return func(b *testing.B, s store) {
		cmd := exec.Command(os.Args[0])
		cmd.Env = []string{cellVariable + "=" + s.place(b, ".local/share/goose/sessions/sessions.db")}
		cmd.Stdin, cmd.Stderr = c.reader(b), os.Stderr
		noError(b, cmd.Run())
	}
}

func writeCell(path string, from io.Reader) error {
	var text strings.Builder
	if _, err := io.Copy(&text, from); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	_, err = db.Exec(`PRAGMA journal_mode = off; CREATE TABLE schema_version(version); CREATE TABLE sessions(id);
		CREATE TABLE messages(session_id, role, created_timestamp, content_json);
		INSERT INTO messages VALUES ('s', 'user', 1, '[{"type":"text","text":"before"}]'), ('s', 'user', 2, ?),
			('s', 'user', 3, '[{"type":"text","text":"after"}]')`, text.String())
	return errors.Join(err, db.Close())
}

// shell runs a script in the home after the other steps. It has ctx as $0.
func shell(script string, first ...func(*testing.B, store)) func(*testing.B, store) {
	return func(b *testing.B, s store) {
		for _, step := range first {
			step(b, s)
		}
		cmd := exec.Command("sh", "-ec", script, s.ctx)
		cmd.Env, cmd.Dir = s.command().Env, s.home
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v: %s", script, err, out)
		}
	}
}
