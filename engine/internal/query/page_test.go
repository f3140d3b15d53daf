package query_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
)

func TestTheFirstResultsGetTheBudget(t *testing.T) {
	h := enginetest.New(t)
	for i := range 10 {
		h.Transcript(fmt.Sprint("s", i)).User("why is the quokka slow").Assistant(strings.Repeat("It was **never** cached at all. ", 30))
	}
	h.Refresh()
	for i, r := range h.Find(engine.SearchRequest{Query: "quokka", MaxChars: 3000}).Results {
		if r.Brief != (i >= 3) || r.Brief != (r.Outcome == nil) || r.Brief == (r.Snippet == "why is the quokka slow") {
			t.Errorf("result %d: %+v", i, r)
		}
		if !r.Brief && (!strings.HasPrefix(r.Outcome.Text, "It was never") || !strings.HasSuffix(r.Outcome.Text, "at all.")) {
			t.Errorf("result %d ended %q", i, r.Outcome.Text)
		}
	}
}

func TestOnlyAConclusionEndsATurn(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("announced").User("fix the quokka").Assistant("Let me start by reading the files.")
	h.Transcript("midway").User("fix the quokka").Assistant("Zuerst lese ich die Dateien.").Run("ls", "a.go", true)
	h.Transcript("concluded").User("fix the quokka").Run("ls", "a.go", true).Assistant("Perfect! The lock leaked. Let me know if it recurs.")
	h.Refresh()
	ended := map[string]string{}
	for _, r := range h.Find(engine.SearchRequest{Query: "quokka"}).Results {
		if r.Outcome != nil {
			ended[r.ProviderSessionID] = r.Outcome.Text
		}
	}
	if fmt.Sprint(ended) != "map[concluded:The lock leaked.]" {
		t.Error(ended)
	}
}

func TestTitlesNameTheSubject(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("plan").User("Implement the following plan:\n\n# Split the `release` job\n\n## Context\nIt is slow.")
	h.Transcript("greeting").User("Hey").Assistant("Hello!").User("can you cache the thumbnails")
	h.Transcript("vague").User("please fix these").Assistant("Let me look.").Run("ls", "a.go", true).Assistant("Done. The linter found two unused imports.")
	h.Transcript("bare").User("continue")
	h.Refresh()
	list, err := h.ListSessions(engine.ListRequest{})
	h.Check(err)
	want := map[string]string{
		"plan": "Split the release job", "greeting": "Cache the thumbnails", "vague": "Fix these: The linter found two unused imports.", "bare": "continue",
	}
	for _, s := range list.Sessions {
		if s.Title != want[s.ProviderSessionID] {
			t.Errorf("%s has the title %q", s.ProviderSessionID, s.Title)
		}
	}
}

func TestAResultLeadsToItsExchangeWhateverTheQuery(t *testing.T) {
	h := enginetest.New(t)
	conclusion := strings.Repeat("The lock leaked. ", 100) + "It is closed now."
	h.Transcript("s").User("tell me about foo").Assistant("foo is foo").User("build it").Run("make", "panic: went wrong in foo", false).Assistant(conclusion)
	h.Refresh()
	hit := h.Find(engine.SearchRequest{Query: "panic: went wrong in foo"}).Results[0]
	for _, query := range []string{"", "foo", "zyzzyva"} {
		shown, err := h.ShowSession(engine.ShowRequest{ID: "s", At: hit.Sequence, Query: query, MaxChars: 1000})
		h.Check(err)
		if len(shown.Events) != 3 || shown.Events[0].Text != "build it" || shown.Events[1].ID != hit.EventID {
			t.Errorf("with %q: %+v", query, shown.Events)
		}
	}
	// The budget is a few characters short of the whole exchange.
	shown, err := h.ShowSession(engine.ShowRequest{ID: "s", At: hit.Sequence, MaxChars: 2100})
	h.Check(err)
	if last := shown.Events[len(shown.Events)-1]; last.Text != conclusion {
		t.Errorf("%d characters were cut from the conclusion", last.CutChars)
	}
	if _, err := h.ShowSession(engine.ShowRequest{ID: "s", At: 99}); !errors.Is(err, engine.ErrNotFound) {
		t.Error(err)
	}
}

func TestAnEditIsADiff(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("s").Call("Edit", map[string]string{"file_path": "a.go", "old_string": "x := float(n)", "new_string": "x := cents(n)"}).Result("done", true)
	h.Refresh()
	const diff = "-x := float(n)\n+x := cents(n)"
	hit := h.Find(engine.SearchRequest{Query: "cents"}).Results[0]
	shown, err := h.ShowEvent(t.Context(), engine.ShowRequest{ID: hit.EventID.String(), Diffs: true})
	h.Check(err)
	if hit.Diff != diff || shown.Events[0].Text != "a.go\n"+diff {
		t.Errorf("search gave %q, and show %q", hit.Diff, shown.Events[0].Text)
	}
}

func TestAHitInANoteSaysWhatBecameOfItsFile(t *testing.T) {
	h := enginetest.New(t)
	path := filepath.Join(h.Dir, "a.md")
	expect := func(want engine.FileState) {
		t.Helper()
		notes, err := h.SearchNotes(t.Context(), engine.NoteSearchRequest{Queries: []string{"quokka"}})
		h.Check(err)
		if got := h.Find(engine.SearchRequest{Query: "quokka"}).Results[0].File; got != want || notes.Answers[0].Hits[0].File != want {
			t.Errorf("got %q and %q, want %q", got, notes.Answers[0].Hits[0].File, want)
		}
	}
	h.Check(os.WriteFile(path, []byte("a quokka"), 0o600))
	_, err := h.AddNotes(t.Context(), engine.NoteRequest{Path: path})
	h.Check(err)
	h.Check(os.WriteFile(path, []byte("a quokka"), 0o600))
	expect("")
	h.Check(os.WriteFile(path, []byte("a wombat"), 0o600))
	expect(engine.FileChanged)
	h.Check(os.Remove(path))
	expect(engine.FileGone)
}

func TestTheAnswerIsFoundPastManyWhoOnlyAsked(t *testing.T) {
	const question = "why does the nightly export time out"
	h := enginetest.New(t)
	h.Transcript("answered").User("have a look").Assistant("The nightly export times out because the query has no index on created_at.")
	for i := range 150 {
		h.Transcript(fmt.Sprint("asked", i)).User(question + "?")
	}
	h.Refresh()
	if got := h.Sessions(engine.SearchRequest{Query: question}); got[0] != "answered" {
		t.Error(got)
	}
}

func TestAnExchangeGoesOnPastAnInterruption(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("s").User("why is the quokka slow").Assistant("Let me look.").Run("ls", "a.go", true).
		User("I mean in staging").Assistant("It was never cached.").User("thanks").Assistant("Any time.")
	h.Refresh()
	hit := h.Find(engine.SearchRequest{Query: "quokka"}).Results[0]
	shown, err := h.ShowSession(engine.ShowRequest{ID: "s", At: hit.Sequence})
	h.Check(err)
	if last := shown.Events[len(shown.Events)-1]; hit.Outcome == nil || hit.Outcome.EventID != last.ID || last.Text != "It was never cached." {
		t.Errorf("it ended %+v, and the exchange with %q", hit.Outcome, last.Text)
	}
}
