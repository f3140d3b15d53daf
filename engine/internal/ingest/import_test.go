package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/testenv"
	"ctx/segment/storage/vfs"
	"ctx/segment/storage/vfs/faultfs"
)

func statusOf(h *enginetest.Home) engine.Status {
	status, err := h.Status(context.Background())
	h.Check(err)
	return status
}

func TestASecondImportReadsOnlyNewBytes(t *testing.T) {
	h := enginetest.New(t)
	s := h.Transcript("a").User(strings.Repeat("long ", 10_000))
	h.Refresh()
	before := statusOf(h).Generation
	if report := h.Refresh(); report.Read != 0 || statusOf(h).Generation != before {
		t.Errorf("nothing changed, yet %+v", report)
	}
	s.Assistant("short")
	if report := h.Refresh(); report.Added != 1 || report.Bytes > 500 {
		t.Errorf("%+v", report)
	}
}

func TestRecordsOutliveTheirSource(t *testing.T) {
	for name, damage := range map[string]func(h *enginetest.Home, path string) error{
		"deleted": func(_ *enginetest.Home, path string) error { return os.Remove(path) },
		"emptied": func(_ *enginetest.Home, path string) error { return os.Truncate(path, 0) },
		"cut":     func(_ *enginetest.Home, path string) error { return os.Truncate(path, 300) },
		"moved":   func(_ *enginetest.Home, path string) error { return os.Rename(path, path+".jsonl") },
		"rewritten": func(_ *enginetest.Home, path string) error {
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			_, rest, _ := strings.Cut(string(data), "\n")
			return os.WriteFile(path, []byte(rest), 0o600)
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := enginetest.New(t)
			s := h.Transcript("a").User("aardvark").Assistant("bandicoot").User("capybara")
			h.Refresh()
			want, err := h.ShowSession(engine.ShowRequest{ID: "a"})
			h.Check(err)
			h.Check(damage(h, s.Path))
			h.Refresh()
			h.Check(h.Rebuild(t.Context(), ""))
			h.Refresh()
			if got, err := h.ShowSession(engine.ShowRequest{ID: "a"}); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, %v\nwant %+v", got, err, want)
			}
			h.ExpectSessions(t, enginetest.Query("aardvark"), "a")
			loc, err := h.LocateSession(t.Context(), "a", "")
			h.Check(err)
			if loc.SourceExists != (name != "deleted") {
				t.Errorf("%+v", loc)
			}
		})
	}
}

func TestAChangedEventKeepsItsEarlierRevision(t *testing.T) {
	h := enginetest.New(t)
	s := h.Transcript("a").User("first wording").Assistant("reply")
	h.Refresh()
	data, err := os.ReadFile(s.Path)
	h.Check(err)
	h.Check(os.WriteFile(s.Path, []byte(strings.Replace(string(data), "first", "second", 1)), 0o600))
	if report := h.Refresh(); report.Added != 0 || report.Revised != 1 {
		t.Errorf("%+v", report)
	}
	h.Check(h.Rebuild(t.Context(), engine.Lexical))
	hits := h.Find(engine.SearchRequest{Query: "wording", Events: true}).Results
	if len(hits) != 1 || hits[0].Outcome == nil {
		t.Fatalf("%+v", hits)
	}
	shown, err := h.ShowEvent(t.Context(), engine.ShowRequest{ID: hits[0].EventID.Short(), Revisions: true})
	h.Check(err)
	if len(shown.Events) != 2 || shown.Events[0].Text != "first wording" || !shown.Events[0].Superseded || shown.Events[1].Sequence != 1 {
		t.Errorf("%+v", shown.Events)
	}
}

