package ledger_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/config"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
	"ctx/vector/modeltest"
)

func expectGone(t *testing.T, h *enginetest.Home, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if files := h.Holding(h.Root(), text); files != nil {
			t.Errorf("%q is still in %q", text, files)
		}
	}
}

// everywhere puts the history in a snapshot and a pre-restore copy, and returns an outside backup.
func everywhere(t *testing.T, h *enginetest.Home) string {
	t.Helper()
	h.Refresh()
	h.Check(h.Snapshot(t.Context()))
	outside, err := h.Backup(t.Context(), t.TempDir())
	h.Check(err)
	h.Check(h.BringBack(h.Engine, outside))
	h.Check(h.Complete(t.Context()))
	return outside
}

// tryToBringBack reads every source again under a new name, merges a backup and restores it.
func tryToBringBack(t *testing.T, h *enginetest.Home, backup string, check func()) {
	t.Helper()
	check()
	projects := filepath.Join(h.Dir, ".claude", "projects")
	h.Check(os.Rename(filepath.Join(projects, "p"), filepath.Join(projects, "moved")))
	h.Refresh()
	check()
	_, err := h.ImportBackup(t.Context(), backup)
	h.Check(err)
	check()
	h.Check(os.RemoveAll(filepath.Join(h.Root(), "search")))
	h.Check(h.BringBack(h.Engine, backup))
	check()
}

func TestTextGoesFromEveryRecordAndStaysOut(t *testing.T) {
	const secret, head = `qwzxvkjp<"é😀\tail`, "qwzxv"
	h := enginetest.New(t)
	s := h.Transcript("s").User(strings.Repeat("x", 110)+secret).Run("login '"+secret+"'", "sent "+secret+" twice "+secret, true)
	s.Raw(`{"type":"custom-title","sessionId":"s","customTitle":"about qwzxvkjp<\"\u00e9\ud83d\ude00\\tail"}` + "\n")
	s.Raw(`{"type":"from-the-future","sessionId":"s","body":"{\"k\":\"qwzxvkjp<\\\"é😀\\\\tail\"}"}` + "\n")
	h.Transcript("other").User("an innocent walrus")
	note := filepath.Join(t.TempDir(), "note.md")
	for _, text := range []string{"# " + secret + "\nfirst draft", "# Clean\nsecond draft"} {
		h.Check(os.WriteFile(note, []byte(text), 0o600))
		_, err := h.AddNotes(t.Context(), engine.NoteRequest{Path: note, Source: "label " + secret})
		h.Check(err)
	}
	outside := everywhere(t, h)
	if len(h.Holding(h.Root(), head)) < 3 {
		t.Fatal("the test does not see the text")
	}
	before, _ := h.Status(t.Context())
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Text: " " + secret + "\n"}))
	if after, _ := h.Status(t.Context()); after.Events != before.Events || after.Derived[0] != before.Derived[0] {
		t.Errorf("records moved: %+v became %+v", before, after)
	}
	s.Assistant("new line with " + secret)
	h.Refresh()
	if text := h.Contents(h.Engine); !strings.Contains(text, "new line with [forgotten]") || !strings.Contains(text, "sent [forgotten] twice [forgotten]") {
		t.Errorf("the rest should stay:\n%s", text)
	}
	tryToBringBack(t, h, outside, func() { expectGone(t, h, head) })
	if got := h.Sessions(engine.SearchRequest{Query: "walrus"}); len(got) != 1 {
		t.Errorf("walrus: %v", got)
	}
}

func TestSessionTakesItsSubagentsRawLinesAndQuotes(t *testing.T) {
	h := enginetest.New(t)
	s := h.Transcript("doomed").Raw("{broken qqearly\n").User("qqrequest").Raw(`{"type":"odd","sessionId":"doomed","x":"qqraw"}` + "\n")
	subagent := func(name string) {
		sub := h.Transcript("doomed")
		sub.Path = filepath.Join(filepath.Dir(s.Path), "doomed", "subagents", "agent-"+name+".jsonl")
		sub.Raw(`{"type":"user","uuid":"u-` + name + `","isSidechain":true,"agentId":"` + name + `","sessionId":"doomed","message":{"role":"user","content":"qqchild"}}` + "\n")
	}
	subagent("a1")
	h.Transcript("asker").User("what happened").Run("ctx search thing", "qqrequest\nctx show session "+record.SessionID("claude", "doomed").Short(), true)
	outside := everywhere(t, h)
	plan, err := h.PlanForget(t.Context(), engine.ForgetRequest{Sessions: []string{"doomed"}})
	h.Check(err)
	if len(plan.Sessions) != 2 || len(plan.Backups) != 1 || plan.Copies != 3 {
		t.Errorf("plan: %+v", plan)
	}
	h.Check(h.Forget(t.Context(), plan))
	s.Assistant("qqlater").Raw(`{"type":"odd","sessionId":"doomed","x":"qqraw2"}` + "\n")
	subagent("a2")
	h.Refresh()
	tryToBringBack(t, h, outside, func() {
		expectGone(t, h, "qqearly", "qqrequest", "qqraw", "qqchild", "qqlater")
		if status, _ := h.Status(t.Context()); status.Sessions != 1 {
			t.Errorf("%d sessions", status.Sessions)
		}
	})
}

