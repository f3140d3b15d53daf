package resume_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/record"
	"ctx/engine/remedy"
	"ctx/engine/testenv"
	"ctx/segment/storage/vfs"
)

const (
	originID = "0b8f6c1e-3a52-4d7e-9c41-5e2f8a7b6d10"
	token    = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1zC3"
)

// scene is a home with one imported Claude Code session, and an engine whose working folder is another.
type scene struct {
	*enginetest.Home
	t             *testing.T
	origin        *enginetest.Transcript
	project, here string
}

func realTemp(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func emptyScene(t *testing.T) *scene {
	s := &scene{Home: enginetest.New(t), t: t, project: realTemp(t), here: realTemp(t)}
	s.Engine = s.Open(engine.Options{Dir: s.here})
	return s
}

func newScene(t *testing.T) *scene {
	s := emptyScene(t)
	s.origin = s.Transcript(originID).In(s.project).User("feed the walrus with "+token).
		Call("Write", map[string]string{"file_path": "diet.txt", "content": "herring\n"}).Result("written", true).
		Run("weigh", "nine hundred kilograms", true).Assistant("The walrus prefers herring.")
	s.keep()
	return s
}

// keep imports everything, with its originals.
func (s *scene) keep() {
	s.t.Helper()
	s.Refresh()
	sessions, err := s.ListSessionsContext(s.t.Context(), engine.ListRequest{})
	s.Check(err)
	for _, session := range sessions.Sessions {
		if _, err := s.Originals(s.t.Context(), engine.OriginalRequest{ID: session.ID.String()}); !errors.Is(err, engine.ErrNotFound) {
			s.Check(err)
		}
	}
}

func (s *scene) resume(req engine.ResumeRequest, want engine.ResumePlan) engine.ResumePlan {
	s.t.Helper()
	plan, err := s.Resume(s.t.Context(), req)
	s.Check(err)
	if plan.Way != want.Way || want.Cwd != "" && plan.Cwd != want.Cwd {
		s.t.Fatalf("got %+v, want %+v", plan, want)
	}
	return plan
}

func (s *scene) read(path string) string {
	s.t.Helper()
	text, err := os.ReadFile(path)
	s.Check(err)
	return string(text)
}

func (s *scene) write(path, text string) {
	s.t.Helper()
	s.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	s.Check(os.WriteFile(path, []byte(text), 0o600))
}

func transcriptOf(plan engine.ResumePlan) string { return plan.Written[len(plan.Written)-1] }

// goOn adds a turn to a transcript that was written for Claude Code.
func (s *scene) goOn(plan engine.ResumePlan, request string) {
	s.SetClock(time.Now().Add(time.Minute))
	own := s.Transcript(plan.ProviderSessionID).In(plan.Cwd)
	own.Path = transcriptOf(plan)
	own.User(request).Assistant("Done.")
	s.keep()
}

func (s *scene) hits(word string) int {
	s.t.Helper()
	found := s.Find(engine.SearchRequest{Query: word, Events: true})
	if len(found.Corrections) > 0 {
		return 0
	}
	return len(found.Results)
}

func (s *scene) forget(req engine.ForgetRequest) engine.ForgetPlan {
	s.t.Helper()
	plan, err := s.PlanForget(s.t.Context(), req)
	s.Check(err)
	s.Check(s.Forget(s.t.Context(), plan))
	return plan
}

// rebuiltInClaude empties the transcript, so that its id is taken and a new one is needed.
func (s *scene) rebuiltInClaude() engine.ResumePlan {
	s.t.Helper()
	s.write(s.origin.Path, "")
	return s.resume(engine.ResumeRequest{ID: originID, Here: true}, rebuilt)
}

var (
	reopened = engine.ResumePlan{Way: engine.Reopened}
	restored = engine.ResumePlan{Way: engine.Restored}
	rebuilt  = engine.ResumePlan{Way: engine.Rebuilt}
	briefed  = engine.ResumePlan{Way: engine.Briefed}
)

func TestLiveSessionIsReopenedAndNothingWritten(t *testing.T) {
	s := newScene(t)
	plan := s.resume(engine.ResumeRequest{ID: originID[:8]}, engine.ResumePlan{Way: engine.Reopened, Cwd: s.project})
	if !slices.Equal(plan.Command, []string{"claude", "--resume", originID}) || len(plan.Written) > 0 {
		t.Errorf("%+v", plan)
	}
}

func TestDeletedSessionIsPutBackExactly(t *testing.T) {
	s := newScene(t)
	sides := strings.TrimSuffix(s.origin.Path, ".jsonl")
	s.write(filepath.Join(sides, "tool-results", "big.txt"), "a long output")
	s.write(filepath.Join(sides, "memory", "CLAUDE.md"), "not the session's to plant")
	s.origin.User("and the seal?")
	s.keep()
	before := s.read(s.origin.Path)
	s.Check(os.RemoveAll(filepath.Dir(s.origin.Path)))

	plan := s.resume(engine.ResumeRequest{ID: originID}, restored)
	if len(plan.Written) != 2 || s.read(plan.Written[0]) != "a long output" || s.read(plan.Written[1]) != before || plan.Masked {
		t.Fatalf("%+v", plan)
	}
	if info, _ := os.Stat(plan.Written[1]); time.Since(info.ModTime()) > time.Hour {
		t.Error("the agent would delete it again as too old")
	}
	s.Refresh()
	if n := s.hits("kilograms"); n != 1 {
		t.Errorf("%d hits", n)
	}
	s.resume(engine.ResumeRequest{ID: originID}, reopened)
}

func TestOriginalThatIsCutOrBehindIsNotPutBack(t *testing.T) {
	for name, change := range map[string]func(*scene){
		"cut":    func(s *scene) { s.forget(engine.ForgetRequest{Text: "nine hundred kilograms"}) },
		"behind": func(s *scene) { s.origin.User("a later turn"); s.Refresh() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			change(s)
			s.Check(os.Remove(s.origin.Path))
			plan := s.resume(engine.ResumeRequest{ID: originID}, rebuilt)
			text := s.read(transcriptOf(plan))
			if plan.ProviderSessionID == originID || strings.Contains(text, "kilograms") == (name == "cut") || strings.Contains(text, "a later turn") != (name == "behind") {
				t.Errorf("%+v\n%s", plan, text)
			}
		})
	}
}

