package snapshot_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/internal/archive"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
	"ctx/segment/storage/vfs/faultfs"
	"ctx/vector/modeltest"
)

// asOnWindows opens an engine that can change no file that is open or mapped.
func asOnWindows(t *testing.T, h *enginetest.Home) *engine.Engine {
	if !faultfs.HasWindowsRules() {
		t.Skip("this system does not tell which files are in use")
	}
	return h.Open(engine.Options{FS: faultfs.WindowsRules{FS: enginetest.Unsynced()}})
}

// windowsHistory is history with vectors and attribution, written by the rules of Windows.
func windowsHistory(t *testing.T) (*enginetest.Home, *enginetest.Transcript) {
	t.Parallel()
	h, s := history(t)
	h.Close()
	h.Engine = asOnWindows(t, h)
	s.Call("Write", map[string]string{"file_path": "/work/project/a.go", "content": "package main\n"}).Result("ok", true)
	h.Refresh()
	h.Check(h.InstallModel(t.Context(), modeltest.Tiny(t, 1)))
	h.Check(h.Complete(t.Context()))
	return h, s
}

// unlisted returns the files in Core's folder that its manifest does not name.
func unlisted(h *enginetest.Home) (names []string) {
	store := archive.Open(nil, h.Root())
	m, err := store.Manifest()
	h.Check(err)
	for _, path := range h.Files(store.Dir()) {
		if name := filepath.Base(path); blob.IsName(name) && !strings.Contains(fmt.Sprint(m.Packs, m.Segments), name) {
			names = append(names, name)
		}
	}
	return names
}

func runDaemon(t *testing.T, h *enginetest.Home) {
	ctx, stop := context.WithCancel(t.Context())
	ended, e := make(chan error), asOnWindows(t, h)
	go func() { ended <- e.RunDaemon(ctx, nil) }()
	t.Cleanup(func() {
		stop()
		h.Check(<-ended)
	})
	for status, _ := h.Daemon(t.Context()); !status.Running; status, _ = h.Daemon(t.Context()) {
		time.Sleep(time.Millisecond)
	}
	h.Check(h.Engine.Wait(t.Context()))
}

type operation func(t *testing.T, h *enginetest.Home, s *enginetest.Transcript)

func doRebuild(t *testing.T, h *enginetest.Home, _ *enginetest.Transcript) {
	h.Check(h.Rebuild(t.Context(), ""))
	h.Check(h.Rebuild(t.Context(), "")) // this one makes the very files that are there
}

func doRestore(t *testing.T, h *enginetest.Home, _ *enginetest.Transcript) {
	path, err := h.Backup(t.Context(), "")
	h.Check(err)
	h.Check(h.BringBack(h.Engine, path))
	h.Check(h.Complete(t.Context()))
}

func doRepair(t *testing.T, h *enginetest.Home, _ *enginetest.Transcript) {
	_, err := h.Backup(t.Context(), "")
	h.Check(err)
	scribble(h, livePacks(h)[0])
	report, err := h.Repair(t.Context())
	if err != nil || len(report.Mended) != 1 {
		t.Fatalf("%+v, %v", report, err)
	}
}

func doSalvage(t *testing.T, h *enginetest.Home, _ *enginetest.Transcript) {
	h.Check(os.RemoveAll(filepath.Join(h.Root(), "snapshots")))
	scribble(h, livePacks(h)[0])
	report, err := h.Repair(t.Context())
	if err != nil || !report.Salvaged {
		t.Fatalf("%+v, %v", report, err)
	}
}

// scribble damages a file in place, under any reader that has it mapped.
func scribble(h *enginetest.Home, path string) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	h.Check(err)
	_, err = file.WriteAt([]byte("damage"), 10)
	h.Check(errors.Join(err, file.Close()))
}

func doForget(t *testing.T, h *enginetest.Home, _ *enginetest.Transcript) {
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Text: secret}))
	if files := h.Holding(h.Root(), secret); files != nil {
		t.Errorf("the bytes are still in %v", files)
	}
}

func doCompact(_ *testing.T, h *enginetest.Home, s *enginetest.Transcript) {
	for packs(h) > 2 {
		s.Assistant("more")
		h.Refresh()
	}
}

func TestByTheRulesOfWindows(t *testing.T) {
	t.Parallel()
	operations := map[string]operation{
		"rebuild": doRebuild, "restore": doRestore, "repair": doRepair, "salvage": doSalvage, "forget": doForget, "compact": doCompact,
	}
	for name, work := range operations {
		for _, company := range []string{"alone", "server", "daemon"} {
			if company == "daemon" && (name == "restore" || name == "salvage") { // which they refuse
				continue
			}
			t.Run(name+"/"+company, func(t *testing.T) {
				h, s := windowsHistory(t)
				server := h.Engine
				if company != "alone" {
					server = asOnWindows(t, h)
				}
				if company == "daemon" {
					runDaemon(t, h)
				}
				_, err := answers(t, server)
				h.Check(err)

				work(t, h, s)

				if files := unlisted(h); company == "alone" && files != nil {
					t.Errorf("left %v", files)
				}
				_, err = answers(t, server)
				h.Check(err)
				if got, want := h.Contents(server), h.Contents(h.Engine); got != want {
					t.Errorf("the server has:\n%s\nwant:\n%s", got, want)
				}
				expectHealthy(t, h.Engine, "afterwards")
			})
		}
	}
}

