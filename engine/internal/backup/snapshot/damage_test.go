package snapshot_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/internal/health/doctor"
	"ctx/engine/remedy"
	"ctx/vector/modeltest"
)

func flipAt(share float64) func([]byte) []byte {
	return func(data []byte) []byte {
		data[int(share*float64(len(data)-1))] ^= 0x10
		return data
	}
}

func cutTo(share float64) func([]byte) []byte {
	return func(data []byte) []byte { return data[:int(share*float64(len(data)))] }
}

func spoil(h *enginetest.Home, path string, damage func([]byte) []byte) {
	data, err := os.ReadFile(path)
	h.Check(err)
	h.Check(os.WriteFile(path, damage(data), 0o600))
}

// answers is all that the stored files are needed for.
func answers(t *testing.T, e *engine.Engine) (string, error) {
	text, err := enginetest.Contents(e)
	resp, searchErr := e.Search(t.Context(), engine.SearchRequest{Query: "walruses", Refresh: engine.RefreshOff, Sort: "time"})
	_, vectorErr := e.Search(t.Context(), engine.SearchRequest{Query: "walruses", Refresh: engine.RefreshOff, Semantic: true})
	for _, r := range resp.Results {
		text += r.ProviderSessionID + r.Snippet
	}
	return text, errors.Join(err, searchErr, vectorErr)
}

func TestDamageInAnyFileIsNamedAndRepaired(t *testing.T) {
	t.Parallel()
	h, s := history(t)
	s.Call("Write", map[string]string{"file_path": "/work/project/a.go", "content": "package main\n"}).Result("ok", true)
	h.Refresh()
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Text: secret}))
	h.Check(h.InstallModel(t.Context(), modeltest.Tiny(t, 1)))
	h.Check(h.Complete(t.Context()))
	want, err := answers(t, h.Engine)
	h.Check(err)
	for _, path := range h.Files(h.Root()) {
		name, _ := filepath.Rel(h.Root(), path)
		if info, _ := os.Stat(path); info.Size() == 0 || strings.HasPrefix(name, "models") || name == "config.toml" {
			continue
		}
		for i, damage := range []func([]byte) []byte{flipAt(0), flipAt(0.4), flipAt(1), cutTo(0.9), cutTo(0)} {
			e, when := quick(h, h.Clone()), fmt.Sprintf("%s, damage %d", name, i)
			spoil(h, filepath.Join(e.Root(), name), damage)
			got, err := answers(t, e)
			if err == nil && got != want || err != nil && !strings.Contains(err.Error(), filepath.Base(name)) {
				t.Fatalf("%s: %v\n%s", when, err, got)
			}
			followAdvice(t, h, e, name, err != nil)
			if got, err := answers(t, e); got != want || h.Holding(filepath.Join(e.Root(), "search"), secret) != nil {
				t.Fatalf("%s, after the fix: %v\n%s", when, err, got)
			}
			e.Close()
		}
	}
}

// followAdvice does what doctor says about a damaged file, which must be enough.
func followAdvice(t *testing.T, h *enginetest.Home, e *engine.Engine, name string, broken bool) {
	t.Helper()
	d, err := e.Doctor(t.Context(), true)
	h.Check(err)
	if d.Healthy && broken {
		t.Fatalf("doctor missed %s: %+v", name, d.Checks)
	}
	for _, c := range d.Checks {
		switch {
		case c.Status != doctor.Failed:
		case !strings.Contains(c.Detail, filepath.Base(name)):
			t.Fatalf("doctor does not name %s: %+v", name, c)
		case c.Steps[0].Action == remedy.Repair, c.Steps[0].Action == remedy.RepairLost:
			_, err = e.Repair(t.Context())
		case c.Steps[0].Action == remedy.Rebuild:
			err = e.Rebuild(t.Context(), "")
		default:
			_, err = e.Backup(t.Context(), "")
			h.Check(os.RemoveAll(c.Steps[0].Subject))
		}
		h.Check(err)
	}
	if !d.Healthy {
		expectHealthy(t, e, "after the fix for "+name)
	}
}

func livePacks(h *enginetest.Home) []string {
	paths, err := filepath.Glob(filepath.Join(h.Root(), "search", "lexical", "*.pack"))
	h.Check(err)
	return paths
}