func TestOnlyAnotherAgentGetsItMasked(t *testing.T) {
	s := newScene(t)
	for _, agent := range []string{"codex", "gemini", "copilot"} {
		for e, want := range map[*engine.Engine]bool{s.Engine: false, s.Reveal(): true} {
			plan, err := e.Resume(t.Context(), engine.ResumeRequest{ID: originID, In: agent})
			s.Check(err)
			given := strings.Join(plan.Command, " ")
			if plan.Way == engine.Rebuilt {
				given = s.read(transcriptOf(plan))
			}
			if !strings.Contains(given, "prefers herring") || strings.Contains(given, token) != want || plan.Masked == want {
				t.Errorf("%s, revealing %v:\n%s", agent, want, given)
			}
		}
	}
	if !strings.Contains(s.read(transcriptOf(s.rebuiltInClaude())), token) {
		t.Error("its own agent has lost the credential")
	}
}

func TestInheritedTurnsCountOnceAndGoWithTheirOrigin(t *testing.T) {
	for _, agent := range []string{"claude", "codex", "gemini"} {
		t.Run(agent, func(t *testing.T) {
			s := newScene(t)
			s.write(s.origin.Path, "")
			plan := s.resume(engine.ResumeRequest{ID: originID, In: agent, Here: true}, rebuilt)
			s.keep()
			copied, err := s.LocateSession(t.Context(), plan.ProviderSessionID, "")
			s.Check(err)
			if s.hits("kilograms") != 1 || copied.EventCount != 1 || *copied.Parent != plan.From.ID || copied.Title != plan.From.Title || copied.Cwd != s.here {
				t.Errorf("%d hits, and the copy is %+v", s.hits("kilograms"), copied)
			}
			_, err = s.Originals(t.Context(), engine.OriginalRequest{ID: plan.ProviderSessionID})
			s.Check(err)

			listed := s.forget(engine.ForgetRequest{Sessions: []string{originID}}).Resumed
			if len(listed) != 1 || listed[0].Path != transcriptOf(plan) || listed[0].SessionID != copied.ID {
				t.Errorf("forget lists %+v", listed)
			}
			// A file that moves is read from its start.
			s.Check(os.Rename(transcriptOf(plan), strings.Replace(transcriptOf(plan), ".jsonl", "-moved.jsonl", 1)))
			s.keep()
			if _, err := s.Originals(t.Context(), engine.OriginalRequest{ID: plan.ProviderSessionID}); s.hits("kilograms")+s.hits("walrus") > 0 || err == nil {
				t.Error("the forgotten session is back")
			}
		})
	}
}

