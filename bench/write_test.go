package bench

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ctx/bench/corpus"
	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/testenv"
)

// BenchmarkImport times a first import beside zstd -3 -T1 on the same files.
func BenchmarkImport(b *testing.B) {
	s := imported(b)
	sources := s.sources(b)
	list, raw := filepath.Join(folder(b), "sources"), float64(sizeOf(b, sources))
	noError(b, os.WriteFile(list, []byte(strings.Join(sources, "\n")+"\n"), 0o600))
	if _, err := exec.LookPath("zstd"); err != nil {
		testenv.Missing(b, err)
	}
	zstd := job{"zstd", func() time.Duration {
		return timeProcess(b, exec.Command("zstd", "-3", "-T1", "-qcf", "--filelist", list))
	}}
	var peak float64
	var size int64
	ms := compare(b, zstd, job{"import", func() time.Duration {
		fresh := s.at(folder(b))
		took := fresh.watched(b, &peak, "setup")
		fresh.holdsAllOf(b, s)
		size = sizeOf(b, filesIn(b, fresh.lexical()))
		noError(b, os.RemoveAll(fresh.root))
		return took
	}})
	b.ReportMetric(peak, "peak-MB")
	b.ReportMetric(100*float64(size)/raw, "%-of-raw")
	b.ReportMetric(raw/1e6, "raw-MB")
	b.ReportMetric(raw/1e3/ms[0], "MB/s")
}

// BenchmarkRebuild times the rebuild of the keyword index beside a first import.
func BenchmarkRebuild(b *testing.B) {
	s := imported(b)
	twin := s.clone(b)
	var peak float64
	compare(b, s.firstImport(b), job{"rebuild", func() time.Duration { return twin.watched(b, &peak, "index", "rebuild", "--only", "lexical") }})
	b.ReportMetric(peak, "peak-MB")
	twin.holdsAllOf(b, s)
}

// BenchmarkBackup times a verified backup beside a plain copy of the store.
func BenchmarkBackup(b *testing.B) {
	s := imported(b)
	twin, dir := s.clone(b), folder(b)
	backup, copied := filepath.Join(dir, "backup"), filepath.Join(dir, "copy")
	plain := job{"copy", func() time.Duration {
		defer os.RemoveAll(copied)
		return timeProcess(b, exec.Command("cp", "-R", s.lexical(), copied))
	}}
	var peak float64
	compare(b, plain, job{"backup", func() time.Duration {
		noError(b, os.RemoveAll(backup))
		return twin.watched(b, &peak, "db", "backup", "--out", backup)
	}})
	b.ReportMetric(peak, "peak-MB")
	restored := s.at(folder(b))
	restored.output(b, "db", "restore", backup, "--yes", "--init")
	restored.holdsAllOf(b, s)
}

// BenchmarkAppend times the import of one new line, with every other source unchanged.
func BenchmarkAppend(b *testing.B) {
	s, live, dir := imported(b).clone(b), corpus.NewLive(0), folder(b)
	s.output(b, "import", "--path", appendLine(b, dir, live, "first")) // from now on, ctx watches this file too
	lines := 0
	compare(b, s.emptyProcess(b), job{"append", func() time.Duration {
		lines++
		word := fmt.Sprintf("appended%dq", lines)
		appendLine(b, dir, live, word)
		took := timeProcess(b, s.command("import"))
		s.searches(b, []query{{req: engine.SearchRequest{Query: word, Sort: "time"}, session: live.ID()}}, engine.Lexical)
		return took
	}})
}

// BenchmarkGrown times search on a store that took its last lines one import
// at a time, beside one that took them at once.
func BenchmarkGrown(b *testing.B) {
	const linesPerSession = 200
	s, dir := imported(b), folder(b)
	grown, once := s.clone(b), s.clone(b)
	e := grown.open(b)
	var live corpus.Live
	for i := range *appendsFlag {
		if i%linesPerSession == 0 {
			live = corpus.NewLive(i)
		}
		_, err := e.Import(b.Context(), engine.ImportRequest{Provider: "claude", Path: appendLine(b, dir, live, "more")})
		noError(b, err)
	}
	once.output(b, "import", "--path", dir)
	grown.holdsAllOf(b, once)
	jobs := grown.searches(b, queries(b), engine.Lexical)
	ms := timeEach(b, append(jobs, once.searches(b, queries(b), engine.Lexical)...))
	reportPairs(b, "at-once", ms[:len(jobs)], ms[len(jobs):])
}

func (s store) at(root string) store {
	s.root = root
	return s
}

func (s store) lexical() string { return filepath.Join(s.root, "search", "lexical") }

// watched times a run of ctx, and raises peak to its resident size.
func (s store) watched(b *testing.B, peak *float64, args ...string) time.Duration {
	b.Helper()
	resetPeak(b)
	cmd := s.command(args...)
	took := timeProcess(b, cmd)
	*peak = max(*peak, peakMB(cmd.ProcessState))
	return took
}

// holdsAllOf checks that s has as much as other, and answers the queries.
func (s store) holdsAllOf(b *testing.B, other store) {
	b.Helper()
	got, want := decoded[engine.Status](b, s, "status"), decoded[engine.Status](b, other, "status")
	if got.Sessions != want.Sessions || got.Events != want.Events {
		b.Fatalf("%d events in %d sessions, want %d in %d", got.Events, got.Sessions, want.Events, want.Sessions)
	}
	if m := s.manifest; m.Sessions > 0 && (int(got.Sessions) < m.Sessions || got.Refresh.Problems() > 0) {
		b.Fatalf("%d sessions were generated, but the status is %+v", m.Sessions, got)
	}
	s.searches(b, queries(b), engine.Lexical)
}

// sources returns the files that the store was read from.
func (s store) sources(b *testing.B) []string {
	b.Helper()
	paths, err := enginetest.SourceFiles(s.root)
	noError(b, err)
	return paths
}

// appendLine adds a line to a transcript under dir, and returns its path.
func appendLine(b *testing.B, dir string, live corpus.Live, word string) string {
	b.Helper()
	path := filepath.Join(dir, live.Path())
	noError(b, os.MkdirAll(filepath.Dir(path), 0o700))
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	noError(b, err)
	_, err = f.Write(live.Line(word))
	noError(b, errors.Join(err, f.Close()))
	return path
}