func TestARepeatedRecordIDHidesNothingAndIsNamed(t *testing.T) {
	h := enginetest.New(t)
	s := h.Transcript("a").User("aardvark")
	line, err := os.ReadFile(s.Path)
	h.Check(err)
	s.Raw(string(line)).Raw(strings.Replace(string(line), "aardvark", "buffalo", 1))
	h.Refresh()
	h.ExpectSessions(t, enginetest.Query("aardvark"), "a")
	h.ExpectSessions(t, enginetest.Query("buffalo"), "a")
	status, err := h.Status(t.Context())
	h.Check(err)
	if status.Events != 2 || len(status.Refresh.Troubled) != 1 || status.Refresh.Troubled[0].Problems[0].Count != 1 {
		t.Errorf("%+v", status)
	}
}

func TestABadLineCostsOnlyItselfAndIsNamed(t *testing.T) {
	h := enginetest.New(t)
	bad := h.Transcript("bad").User("before").Raw("{\"type\":\"user\",\"mess\n").User("after")
	h.Transcript("good").User("elsewhere")
	h.Refresh()
	status := statusOf(h)
	if troubled := status.Refresh.Troubled; status.Events != 3 || len(troubled) != 1 || troubled[0].Path != bad.Path || troubled[0].Problems[0].Cause == "" {
		t.Errorf("%+v", status)
	}
}

func TestEveryRootSeenIsRemembered(t *testing.T) {
	h, other := enginetest.New(t), enginetest.New(t)
	h.Transcript("default").User("wombat")
	s := other.Transcript("override").User("wombat")
	h.Env["CLAUDE_CONFIG_DIR"] = filepath.Join(other.Dir, ".claude")
	h.Refresh()
	delete(h.Env, "CLAUDE_CONFIG_DIR")
	s.Assistant("numbat")
	h.Refresh()
	h.ExpectSessions(t, enginetest.Query("numbat"), "override")
	if got := h.Sessions(enginetest.Query("wombat")); len(got) != 2 {
		t.Errorf("got %q", got)
	}
}

// One session in several large files must not be doubled by the parallel workers.
func TestTwinSourcesAreStoredOnce(t *testing.T) {
	h := enginetest.New(t)
	s := h.Transcript("a")
	for i := range 30 {
		s.Run(fmt.Sprint("step ", i), strings.Repeat("output ", 15_000), true)
	}
	for _, folder := range []string{"q", "r", "s"} {
		h.Check(os.CopyFS(filepath.Join(h.Dir, ".claude", "projects", folder), os.DirFS(filepath.Dir(s.Path))))
	}
	if report := h.Refresh(); report.Added != 60 || report.Read != 4 || statusOf(h).Events != 60 {
		t.Errorf("%+v", report)
	}
	if report := h.Refresh(); report.Read != 0 {
		t.Errorf("%+v", report)
	}
}

// Whichever worker a session falls to, it gets the events of every file, and no
// cursor is stored before them.
func TestSessionsSpreadOverFilesSurviveAFailureAtAnyStep(t *testing.T) {
	h := enginetest.New(t)
	const files, sessions = 6, 4
	for file := range files {
		var text []byte
		for i := range sessions {
			text = fmt.Appendf(text, `{"type":"user","sessionId":"s%d","uuid":"%d-%d","message":{"content":"said"},"bulk":"%s"}`+"\n",
				(file+i)%sessions, file, i, strings.Repeat("x", 400_000))
		}
		h.Transcript(fmt.Sprint("file", file)).Raw(string(text))
	}
	for step, fired := 0, true; fired; step++ {
		root, fs := h.Clone(), faultfs.New(faultfs.Modes()[0], step)
		_, _ = h.Open(engine.Options{DataRoot: root, FS: fs}).Import(t.Context(), engine.ImportRequest{})
		fired = fs.Fired()
		e := h.Open(engine.Options{DataRoot: root, FS: enginetest.Unsynced()})
		report, err := e.Import(t.Context(), engine.ImportRequest{})
		h.Check(err)
		status, err := e.Status(t.Context())
		h.Check(err)
		if status.Sessions != sessions || status.Events != files*sessions || !fired && report.Read > 0 {
			t.Fatalf("step %d: %+v after %+v", step, status, report)
		}
	}
}

type readOnlyFS struct{ vfs.OS }