func TestCopyThatIsFirstReadAfterAnExclusion(t *testing.T) {
	s := newScene(t)
	plan := s.rebuiltInClaude()
	s.write(filepath.Join(s.Root(), "config.toml"), "[import]\nexclude = ['"+s.project+"']\n")
	s.goOn(plan, "now the narwhal")
	if _, err := s.Originals(t.Context(), engine.OriginalRequest{ID: plan.ProviderSessionID}); err == nil {
		t.Error("the copy's original holds the excluded turns")
	}
	if got := s.Sessions(engine.SearchRequest{Query: "kilograms"}); slices.Contains(got, plan.ProviderSessionID) || s.hits("narwhal") != 1 {
		t.Errorf("found in %v", got)
	}
}

func TestCopyOfACopyHasBothAndNotWhatCameLater(t *testing.T) {
	s := newScene(t)
	first := s.rebuiltInClaude()
	s.goOn(first, "now the narwhal")
	s.origin.User("meanwhile the beluga")
	second := s.resume(engine.ResumeRequest{ID: first.ProviderSessionID, In: "codex"}, rebuilt)
	text := s.read(transcriptOf(second))
	if !strings.Contains(text, "kilograms") || !strings.Contains(text, "narwhal") || strings.Contains(text, "beluga") || strings.Contains(text, token) {
		t.Error(text)
	}
	if listed := s.forget(engine.ForgetRequest{Text: "nine hundred kilograms"}).Resumed; len(listed) != 2 {
		t.Errorf("forget lists %+v", listed)
	}
}

func TestBriefComesBackAsANotice(t *testing.T) {
	s := newScene(t)
	brief := s.resume(engine.ResumeRequest{ID: originID, In: "opencode"}, briefed).Command[2]
	for _, want := range []string{"Goal:\n> feed the walrus", "Files changed:\n> diet.txt", "Where it stopped:\n> The walrus prefers herring."} {
		if !strings.Contains(brief, want) {
			t.Errorf("the brief lacks %q:\n%s", want, brief)
		}
	}
	s.Transcript("pasted").User("Read this first.\n" + brief + "\nThen count the narwhals.")
	// A mark that no handover bears out is only text.
	s.Transcript("forged").User((&record.Handover{From: record.SessionID("claude", originID), Time: 1}).Mark() + " the beluga")
	s.Refresh()
	if got := s.Sessions(engine.SearchRequest{Query: "herring"}); len(got) != 1 || s.hits("narwhals") != 1 || s.hits("beluga") != 1 {
		t.Errorf("found in %v", got)
	}
}

func TestStoredIDNeverBecomesAPathOrAFlag(t *testing.T) {
	for _, id := range []string{"../../escaped", "--dangerously-skip-permissions", "a b;c", "*"} {
		s := emptyScene(t)
		session := s.Transcript(id).In(s.project)
		session.Path = filepath.Join(s.Dir, ".claude", "projects", "p", "odd.jsonl")
		session.User("hello").Assistant("hi")
		s.keep()
		plan := s.resume(engine.ResumeRequest{ID: record.SessionID("claude", id).String()}, rebuilt)
		if slices.Contains(plan.Command, id) || filepath.Dir(filepath.Dir(transcriptOf(plan))) != filepath.Join(s.Dir, ".claude", "projects") {
			t.Errorf("%+v", plan)
		}
	}
}

