package engine

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkNotes indexes and searches Go's own source tree.
func BenchmarkNotes(b *testing.B) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Skip(err)
	}
	tree := NoteRequest{Path: filepath.Join(strings.TrimSpace(string(goroot)), "src"), MaxFiles: new(100_000), MaxDepth: new(30)}
	add := func(b *testing.B, e *Engine, req NoteRequest) {
		if _, err := e.AddNotes(b.Context(), req); err != nil {
			b.Fatal(err)
		}
	}
	filled := func(b *testing.B) *Engine {
		e, _ := Open(Options{DataRoot: b.TempDir(), Getenv: func(string) string { return "" }})
		b.Cleanup(e.Close)
		if _, err := e.Init(b.Context()); err != nil {
			b.Fatal(err)
		}
		add(b, e, tree)
		return e
	}
	b.Run("index", func(b *testing.B) {
		for b.Loop() {
			status, _ := filled(b).Status(b.Context())
			b.ReportMetric(float64(status.Bytes)/(1<<20), "MiB")
		}
	})
	b.Run("unchanged", func(b *testing.B) {
		for e := filled(b); b.Loop(); {
			add(b, e, tree)
		}
	})
	b.Run("paste", func(b *testing.B) {
		for e, i := filled(b), 0; b.Loop(); i++ {
			add(b, e, NoteRequest{Content: new(fmt.Sprint("# Note\nnumber ", i))})
		}
	})
	b.Run("search", func(b *testing.B) {
		queries := []string{"sync.WaitGroup", "io.Reader", "how does the garbage collector pace itself", "mutex starvation mode", "tls handshake timeout"}
		for e, i := filled(b), 0; b.Loop(); i++ {
			if all, err := e.SearchNotes(b.Context(), NoteSearchRequest{Queries: queries[i%len(queries):][:1]}); err != nil || len(all.Answers[0].Hits) == 0 {
				b.Fatal("no hits", err)
			}
		}
	})
}
