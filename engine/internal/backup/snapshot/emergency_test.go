package snapshot_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/internal/forget/ledger"
	"ctx/segment/storage/vfs"
)

// mounted is a filesystem on which dir is a disk of its own.
type mounted struct {
	vfs.FS
	dir     string
	refusal error // of every new file there, if not nil
}

func (m mounted) has(path string) bool { return strings.HasPrefix(path+"/", m.dir+"/") }

func (m mounted) Create(path string) (vfs.File, error) {
	if m.has(path) && m.refusal != nil {
		return nil, m.refusal
	}
	return m.FS.Create(path)
}

func (m mounted) Rename(from, to string) error {
	if m.has(from) != m.has(to) {
		return syscall.EXDEV
	}
	return m.FS.Rename(from, to)
}

func (m mounted) Link(from, to string) error {
	if m.has(from) != m.has(to) {
		return syscall.EXDEV
	}
	return m.FS.Link(from, to)
}

func TestBackupOfARootThatCannotBeWritten(t *testing.T) {
	for _, refusal := range []error{syscall.EROFS, syscall.ENOSPC} {
		h, _ := history(t)
		want := strings.ReplaceAll(h.Contents(h.Engine), secret, "[forgotten]")
		h.Check(ledger.New(ledger.TextEntries(secret)...).Save(vfs.OS{}, h.Root())) // a forget got this far
		if errors.Is(refusal, syscall.EROFS) {
			lock := filepath.Join(h.Root(), "snapshots.lock")
			h.Check(errors.Join(os.Remove(lock), os.Mkdir(lock, 0o700))) // not even root can open that
		}
		e := h.Open(engine.Options{FS: mounted{enginetest.Unsynced(), h.Root(), refusal}})
		path, err := e.Backup(t.Context(), filepath.Join(t.TempDir(), "backup"))
		h.Check(err)
		restored := quick(h, t.TempDir())
		h.Check(h.BringBack(restored, path))
		if got, files := h.Contents(restored), h.Holding(path, secret); got != want || files != nil {
			t.Errorf("%v: %v\n%s", refusal, files, got)
		}
	}
}

func TestRecoveryWithAPartOfTheRootOnAnotherDisk(t *testing.T) {
	for _, part := range []string{"snapshots", "search"} {
		h, _ := history(t)
		whole := h.Contents(h.Engine)
		e := h.Open(engine.Options{FS: mounted{FS: enginetest.Unsynced(), dir: filepath.Join(h.Root(), part)}})
		h.Check(h.BringBack(e, backups(t, h, e)[1].Name))
		for _, b := range backups(t, h, e) {
			if b.Kind == "pre-restore" {
				h.Check(h.BringBack(e, b.Name))
			}
		}
		if got := h.Contents(e); got != whole {
			t.Errorf("%s: the replaced store was not kept:\n%s", part, got)
		}
		h.Check(h.Erase(e, engine.ForgetRequest{Text: secret}))
		expectHealthy(t, e, part)
	}
}

func TestBackupWhileTheSnapshotsDiskIsAway(t *testing.T) {
	h, _ := history(t)
	dir := filepath.Join(h.Root(), "snapshots")
	h.Check(errors.Join(os.RemoveAll(dir), os.Symlink(filepath.Join(t.TempDir(), "away"), dir)))
	path, err := h.Backup(t.Context(), t.TempDir())
	h.Check(err)
	if err := h.BringBack(h.Engine, path); err == nil || !strings.Contains(err.Error(), "mount its disk") {
		t.Errorf("got the error %v", err)
	}
}

func TestABackupThatChangesBeforeItIsRestored(t *testing.T) {
	h, _ := history(t)
	other, s := history(t)
	plan := func(ref string) engine.RestorePlan {
		plan, err := h.PlanRestore(t.Context(), ref, false)
		h.Check(err)
		return plan
	}
	all := backups(t, h, h.Engine)
	erased, removed, merged := plan(all[0].Name), plan(all[1].Name), plan(other.Root())

	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Text: secret}))
	_, err := h.Restore(t.Context(), erased)
	if got := h.Contents(h.Engine); err != nil || !strings.Contains(got, "the key is [forgotten]") {
		t.Errorf("after a forget: %v\n%s", err, got)
	}

	h.Check(os.RemoveAll(all[1].Path))
	if _, err := h.Restore(t.Context(), removed); !errors.Is(err, engine.ErrNotFound) {
		t.Errorf("after a rotation: %v", err)
	}

	for packs(other) > 1 {
		s.Assistant("more")
		other.Refresh()
	}
	_, err = h.Restore(t.Context(), merged)
	if got := h.Contents(h.Engine); err != nil || !strings.Contains(got, "more") {
		t.Errorf("after a merge in the other root: %v\n%s", err, got)
	}
}

func TestMergingARootThatCompactsMeanwhile(t *testing.T) {
	h := enginetest.New(t)
	other, s := history(t)
	compact := sync.OnceFunc(func() {
		for packs(other) > 1 {
			s.Assistant("more")
			other.Refresh()
		}
	})
	e := h.Open(engine.Options{Progress: func(engine.Progress) { compact() }})
	report, err := e.ImportBackup(t.Context(), other.Root())
	if got := h.Contents(e); err != nil || report.Damage != "" || got != other.Contents(other.Engine) {
		t.Errorf("%+v, %v\n%s", report, err, got)
	}
}

func TestSnapshotsFromTheFutureHoldNoSlot(t *testing.T) {
	h, s := history(t)
	h.Env["CTX_BACKUP_KEEP"] = "2"
	for i, b := range backups(t, h, h.Engine) {
		h.Check(os.Rename(b.Path, filepath.Join(h.Root(), "snapshots", fmt.Sprintf("299%d0101T000000.000Z", 9-i))))
	}
	h.Check(h.SnapshotIfDue(t.Context()))
	s.Assistant("news")
	h.Refresh()
	h.Check(h.SnapshotIfDue(t.Context()))
	all := backups(t, h, h.Engine)
	if len(all) != 2 || all[0].Taken.Year() != 2999 {
		t.Fatalf("want one snapshot from now, in the place of the older one from the future: %+v", all)
	}
	plan, err := h.PlanRestore(t.Context(), filepath.Join(h.Root(), "snapshots"), false)
	if err != nil || plan.From.Name != all[1].Name {
		t.Errorf("the folder stands for %s: %v", plan.From.Name, err)
	}
	h.Check(h.Snapshot(t.Context()))
	all = backups(t, h, h.Engine)
	if len(all) != 2 || time.Until(all[0].Taken) > time.Hour {
		t.Errorf("want two from now: %+v", all)
	}
}