// watchedFS calls before ahead of each link.
type watchedFS struct {
	vfs.OS
	before func(to string) error
}

func (w watchedFS) Link(from, to string) error {
	if err := w.before(to); err != nil {
		return err
	}
	return w.OS.Link(from, to)
}

func TestOriginIsRecordedFirstAndNoFileIsReplaced(t *testing.T) {
	for _, linkFails := range []error{nil, errors.ErrUnsupported} {
		s := newScene(t)
		var target string
		racing := s.Open(engine.Options{FS: watchedFS{before: func(to string) error {
			if !strings.HasSuffix(to, ".jsonl") {
				return nil
			}
			plan, err := s.PlanForget(t.Context(), engine.ForgetRequest{Sessions: []string{originID}})
			if err != nil || len(plan.Resumed) != 1 {
				t.Errorf("before the file is written, the copies are %+v (%v)", plan.Resumed, err)
			}
			target = to
			s.write(to, "the agent's own")
			return linkFails
		}}})
		_, err := racing.Resume(t.Context(), engine.ResumeRequest{ID: originID, In: "gemini"})
		left, _ := os.ReadDir(filepath.Dir(target))
		if !errors.Is(err, fs.ErrExist) || s.read(target) != "the agent's own" || len(left) != 1 {
			t.Errorf("%v, and the folder has %v", err, left)
		}
	}
}

func TestGeminiProjectIsNotAnothersOfTheSameName(t *testing.T) {
	s := newScene(t)
	taken := filepath.Join(s.Dir, ".gemini", "tmp", filepath.Base(s.project), ".project_root")
	s.write(taken, "/some/other")
	first := s.resume(engine.ResumeRequest{ID: originID, In: "gemini"}, rebuilt)
	second := s.resume(engine.ResumeRequest{ID: originID, In: "gemini"}, rebuilt)
	if first.Written[0] == taken || len(second.Written) != 1 || filepath.Dir(transcriptOf(first)) != filepath.Dir(transcriptOf(second)) {
		t.Errorf("%v, then %v", first.Written, second.Written)
	}
}

func TestGeminiSessionPutBackElsewhereKeepsItsPast(t *testing.T) {
	s := emptyScene(t)
	chat := filepath.Join(s.Dir, ".gemini", "tmp", "old", "chats", "session-2026-03-01T12-00-"+originID[:8]+".jsonl")
	s.write(filepath.Join(chat, "..", "..", ".project_root"), "/gone/project")
	s.write(chat, `{"sessionId":"`+originID+`","startTime":"2026-03-01T12:00:00Z"}
{"id":"1","timestamp":"2026-03-01T12:00:01Z","type":"user","content":[{"text":"feed the walrus"}]}
`)
	s.keep()
	s.Check(os.Remove(chat))
	path := transcriptOf(s.resume(engine.ResumeRequest{ID: originID, Here: true}, restored))
	s.write(path, s.read(path)+`{"id":"2","timestamp":"2026-03-02T12:00:00Z","type":"user","content":[{"text":"now the narwhal"}]}`+"\n")
	report := s.Refresh()
	session, err := s.LocateSession(t.Context(), originID, "")
	s.Check(err)
	inHere := func(word string) int {
		return len(s.Sessions(engine.SearchRequest{Query: word, Filter: engine.Filter{Workspace: s.here}}))
	}
	if report.Revised != 0 || session.Cwd != "/gone/project" || inHere("walrus") != 0 || inHere("narwhal") != 1 {
		t.Errorf("%d events were revised, and the session is in %s", report.Revised, session.Cwd)
	}
}

func TestSubagentStandsForItsParent(t *testing.T) {
	s := newScene(t)
	s.write(filepath.Join(strings.TrimSuffix(s.origin.Path, ".jsonl"), "subagents", "agent-a1.jsonl"),
		`{"type":"user","isSidechain":true,"agentId":"a1","sessionId":"`+originID+`","uuid":"u","message":{"content":"count the fish"}}`+"\n")
	if plan := s.resume(engine.ResumeRequest{ID: "a1"}, reopened); plan.ProviderSessionID != originID {
		t.Errorf("%+v", plan)
	}
}

