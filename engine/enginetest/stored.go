package enginetest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"ctx/engine"
	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/piece"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
	"ctx/segment/storage/vfs/faultfs"
)

// Unsynced returns a filesystem that skips syncing, for tests that make many stores.
func Unsynced() vfs.FS { return faultfs.New(faultfs.Error, math.MaxInt) }

// Contents returns every session and event that an engine shows, in a fixed order.
func Contents(e *engine.Engine) (string, error) {
	list, err := e.ListSessions(engine.ListRequest{Limit: engine.MaxLimit})
	var sessions []string
	for _, s := range list.Sessions {
		t, err := e.ShowSession(engine.ShowRequest{ID: s.ID.String(), Mode: engine.Log})
		if err != nil {
			return "", err
		}
		text := fmt.Sprintf("%s %q %d\n", s.ProviderSessionID, s.Title, s.EventCount)
		for _, event := range t.Events {
			text += fmt.Sprintf("  %d %s %q\n", event.Sequence, event.ID.Short(), event.Text)
		}
		sessions = append(sessions, text)
	}
	slices.Sort(sessions)
	return strings.Join(sessions, ""), err
}

// Contents is the function of that name, for an engine that must work.
func (h *Home) Contents(e *engine.Engine) string {
	h.t.Helper()
	text, err := Contents(e)
	h.Check(err)
	return text
}

// Files returns the files under a folder.
func (h *Home) Files(dir string) (paths []string) {
	h.t.Helper()
	h.Check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// Holding returns the files under dir that hold text, looking inside packs too.
func (h *Home) Holding(dir, text string) (paths []string) {
	h.t.Helper()
	decoder, err := zstd.NewReader(nil)
	h.Check(err)
	defer decoder.Close()
	for _, path := range h.Files(dir) {
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) { // a daemon's draft
			continue
		}
		h.Check(err)
		if pack, err := blob.Open(path, pack.Format); err == nil {
			h.Check(blob.Guard(func() (err error) {
				data, err = decoder.DecodeAll(pack.Section("blocks").All(), data)
				return err
			}))
			pack.Close()
			data = append(data, h.piecesIn(path)...)
		}
		if bytes.Contains(data, []byte(text)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Clone copies the data root, and returns the copy's path.
func (h *Home) Clone() string {
	h.t.Helper()
	root := filepath.Join(h.t.TempDir(), "root")
	h.Check(os.CopyFS(root, os.DirFS(h.Root())))
	return root
}

// Erase plans a forget and carries it out.
func (h *Home) Erase(e *engine.Engine, req engine.ForgetRequest) error {
	plan, err := e.PlanForget(h.t.Context(), req)
	if err != nil {
		return err
	}
	return e.Forget(h.t.Context(), plan)
}

// BringBack plans a restore and carries it out.
func (h *Home) BringBack(e *engine.Engine, backup string) error {
	plan, err := e.PlanRestore(h.t.Context(), backup, true)
	if err == nil {
		_, err = e.Restore(h.t.Context(), plan)
	}
	return err
}

// piecesIn returns the text of the originals in a pack.
func (h *Home) piecesIn(path string) (data []byte) {
	h.t.Helper()
	info, err := os.Stat(path)
	if err != nil { // a daemon has merged it
		return nil
	}
	part := pack.Part{Size: info.Size()}
	p, err := pack.Open(path, part)
	if err != nil {
		return nil
	}
	part.Records = p.Count()
	p.Close()
	for _, r := range pack.Records(path, part, new(error)) {
		if stored, ok := r.Body.(*record.Piece); ok {
			text, err := piece.Text(stored)
			h.Check(err)
			data = append(data, text...)
		}
	}
	return data
}