func TestPathGoesWithItsLastSession(t *testing.T) {
	h := enginetest.New(t)
	in := func(session, file string) *enginetest.Transcript {
		s := h.Transcript(session)
		s.Path = filepath.Join(filepath.Dir(s.Path), file+".jsonl")
		return s
	}
	s := in("doomed", "qqpath").User("a request")
	in("empty", "qqempty").Raw(`{"type":"file-history-snapshot"}` + "\n")
	in("sharer", "shared").User("goes")
	in("stayer", "shared").User("stays")
	outside := everywhere(t, h)
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Sessions: []string{"doomed", "sharer"}}))
	if report, err := h.Import(t.Context(), engine.ImportRequest{}); err != nil || report.Read != 0 {
		t.Errorf("an unchanged source was read again: %+v, %v", report, err)
	}
	s.Assistant("it goes on")
	h.Refresh()
	tryToBringBack(t, h, outside, func() {
		expectGone(t, h, "qqpath", "qqempty")
		if at, err := h.LocateSession(t.Context(), "stayer", ""); err != nil || filepath.Base(at.Path) != "shared.jsonl" {
			t.Errorf("the session that stays is at %q: %v", at.Path, err)
		}
	})
}

func TestForksAreNamedAndKept(t *testing.T) {
	h := enginetest.New(t)
	s := h.Transcript("first").User("shared turn")
	turns, err := os.ReadFile(s.Path)
	h.Check(err)
	h.Transcript("fork").Raw(strings.ReplaceAll(string(turns), `"sessionId":"first"`, `"sessionId":"fork"`)).User("its own turn")
	h.Refresh()
	plan, err := h.PlanForget(t.Context(), engine.ForgetRequest{Sessions: []string{"first"}})
	h.Check(err)
	h.Check(h.Forget(t.Context(), plan))
	if got := h.Sessions(engine.SearchRequest{Query: "shared"}); len(plan.Forks) != 1 || len(got) != 1 || got[0] != "fork" {
		t.Errorf("forks %+v, found %v", plan.Forks, got)
	}
}

func TestWorkspaceTakesSessionsThatWereNotImportedYet(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").In("/work/acme").User("qqknown")
	h.Transcript("b").In("/work/acme2").User("neighbour")
	h.Refresh()
	h.Transcript("c").In("/work/acme/sub").User("qqunseen")
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Workspace: "acme"}))
	h.Refresh()
	expectGone(t, h, "qqknown", "qqunseen")
	if got := h.Sessions(engine.SearchRequest{Query: "neighbour"}); len(got) != 1 {
		t.Errorf("neighbour: %v", got)
	}
}

func TestExcludedWorkspaceIsLeftOutUntilItIsNot(t *testing.T) {
	h := enginetest.New(t)
	exclude := func(list string) {
		h.Check(os.WriteFile(config.Path(h.Root()), []byte("[import]\nexclude = ["+list+"]"), 0o600))
		h.Refresh()
	}
	s := h.Transcript("a").In("/work/acme/sub").Raw("{broken qqraw\n").User("qqfirst")
	h.Transcript("b").In("/work/acme2").User("neighbour")
	h.Transcript("c").In("/src/Named").User("qqnamed")
	exclude(`"/work/acme/", "named"`)
	s.In("/elsewhere").User("qqsecond").Raw(`{"type":"odd","sessionId":"a","x":"qqraw"}` + "\n")
	h.Refresh()
	expectGone(t, h, "qqfirst", "qqsecond", "qqraw", "qqnamed")
	exclude(`"named"`)
	if status, _ := h.Status(t.Context()); status.Sessions != 2 || status.Events != 3 {
		t.Errorf("%d sessions, %d events", status.Sessions, status.Events)
	}
}