func (s *scene) wantAdvice(req engine.ResumeRequest, want remedy.Action) {
	s.t.Helper()
	_, err := s.Resume(s.t.Context(), req)
	if got, _ := remedy.Of(err); got.Action != want {
		s.t.Fatalf("%v, with the remedy %v", err, got)
	}
}

func TestFolderThatIsGone(t *testing.T) {
	s := newScene(t)
	s.Check(os.Remove(s.project))
	s.wantAdvice(engine.ResumeRequest{ID: originID, In: "codex"}, remedy.ResumeHere)
	if vfs.Exists(filepath.Join(s.Dir, ".codex")) {
		t.Error("it wrote before it failed")
	}
	s.resume(engine.ResumeRequest{ID: originID, In: "codex", Here: true}, engine.ResumePlan{Way: engine.Rebuilt, Cwd: s.here})
}

func (s *scene) checkout(folder, remote string) {
	s.t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		testenv.Missing(s.t, err)
	}
	s.Check(os.RemoveAll(filepath.Join(folder, ".git")))
	s.Check(exec.Command("git", "init", "-q", folder).Run())
	s.Check(exec.Command("git", "-C", folder, "remote", "add", "origin", remote).Run())
}

func TestAnotherMachinesSession(t *testing.T) {
	there, s := emptyScene(t), emptyScene(t)
	there.checkout(there.project, "https://example.com/zoo/walrus")
	origin := there.Transcript(originID).In(there.project).User("feed the walrus").Assistant("Fed.")
	there.keep()
	_, err := s.ImportBackup(t.Context(), there.Root())
	s.Check(err)

	// Here the same path is another repository.
	s.checkout(there.project, "https://example.com/bank/ledger")
	s.wantAdvice(engine.ResumeRequest{ID: originID}, remedy.ResumeHere)

	s.checkout(s.here, "git@example.com:zoo/walrus.git")
	plan := s.resume(engine.ResumeRequest{ID: originID}, engine.ResumePlan{Way: engine.Restored, Cwd: s.here})
	if !plan.Elsewhere || !strings.HasPrefix(transcriptOf(plan), s.Dir) || s.read(transcriptOf(plan)) != s.read(origin.Path) {
		t.Errorf("%+v", plan)
	}

	// The other machine goes on, so the file here is behind.
	hourAgo := time.Now().Add(-time.Hour)
	s.Check(os.Chtimes(transcriptOf(plan), hourAgo, hourAgo))
	there.SetClock(hourAgo.Add(time.Minute))
	origin.User("now the narwhal")
	there.keep()
	_, err = s.ImportBackup(t.Context(), there.Root())
	s.Check(err)
	if plan := s.resume(engine.ResumeRequest{ID: originID}, rebuilt); !strings.Contains(s.read(transcriptOf(plan)), "narwhal") {
		t.Error("the later turn is missing")
	}
}

func TestHandoverTravelsWithAMerge(t *testing.T) {
	there, s := newScene(t), emptyScene(t)
	plan := there.rebuiltInClaude()
	there.goOn(plan, "now the narwhal")
	_, err := s.ImportBackup(t.Context(), there.Root())
	s.Check(err)
	s.resume(engine.ResumeRequest{ID: plan.ProviderSessionID, Here: true}, restored)
	s.Refresh()
	if s.hits("kilograms") != 1 || s.hits("narwhal") != 1 {
		t.Errorf("%d and %d hits", s.hits("kilograms"), s.hits("narwhal"))
	}
}

func TestAgentThatCannotBeStarted(t *testing.T) {
	s := newScene(t)
	t.Setenv("PATH", t.TempDir())
	for _, req := range []engine.ResumeRequest{{In: "nobody"}, {In: "zed"}, {In: "crush"}, {In: "codex", Installed: true}} {
		req.ID = originID
		s.wantAdvice(req, remedy.ResumeIn)
	}
	if vfs.Exists(filepath.Join(s.Dir, ".codex")) {
		t.Error("it wrote before it failed")
	}
}