func (readOnlyFS) Create(string) (vfs.File, error) { return nil, syscall.EROFS }

func TestASearchThatCannotWriteAnswersAndSaysHowFreshItIs(t *testing.T) {
	h := enginetest.New(t)
	s := h.Transcript("a").User("pangolin")
	h.Refresh()
	s.Assistant("pangolin again")
	sandboxed := h.Open(engine.Options{FS: readOnlyFS{}})
	resp, err := sandboxed.Search(t.Context(), enginetest.Query("pangolin"))
	h.Check(err)
	if len(resp.Results) != 1 || resp.Freshness.State != engine.Stale || resp.Freshness.PublishedAt.IsZero() {
		t.Errorf("%+v", resp)
	}
	resp, err = h.Search(t.Context(), enginetest.Query("again"))
	h.Check(err)
	if len(resp.Results) != 1 || resp.Freshness.State != engine.Current {
		t.Errorf("a search that can write should catch up: %+v", resp)
	}
}

func TestThePublicArchiveImportsWithoutProblems(t *testing.T) {
	h := enginetest.Over(t, testenv.Unpack(t, "data", "public-histories.tar.zst"))
	h.Refresh()
	if status := statusOf(h); len(status.Refresh.Troubled) > 0 || status.Sessions < 200 {
		t.Errorf("%+v", status)
	}
}

// However history is split into imports, merged or rebuilt, it gives the same answers.
func TestAnswersDoNotDependOnHowHistoryArrived(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("cache lock retry push merge flaky build token")), 1, 6)
	for seed := range 6 {
		grown := enginetest.New(t)
		sessions := []*enginetest.Transcript{grown.Transcript("a"), grown.Transcript("b"), grown.Transcript("c")}
		for step, choice := range rapid.SliceOfN(rapid.IntRange(0, 17), 30, 50).Example(seed) {
			text := strings.Join(words.Example(100*seed+step), " ")
			s := sessions[choice%3]
			switch choice / 3 % 3 {
			case 0:
				s.User(text)
			case 1:
				s.Assistant(text)
			default:
				s.Run("make", text, step%2 == 0)
			}
			if choice < 9 {
				grown.Refresh()
			}
		}
		grown.Refresh()
		atOnce := enginetest.Over(t, grown.Dir)
		atOnce.Refresh()
		for _, when := range []string{"grown", "rebuilt"} {
			for _, req := range []engine.SearchRequest{enginetest.Query("cache lock"), {Query: `"retry push"`, Events: true}, {Query: "flaky", Sort: "time", Events: true}} {
				if got, want := grown.Find(req).Results, atOnce.Find(req).Results; !reflect.DeepEqual(got, want) {
					t.Fatalf("seed %d, %s, %q:\n got %+v\nwant %+v", seed, when, req.Query, got, want)
				}
			}
			grown.Check(grown.Rebuild(t.Context(), engine.Lexical))
		}
	}
}

// A batch has a fixed share of memory, so a large source is published in parts.
func TestALongImportShowsProgressAndResumes(t *testing.T) {
	h := enginetest.New(t)
	s, output := h.Transcript("a"), []byte(nil)
	const calls, words = 30, 30_000
	for call := range calls {
		output = output[:0]
		for word := range words { // all different, to fill the batch soon
			output = fmt.Appendf(output, "%07d                         ", call*words+word)
		}
		s.Run("cat", string(output), true)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	first := h.Open(engine.Options{Progress: func(engine.Progress) {
		if statusOf(h).Events > 0 {
			interrupt()
		}
	}})
	if _, err := first.Import(ctx, engine.ImportRequest{}); !errors.Is(err, context.Canceled) {
		t.Fatalf("no part was published before the end: %v", err)
	}
	kept := int(statusOf(h).Events)
	if report := h.Refresh(); report.Added != 2*calls-kept || report.Added == 0 || report.Bytes > int64((report.Added/2+2)*len(output)) {
		t.Errorf("with %d events kept: %+v", kept, report)
	}
}
