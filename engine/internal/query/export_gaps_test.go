package query_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/internal/config"
	"ctx/segment/storage/vfs"
)

// refusing is a filesystem on which no file can be made.
type refusing struct {
	vfs.OS
	cause error
}

func (r refusing) Create(string) (vfs.File, error) { return nil, r.cause }

func TestAnExportCatchesUpOrSaysWhatItLacks(t *testing.T) {
	h := enginetest.New(t)
	damaged := h.Transcript("old").User("one").Raw("{broken\n").User("two")
	h.Refresh()
	fresh := h.Transcript("new").User("three")
	export := func(e *engine.Engine, req engine.ExportRequest) engine.ExportReport {
		report, err := e.Export(t.Context(), req, new(strings.Builder))
		h.Check(err)
		return report
	}
	expect := func(when string, report engine.ExportReport, sessions int, pending ...string) {
		t.Helper()
		unread := report.Gaps.Unread
		if report.Sessions != sessions || !slices.Equal(report.Gaps.Pending, pending) || len(unread) != 1 || unread[0].Path != damaged.Path {
			t.Errorf("%s: %+v", when, report)
		}
	}
	for _, cause := range []error{syscall.EROFS, syscall.ENOSPC} {
		expect(cause.Error(), export(h.Open(engine.Options{FS: refusing{cause: cause}}), engine.ExportRequest{}), 1, fresh.Path)
	}
	h.Check(h.SetMode(t.Context(), config.Manual))
	expect("manual mode", export(h.Engine, engine.ExportRequest{}), 1, fresh.Path)
	h.Check(h.SetMode(t.Context(), config.Auto))
	report := export(h.Engine, engine.ExportRequest{})
	expect("auto mode", report, 2)
	if report.Freshness.Refresh != engine.RefreshWait {
		t.Errorf("it had only a moment to catch up: %+v", report.Freshness)
	}
	for _, filter := range []engine.Filter{{Session: "new"}, {Provider: "codex"}} {
		if gaps := export(h.Engine, engine.ExportRequest{Filter: filter}).Gaps; gaps.Unread != nil {
			t.Errorf("%+v: %+v", filter, gaps)
		}
	}
}

// A pack of 4 MB is opened only when it is needed, so a forget can take it from under a reader.
func TestAnExportThatIsOvertakenWritesNothingTwice(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("small").User("first")
	h.Refresh()
	large, noise := h.Transcript("large").User("the key is qqsecret"), rand.NewChaCha8([32]byte{})
	for range 6 {
		data := make([]byte, 800<<10)
		_, _ = noise.Read(data)
		large.Run("dump", fmt.Sprintf("%x", data), true)
	}
	h.Refresh()
	large.User("last") // the session's latest record goes to a small pack
	h.Refresh()
	packs, _ := filepath.Glob(filepath.Join(h.Root(), "search", "lexical", "*.pack"))
	isSealed := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Size() >= 4<<20
	}
	if !slices.ContainsFunc(packs, isSealed) {
		t.Fatal("no pack is sealed")
	}
	var seen []string
	_, err := h.Open(engine.Options{}).ExportViews(t.Context(), engine.ExportRequest{Refresh: engine.RefreshOff},
		func(s engine.Session) error {
			seen = append(seen, s.ProviderSessionID)
			if len(seen) > 1 {
				return nil
			}
			return h.Erase(h.Engine, engine.ForgetRequest{Text: "qqsecret"})
		},
		func(engine.Event) error { return nil })
	if err != nil || !slices.Equal(seen, []string{"small", "large"}) {
		t.Errorf("%v, %v", seen, err)
	}
}

func TestAnExportIsNotRepeatedForItsCallersError(t *testing.T) {
	h := enginetest.New(t)
	s, calls := h.Transcript("a").User("one"), 0
	_, err := h.ExportViews(t.Context(), engine.ExportRequest{}, func(engine.Session) error {
		calls++
		if calls == 1 {
			s.User("two")
			h.Refresh()
		}
		return fs.ErrNotExist
	}, nil)
	if calls != 1 || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%d calls, %v", calls, err)
	}
}