func TestRepairKeepsNewerHistoryThatHasNoOtherCopy(t *testing.T) {
	for name, harm := range map[string]func(h *enginetest.Home, old []string){
		"packs flipped": func(h *enginetest.Home, old []string) { spoil(h, old[0], flipAt(0.1)); spoil(h, old[1], cutTo(0.5)) },
		"pack missing":  func(h *enginetest.Home, old []string) { h.Check(os.Remove(old[0])) },
		"manifest missing": func(h *enginetest.Home, old []string) {
			manifests, _ := filepath.Glob(filepath.Join(filepath.Dir(old[0]), "manifest-*"))
			h.Check(os.Remove(manifests[0]))
		},
	} {
		h, s := history(t)
		h.Check(h.Snapshot(t.Context()))
		old, note := livePacks(h), "a note with no other copy"
		s.Assistant("newer than any snapshot")
		h.Refresh()
		_, err := h.AddNotes(t.Context(), engine.NoteRequest{Content: &note})
		h.Check(err)
		h.Check(os.RemoveAll(filepath.Join(h.Dir, ".claude")))
		want := h.Contents(h.Engine)
		harm(h, old)
		_, err = h.Repair(t.Context())
		h.Check(err)
		if h.Contents(h.Engine) != want {
			t.Errorf("%s:\n%s", name, h.Contents(h.Engine))
		}
	}
}

func TestDamagedOrEmptiedStoreKeepsTheLastGoodSnapshot(t *testing.T) {
	h, _ := history(t)
	h.Env["CTX_BACKUP_KEEP"] = "1"
	good := backups(t, h, h.Engine)[0]
	for _, path := range livePacks(h) {
		spoil(h, path, flipAt(0.1))
	}
	if err := h.Snapshot(t.Context()); !errors.Is(err, engine.ErrCorrupt) || !strings.Contains(err.Error(), "lexical") {
		t.Errorf("a snapshot of damage: %v", err)
	}
	lexical := filepath.Join(h.Root(), "search", "lexical")
	h.Check(os.RemoveAll(lexical))
	if err := h.Snapshot(t.Context()); !errors.Is(err, engine.ErrLost) {
		t.Errorf("a snapshot of nothing: %v", err)
	}
	h.Check(os.CopyFS(lexical, os.DirFS(filepath.Join(enginetest.New(t).Root(), "search", "lexical"))))
	for range 3 {
		h.Check(h.Snapshot(t.Context()))
	}
	if left := backups(t, h, h.Engine); len(left) != 2 || left[1] != good {
		t.Errorf("left: %+v", left)
	}
}

func TestANewSnapshotInheritsNoDamage(t *testing.T) {
	h, _ := history(t)
	h.Env["CTX_BACKUP_KEEP"] = "1"
	noise := make([]byte, 32<<10) // for a pack with pages that opening it does not read
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	h.Transcript("long").User(hex.EncodeToString(noise))
	h.Refresh()
	h.Check(h.Snapshot(t.Context()))
	shared, err := filepath.Glob(filepath.Join(backups(t, h, h.Engine)[0].Path, "*.pack"))
	h.Check(err)
	for _, path := range shared {
		spoil(h, path, flipAt(0.5))
	}
	h.Check(h.Snapshot(t.Context()))
	expectHealthy(t, h.Engine, "after the next snapshot")
}

func TestDamagedBackupIsRefusedAndStillForgetsAndMerges(t *testing.T) {
	h, _ := history(t)
	want, newest := h.Contents(h.Engine), backups(t, h, h.Engine)[0]
	damaged := h.Holding(newest.Path, "b1.jsonl")[0]
	spoil(h, damaged, flipAt(0.1))
	for range 2 {
		if err := h.BringBack(h.Engine, newest.Name); !errors.Is(err, engine.ErrBadBackup) || h.Contents(h.Engine) != want {
			t.Fatalf("got %v", err)
		}
		h.Check(h.Erase(h.Engine, engine.ForgetRequest{Text: secret}))
		want = h.Contents(h.Engine)
	}
	report, err := enginetest.New(t).ImportBackup(t.Context(), newest.Path)
	h.Check(os.Remove(damaged))
	if err != nil || report.Added != 5 || report.Damage == "" || report.Forgets < 2 || h.Holding(h.Root(), secret) != nil {
		t.Errorf("%+v, %v", report, err)
	}
}
