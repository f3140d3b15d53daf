package snapshot_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/internal/archive"
	"ctx/segment/storage/vfs/faultfs"
)

const secret = "qqsecret"

// history returns a home whose store holds three imports, the first two in snapshots.
func history(t *testing.T) (*enginetest.Home, *enginetest.Transcript) {
	t.Helper()
	h := enginetest.New(t)
	h.Engine = quick(h, h.Root())
	s := h.Transcript("a").User("the key is "+secret).Run("make", "built", true)
	for i := range 3 {
		h.Transcript(fmt.Sprint("b", i)).User("about walruses").Assistant("they are large")
		h.Refresh()
		if i < 2 {
			h.Check(h.Snapshot(t.Context()))
		}
	}
	return h, s
}

func quick(h *enginetest.Home, root string) *engine.Engine {
	return h.Open(engine.Options{DataRoot: root, FS: enginetest.Unsynced()})
}

func backups(t *testing.T, h *enginetest.Home, e *engine.Engine) []engine.Backup {
	t.Helper()
	all, err := e.Backups(t.Context())
	h.Check(err)
	return all
}

func expectHealthy(t *testing.T, e *engine.Engine, when string) {
	t.Helper()
	if d, err := e.Doctor(t.Context(), true); err != nil || !d.Healthy {
		t.Fatalf("%s: %v %+v", when, err, d.Checks)
	}
}

// failEachStep fails each write, sync and rename of work in turn, in every
// mode, on a copy of the root. The root must then show the old state or the
// new, and be whole. resume, if given, takes over from there.
func failEachStep(t *testing.T, h *enginetest.Home, work func(*engine.Engine) error, resume func(e *engine.Engine, when string)) {
	before, done := h.Contents(h.Engine), quick(h, h.Clone())
	h.Check(work(done))
	after := h.Contents(done)
	for _, mode := range faultfs.Modes() {
		for step, fired := 0, true; fired; step++ {
			root, fs, when := h.Clone(), faultfs.New(mode, step), fmt.Sprintf("%s at step %d", mode, step)
			failing, e := h.Open(engine.Options{DataRoot: root, FS: fs}), quick(h, root)
			err := work(failing)
			if got := h.Contents(e); got != after && (got != before || err == nil) {
				t.Fatalf("%s (%v) left a blend:\n%s", when, err, got)
			}
			fired = fs.Fired()
			if !fired && (err != nil || step < 4) {
				t.Fatalf("%s: nothing failed, and yet: %v", when, err)
			}
			expectHealthy(t, e, when)
			if resume != nil {
				resume(e, when)
			} else {
				h.Check(work(e))
				if h.Contents(e) != after {
					t.Fatalf("%s: a second try gave:\n%s", when, h.Contents(e))
				}
			}
			failing.Close()
			e.Close()
			h.Check(os.RemoveAll(root))
		}
	}
}

func TestFaultsInImportAndMerge(t *testing.T) {
	t.Parallel()
	h, s := history(t)
	for packs(h) < 5 { // the next one makes a merge due
		s.Assistant("more")
		h.Refresh()
	}
	s.Assistant("the last line")
	failEachStep(t, h, func(e *engine.Engine) error {
		_, err := e.Import(t.Context(), engine.ImportRequest{})
		return err
	}, nil)
	h.Refresh()
	if packs(h) != 1 {
		t.Errorf("no merge was tried: %d packs", packs(h))
	}
}

func packs(h *enginetest.Home) int {
	m, err := archive.Open(nil, h.Root()).Manifest()
	h.Check(err)
	return len(m.Packs)
}

func TestFaultsInSnapshot(t *testing.T) {
	t.Parallel()
	h, _ := history(t)
	h.Env["CTX_BACKUP_KEEP"] = "1"
	failEachStep(t, h, func(e *engine.Engine) error { return e.Snapshot(t.Context()) }, func(e *engine.Engine, when string) {
		if len(backups(t, h, e)) == 0 {
			t.Fatalf("%s: no snapshot is left", when)
		}
		h.Check(e.Snapshot(t.Context()))
		if left, _ := os.ReadDir(e.Root() + "/snapshots"); len(left) != 1 {
			t.Fatalf("%s: %v", when, left)
		}
	})
}

func TestFaultsInRestore(t *testing.T) {
	t.Parallel()
	h, _ := history(t)
	whole, oldest := h.Contents(h.Engine), backups(t, h, h.Engine)[1].Name
	failEachStep(t, h, func(e *engine.Engine) error { return h.BringBack(e, oldest) }, func(e *engine.Engine, when string) {
		if h.Contents(e) == whole {
			return
		}
		for _, b := range backups(t, h, e) {
			if b.Kind == "pre-restore" {
				h.Check(h.BringBack(e, b.Name))
			}
		}
		if h.Contents(e) != whole {
			t.Fatalf("%s: the replaced store was not kept", when)
		}
	})
}

func TestFaultsInMergingABackup(t *testing.T) {
	t.Parallel()
	other, _ := history(t)
	h := enginetest.New(t)
	failEachStep(t, h, func(e *engine.Engine) error {
		_, err := e.ImportBackup(t.Context(), other.Root())
		return err
	}, nil)
}

func TestFaultsInForget(t *testing.T) {
	t.Parallel()
	h, _ := history(t)
	whole := h.Contents(h.Engine)
	failEachStep(t, h, func(e *engine.Engine) error { return h.Erase(e, engine.ForgetRequest{Text: secret}) }, func(e *engine.Engine, when string) {
		_, err := e.Import(t.Context(), engine.ImportRequest{})
		h.Check(err)
		want := strings.ReplaceAll(whole, secret, "[forgotten]")
		if _, err := os.Stat(e.Root() + "/forget.ledger"); err != nil {
			want = whole
		} else if files := h.Holding(e.Root(), secret); files != nil {
			t.Fatalf("%s: the forget was not finished: %v", when, files)
		}
		if got := h.Contents(e); got != want {
			t.Fatalf("%s:\n%s", when, got)
		}
	})
}