func TestOnlyTheForgottenVectorsGo(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("one thing")
	h.Transcript("b").User("another thing").Assistant("and more")
	h.Refresh()
	h.Check(h.InstallModel(t.Context(), modeltest.Tiny(t, 1)))
	h.Check(h.Complete(t.Context()))
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Sessions: []string{record.SessionID("claude", "a").String()}}))
	resp := h.Find(engine.SearchRequest{Query: "one thing", Backend: engine.Semantic})
	if c := resp.Retrieval.Coverage; len(resp.Results) != 1 || c.Covered != 2 || c.Total != 2 {
		t.Errorf("%+v, %+v", resp.Results, c)
	}
}

func TestBatchBuiltBeforeAForgetIsNotPublished(t *testing.T) {
	h := enginetest.New(t)
	store := archive.Open(vfs.OS{}, h.Root())
	defer store.Close()
	err := store.Write(func(w *archive.Writer) error {
		w.Session(&record.Session{Provider: "claude", Native: "s"}).Add(record.NewID("e"), &record.Event{Type: record.Message, Text: "qqsecret"})
		h.Check(h.Erase(h.Engine, engine.ForgetRequest{Text: "qqsecret"}))
		if drafts, _ := filepath.Glob(filepath.Join(store.Dir(), vfs.TempPrefix+"*")); drafts != nil {
			t.Errorf("drafts are left: %v", drafts)
		}
		return w.Commit(t.Context())
	})
	if !errors.Is(err, archive.ErrConflict) {
		t.Errorf("got %v", err)
	}
	expectGone(t, h, "qqsecret")
}

// meddler runs a function when a draft is first created in a folder.
type meddler struct {
	vfs.OS
	folder string
	meddle func()
}

func (m *meddler) Create(path string) (vfs.File, error) {
	if meddle := m.meddle; meddle != nil && filepath.Base(filepath.Dir(path)) == m.folder {
		m.meddle = nil
		meddle()
	}
	return m.OS.Create(path)
}

func TestWorkBegunBeforeAForgetDoesNotUndoIt(t *testing.T) {
	for _, product := range []string{engine.Lexical, engine.Semantic, engine.Attribution} {
		h := enginetest.New(t)
		h.Transcript("a").User("qqsecret").Call("Write", map[string]string{"file_path": "/work/project/qqsecret.go", "content": "package main\n"}).Result("ok", true)
		h.Refresh()
		h.Check(h.InstallModel(t.Context(), modeltest.Tiny(t, 1)))
		fs := &meddler{folder: product, meddle: func() { h.Check(h.Erase(h.Engine, engine.ForgetRequest{Workspace: "project"})) }}
		h.Check(h.Open(engine.Options{FS: fs}).Rebuild(t.Context(), product))
		if vectors, _ := filepath.Glob(filepath.Join(h.Root(), "search", "semantic", "*.*")); fs.meddle != nil || vectors != nil {
			t.Errorf("%s: no forget ran, or vectors are left: %v", product, vectors)
		}
		expectGone(t, h, "qqsecret")
	}
}

// Claude Code writes a line again after some resumes.
func TestARepeatOfALineThatLostSomeTextIsStillARepeat(t *testing.T) {
	h := enginetest.New(t)
	s := h.Transcript("s").User("the password is qwzxvkjp")
	line, err := os.ReadFile(s.Path)
	h.Check(err)
	h.Refresh()
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Text: "qwzxvkjp"}))
	s.Raw(string(line)).Raw(string(line))
	h.Refresh()
	if status, err := h.Status(t.Context()); err != nil || status.Events != 1 || len(status.Refresh.Troubled) > 0 {
		t.Errorf("%+v, %v", status, err)
	}
}

// The cursor of a source that speaks of another worker's session is stored at the end, by another Writer.
func TestPathStaysOutOfAParallelImport(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	h := enginetest.New(t)
	h.Transcript("doomed").User("a request")
	h.Refresh()
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Sessions: []string{"doomed"}}))
	for file := range 8 {
		h.Transcript(fmt.Sprint("qqpath", file)).Raw(fmt.Sprintf(
			`{"type":"user","sessionId":"doomed","uuid":"%d","message":{"content":"said"},"bulk":"%s"}`+"\n", file, strings.Repeat("x", 2<<20)))
	}
	h.Refresh()
	expectGone(t, h, "qqpath")
}
