package snapshot_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"ctx/engine"
	"ctx/engine/enginetest"
)

func TestSnapshotsShareRealCopiesAndRotate(t *testing.T) {
	h, s := history(t)
	h.Check(h.SnapshotIfDue(t.Context()))
	if n := len(backups(t, h, h.Engine)); n != 2 {
		t.Fatalf("%d snapshots, though none was due", n)
	}
	kept, err := h.Backup(t.Context(), "")
	h.Check(err)
	for range 6 {
		h.Check(h.Snapshot(t.Context()))
	}
	all := backups(t, h, h.Engine)
	if len(all) != 6 || all[5].Path != kept {
		t.Fatalf("want five and the backup: %+v", all)
	}
	for _, path := range livePacks(h) {
		live, _ := os.Stat(path)
		a, _ := os.Stat(filepath.Join(all[0].Path, live.Name()))
		b, _ := os.Stat(filepath.Join(all[1].Path, live.Name()))
		if os.SameFile(live, a) || !os.SameFile(a, b) {
			t.Errorf("%s should be shared among snapshots, and not with the store", path)
		}
	}
	s.Assistant("news")
	h.Refresh()
	h.Check(os.Rename(all[0].Path, filepath.Join(filepath.Dir(kept), "20200101T000000.000Z")))
	for _, b := range all[1:] {
		h.Check(os.RemoveAll(b.Path))
	}
	if d, _ := h.Doctor(t.Context(), false); !strings.Contains(fmt.Sprint(d.Checks), "no backup newer than 24 hours") || !d.Healthy {
		t.Errorf("doctor: %+v", d)
	}
	for want, interval := range []string{"0", "1800"} {
		h.Env["CTX_BACKUP_INTERVAL_SECS"] = interval
		h.Check(h.SnapshotIfDue(t.Context()))
		if len(backups(t, h, h.Engine)) != want+1 {
			t.Errorf("interval %s: %+v", interval, backups(t, h, h.Engine))
		}
	}
}

func TestSnapshotsAndForgetsWhileWritesGoOn(t *testing.T) {
	h, s := history(t)
	var writer errgroup.Group
	other := quick(h, h.Root())
	writer.Go(func() (err error) {
		for i := 0; i < 40 && err == nil; i++ {
			s.Assistant(fmt.Sprint("line ", i, " has qqword", i%8, "."))
			_, err = other.Import(t.Context(), engine.ImportRequest{})
		}
		return err
	})
	for i := range 8 {
		h.Check(h.Snapshot(t.Context()))
		h.Check(h.Erase(h.Engine, engine.ForgetRequest{Text: fmt.Sprint("qqword", i)}))
	}
	h.Check(writer.Wait())
	expectHealthy(t, h.Engine, "at the end")
	if files := h.Holding(h.Root(), "qqword"); files != nil || strings.Count(h.Contents(h.Engine), "has [forgotten].") != 40 {
		t.Errorf("%v\n%s", files, h.Contents(h.Engine))
	}
}

func TestSessionsOutliveTheirTranscripts(t *testing.T) {
	h, _ := history(t)
	want, longLived := h.Contents(h.Engine), quick(h, h.Root())
	h.Check(os.RemoveAll(filepath.Join(h.Dir, ".claude")))
	h.Refresh()
	h.Check(h.Rebuild(t.Context(), ""))
	_, err := h.Repair(t.Context())
	h.Check(err)
	if status, _ := h.Status(t.Context()); h.Contents(longLived) != want || status.Refresh.Gone != 4 {
		t.Errorf("%+v\n%s", status, h.Contents(longLived))
	}
	h.Check(h.BringBack(h.Engine, backups(t, h, h.Engine)[1].Name))
	if got := h.Contents(longLived); got == want || got != h.Contents(h.Engine) {
		t.Errorf("an open engine missed the restore:\n%s", got)
	}
}

func TestMergingTwoMachinesGivesBothTheSameHistory(t *testing.T) {
	laptop, _ := history(t)
	desk, s := history(t)
	s.Assistant("only on the desk")
	laptop.Transcript("c").User("only on the laptop")
	laptop.Refresh()
	desk.Refresh()
	note := filepath.Join(t.TempDir(), "note.md")
	for i, text := range []string{"# A\nold\n# B\ndropped", "# A\nnew"} {
		h := []*enginetest.Home{laptop, desk}[i]
		h.Check(os.WriteFile(note, []byte(text), 0o600))
		_, err := h.AddNotes(t.Context(), engine.NoteRequest{Path: note, Source: "plan"})
		h.Check(err)
	}
	for round, want := range []int{1, 0} {
		for _, pair := range [][2]*enginetest.Home{{desk, laptop}, {laptop, desk}} {
			report, err := pair[0].ImportBackup(t.Context(), pair[1].Root())
			if err != nil || report.Added != want || round > 0 && report.Revised > 0 {
				t.Errorf("round %d: %+v, %v", round, report, err)
			}
		}
	}
	found := func(word string) int { return len(laptop.Find(engine.SearchRequest{Query: word}).Results) }
	if got := laptop.Contents(laptop.Engine); got != desk.Contents(desk.Engine) || found("dropped") != 0 || found("new") != 1 {
		t.Errorf("laptop:\n%s\ndesk:\n%s", got, desk.Contents(desk.Engine))
	}
}

// Each folder in testdata was written by an earlier release, from the demo's sample. None is ever changed.
func TestEarlierStoresAndBackupsOpenWhole(t *testing.T) {
	releases, _ := filepath.Glob("testdata/v*")
	if len(releases) == 0 {
		t.Fatal("no release in testdata")
	}
	for _, release := range releases {
		h := enginetest.New(t)
		want, err := os.ReadFile(filepath.Join(release, "contents.txt"))
		h.Check(err)
		backup, _ := filepath.Abs(filepath.Join(release, "backup"))
		opened, rebuilt, restored := quick(h, t.TempDir()), quick(h, t.TempDir()), quick(h, t.TempDir())
		for _, e := range []*engine.Engine{opened, rebuilt} {
			h.Check(os.CopyFS(e.Root(), os.DirFS(filepath.Join(release, "store"))))
		}
		_, err = opened.Import(t.Context(), engine.ImportRequest{}) // which rebuilds an index of another version
		h.Check(err)
		h.Check(rebuilt.Rebuild(t.Context(), ""))
		h.Check(h.BringBack(restored, backup))
		_, err = h.ImportBackup(t.Context(), backup)
		h.Check(err)
		for i, e := range []*engine.Engine{opened, rebuilt, restored, h.Engine} {
			expectHealthy(t, e, release)
			for line := range strings.Lines(string(want)) {
				id, text, _ := strings.Cut(strings.TrimSpace(line), " ")
				shown, err := e.ShowEvent(t.Context(), engine.ShowRequest{ID: id})
				if err != nil || !strings.Contains(fmt.Sprint(shown.Events), text) {
					t.Errorf("%s, way %d: %s: %v", release, i, line, err)
				}
			}
			if status, _ := e.Status(t.Context()); int(status.Events) != strings.Count(string(want), "\n") {
				t.Errorf("%s, way %d: %d events", release, i, status.Events)
			}
			if list, err := e.Projects(t.Context()); err != nil || len(list.Projects) == 0 {
				t.Errorf("%s, way %d: the sessions gained no project: %v", release, i, err)
			}
		}
	}
}
