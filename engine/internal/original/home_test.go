package original_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// home adds to a scratch home what the tests of originals ask of it.
type home struct {
	*enginetest.Home
	t *testing.T
}

func newHome(t *testing.T) home { return home{enginetest.New(t), t} }

// complete is `ctx import --all`.
func (h home) complete() {
	h.t.Helper()
	h.Refresh()
	h.Check(h.Complete(h.t.Context()))
}

func (h home) read(path string) string {
	h.t.Helper()
	data, err := os.ReadFile(path)
	h.Check(err)
	return string(data)
}

func (h home) write(path, text string) {
	h.t.Helper()
	h.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	h.Check(os.WriteFile(path, []byte(text), 0o600))
}

func (h home) age(path string, by time.Duration) {
	h.t.Helper()
	h.Check(os.Chtimes(path, time.Now().Add(-by), time.Now().Add(-by)))
}

func (h home) deleteSources() {
	h.t.Helper()
	h.Check(os.RemoveAll(filepath.Join(h.Dir, ".claude")))
	h.Refresh()
}

func (h home) configure(settings string) { h.write(filepath.Join(h.Root(), "config.toml"), settings) }

// original returns a session's transcript, unmasked, and all its files. It returns no files if there is none.
func (h home) original(id string) (string, []engine.OriginalFile) {
	h.t.Helper()
	var text strings.Builder
	found, err := h.Reveal().WriteOriginal(h.t.Context(), engine.OriginalRequest{ID: id}, &text)
	if errors.Is(err, engine.ErrNotFound) {
		return "", nil
	}
	h.Check(err)
	return text.String(), found.Files
}

func (h home) wantOriginal(id, want string, exact bool) {
	h.t.Helper()
	got, files := h.original(id)
	if got != want || len(files) == 0 || files[0].Exact != exact {
		h.t.Fatalf("session %s gave %+v:\n%.2000s\nwant exact=%v:\n%.2000s", id, files, got, exact, want)
	}
}

func (h home) wantNoOriginal(id string) {
	h.t.Helper()
	if text, files := h.original(id); files != nil {
		h.t.Fatalf("session %s has an original: %.2000s", id, text)
	}
}

func (h home) wantErased(text string) {
	h.t.Helper()
	if paths := h.Holding(h.Root(), text); len(paths) > 0 {
		h.t.Fatalf("%q is still in %v", text, paths)
	}
}

func (h home) coverage() engine.OriginalsCoverage {
	h.t.Helper()
	status, err := h.Status(h.t.Context())
	h.Check(err)
	return status.Originals
}

// count returns how many records of a kind the store has.
func (h home) count(kind record.Kind) (n int) {
	h.t.Helper()
	store := archive.Open(vfs.OS{}, h.Root())
	defer store.Close()
	h.Check(store.View(func(g *archive.Generation) error {
		n = int(g.Where(func(c schema.Class) bool { return c.Kind() == kind }).GetCardinality())
		return nil
	}))
	return n
}

func (h home) forget(req engine.ForgetRequest) []engine.OriginalErased {
	h.t.Helper()
	plan, err := h.PlanForget(h.t.Context(), req)
	h.Check(err)
	h.Check(h.Forget(h.t.Context(), plan))
	return plan.Originals
}

func (h home) backup() string {
	h.t.Helper()
	path, err := h.Backup(h.t.Context(), filepath.Join(h.t.TempDir(), "backup"))
	h.Check(err)
	return path
}

func (h home) merge(backup string) {
	h.t.Helper()
	plan, err := h.PlanMerge(h.t.Context(), backup)
	h.Check(err)
	_, err = h.Merge(h.t.Context(), plan, engine.FollowUp{NoDaemon: true})
	h.Check(err)
}

// png returns bytes that start as an image does, and that do not compress.
func png(seed byte) []byte {
	data := make([]byte, 4000)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // it never fails
	copy(data, "\x89PNG\r\n\x1a\n\x00")
	return data
}

// pasted returns a line of Claude Code's with a text and some images.
func pasted(session, uuid, text string, images ...[]byte) string {
	blocks := fmt.Sprintf(`{"type":"text","text":%q}`, text)
	for _, image := range images {
		blocks += `,{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + base64.StdEncoding.EncodeToString(image) + `"}}`
	}
	return fmt.Sprintf(`{"type":"user","uuid":%q,"sessionId":%q,"timestamp":"2026-03-02T00:00:00Z","cwd":"/work/project","message":{"role":"user","content":[%s]}}`+"\n", uuid, session, blocks)
}

// subagent writes the files of a session's sub-agent.
func (h home) subagent(parent *enginetest.Transcript, id, text string) {
	stem := filepath.Join(strings.TrimSuffix(parent.Path, ".jsonl"), "subagents", "agent-"+id)
	h.write(stem+".meta.json", `{"description":"look around"}`)
	h.write(stem+".jsonl", strings.Replace(pasted(parent.ID, id+"-1", text), "{", fmt.Sprintf(`{"isSidechain":true,"agentId":%q,`, id), 1))
}

func spilled(s *enginetest.Transcript) string {
	return filepath.Join(strings.TrimSuffix(s.Path, ".jsonl"), "tool-results", "out.txt")
}

// without returns text less the lines that hold a word.
func without(text, word string) (rest string) {
	for line := range strings.Lines(text) {
		if !strings.Contains(line, word) {
			rest += line
		}
	}
	return rest
}