// hold keeps files open, as a long export or a virus scanner does.
func hold(t *testing.T, h *enginetest.Home, paths []string) (release func()) {
	var files []*os.File
	for _, path := range paths {
		file, err := os.Open(path)
		h.Check(err)
		files = append(files, file)
	}
	release = func() {
		for _, file := range files {
			file.Close()
		}
	}
	t.Cleanup(release)
	return release
}

func TestAForgetSaysWhatIsStillOnTheDisk(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"search", "snapshots"} {
		t.Run(folder, func(t *testing.T) {
			h, _ := windowsHistory(t)
			held := h.Holding(filepath.Join(h.Root(), folder), secret)
			release := hold(t, h, held)
			err := h.Erase(h.Engine, engine.ForgetRequest{Text: secret})
			if !errors.Is(err, engine.ErrNotErased) || !strings.Contains(err.Error(), held[0]) || strings.Contains(h.Contents(h.Engine), secret) {
				t.Fatalf("got the error %v", err)
			}
			isReported := func() bool {
				h.Refresh()
				d, err := h.Doctor(t.Context(), false)
				h.Check(err)
				return strings.Contains(fmt.Sprint(d.Checks), "not yet off the disk")
			}
			if !isReported() {
				t.Error("doctor does not report it")
			}
			release()
			if reported, files := isReported(), h.Holding(h.Root(), secret); reported || files != nil {
				t.Errorf("an import left %v; reported: %v", files, reported)
			}
		})
	}
}

func TestRebuildAndRestoreBesideAReaderThatNeverLetsGo(t *testing.T) {
	h, s := windowsHistory(t)
	want := h.Contents(h.Engine)
	h.Check(h.Rebuild(t.Context(), engine.Lexical))
	files, _ := filepath.Glob(filepath.Join(h.Root(), "search", "lexical", "*.*"))
	hold(t, h, files)
	h.Check(h.Rebuild(t.Context(), engine.Lexical))
	doRestore(t, h, s)
	if got := h.Contents(h.Engine); got != want {
		t.Errorf("got:\n%s", got)
	}
	expectHealthy(t, h.Engine, "afterwards")

	// A damaged file cannot serve in the place of the new one.
	segments, _ := filepath.Glob(filepath.Join(h.Root(), "search", "lexical", "*.segm"))
	hold(t, h, segments)
	scribble(h, segments[0])
	if err := h.Rebuild(t.Context(), engine.Lexical); err == nil || !strings.Contains(err.Error(), "another program has it open") {
		t.Errorf("got the error %v", err)
	}
}

func TestASnapshotThatIsBeingReadIsRotatedLater(t *testing.T) {
	h, _ := windowsHistory(t)
	h.Env["CTX_BACKUP_KEEP"] = "1"
	release := hold(t, h, h.Files(backups(t, h, h.Engine)[1].Path))
	h.Check(h.Snapshot(t.Context()))
	release()
	h.Check(h.Snapshot(t.Context()))
	if left, _ := os.ReadDir(filepath.Join(h.Root(), "snapshots")); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}

// keepReading reads e's store until the test ends, too often for e ever to count as idle.
func keepReading(t *testing.T, e *engine.Engine) {
	_, _ = enginetest.Contents(e) // this opens the files
	var reader sync.WaitGroup
	t.Cleanup(reader.Wait)
	reader.Go(func() {
		for t.Context().Err() == nil {
			time.Sleep(vfs.IdleHold / 3)
			_, _ = enginetest.Contents(e) // it fails while the store is damaged
		}
	})
}

func TestRepairBesideAServerThatIsNeverIdle(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"pack", "segm"} {
		t.Run(kind, func(t *testing.T) {
			h, _ := windowsHistory(t)
			h.Check(h.Rebuild(t.Context(), engine.Lexical)) // so the next rebuild makes a file of the same name
			_, err := h.Backup(t.Context(), "")
			h.Check(err)
			keepReading(t, asOnWindows(t, h))
			files, _ := filepath.Glob(filepath.Join(h.Root(), "search", "lexical", "*."+kind))
			scribble(h, files[0])

			_, err = h.Repair(t.Context())
			h.Check(err)
			expectHealthy(t, h.Engine, "afterwards")
		})
	}
}

// An import has the store open while it waits for the lock, so a repair must not keep the lock while it waits for the import.
func TestRepairBesideAWriterThatWaitsForTheLock(t *testing.T) {
	h, s := windowsHistory(t)
	store := archive.Open(nil, h.Root())
	g, err := store.Pin()
	h.Check(err)
	store.Close()
	var writer sync.WaitGroup
	t.Cleanup(writer.Wait)
	writer.Go(func() {
		defer g.Unpin()
		for !store.Shelf().IsWriterWaiting() && t.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		_ = store.Shelf().Locked(t.Context(), func() error { return nil }) // it fails only if the test has
	})

	doRepair(t, h, s)
	expectHealthy(t, h.Engine, "afterwards")
}
