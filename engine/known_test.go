package engine_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/internal/secret/known"
)

// plantedValue has a piece that is all letters, as completions are.
const plantedValue = "Zk3vQ9-qwhzkvbnmd-7RtB2nLp5Hs"

// homeWithBareValue has the value bare in the session "bare", and named in "named", which was imported later.
func homeWithBareValue(t *testing.T) *enginetest.Home {
	h := enginetest.New(t)
	h.Transcript("bare").User(strings.Repeat("connect ", 12) + plantedValue + " to postgres")
	h.Refresh()
	h.Transcript("named").User("configure").Run("cat .env", "DB_PASSWORD="+plantedValue+"\nPOSTGRES_PASSWORD=postgres\n", true)
	h.Refresh()
	return h
}

func expectMasked(t *testing.T, e *engine.Engine, when string) {
	t.Helper()
	shown, err := e.ShowSession(engine.ShowRequest{ID: "bare"})
	text, _ := json.Marshal(shown)
	if err != nil || bytes.Contains(text, []byte(plantedValue[:4])) || !bytes.Contains(text, []byte("[REDACTED] to postgres")) {
		t.Errorf("%s: got %s, %v", when, text, err)
	}
}

func forgetSession(t *testing.T, h *enginetest.Home, id string) {
	t.Helper()
	plan, err := h.PlanForget(t.Context(), engine.ForgetRequest{Sessions: []string{id}})
	h.Check(err)
	h.Check(h.Forget(t.Context(), plan))
}

func TestAKnownValueIsNotSuggestedOrConfirmed(t *testing.T) {
	h := homeWithBareValue(t)
	note := "the staging box takes " + plantedValue
	_, err := h.AddNotes(t.Context(), engine.NoteRequest{Content: &note})
	h.Check(err)
	for _, query := range []string{"qwhz", "qwhzkvbnmx", "zkvbn", "qwhzkvbnmd", "Zk3vQ9"} {
		if resp := h.Find(engine.SearchRequest{Query: query}); len(resp.Corrections)+len(resp.Results) > 0 {
			t.Errorf("%s gave %+v", query, resp)
		}
		found, err := h.SearchNotes(t.Context(), engine.NoteSearchRequest{Queries: []string{query}})
		if err != nil || len(found.Answers[0].Corrections)+len(found.Answers[0].Hits) > 0 {
			t.Errorf("in notes, %s gave %+v, %v", query, found, err)
		}
	}
	if resp := h.Find(engine.SearchRequest{Query: "conne"}); len(resp.Corrections) != 1 || len(resp.Results) != 1 {
		t.Errorf("a word beside the value gave %+v", resp)
	}
}

func TestAKnownValueOutlivesThePlaceThatNamedIt(t *testing.T) {
	h := homeWithBareValue(t)
	expectMasked(t, h.Engine, "at first")
	forgetSession(t, h, "named")
	expectMasked(t, h.Open(engine.Options{}), "after a forget")
	h.Check(h.Rebuild(t.Context(), ""))
	expectMasked(t, h.Open(engine.Options{}), "after a rebuild")

	backup, err := h.Backup(t.Context(), filepath.Join(t.TempDir(), "backup"))
	h.Check(err)
	for _, from := range []string{backup, h.Root()} {
		restored, merged := enginetest.New(t), enginetest.New(t)
		restore(t, restored, from)
		expectMasked(t, restored.Engine, "after a restore from "+from)
		_, err = merged.ImportBackup(t.Context(), from)
		h.Check(err)
		expectMasked(t, merged.Engine, "after a merge from "+from)
	}
}

func restore(t *testing.T, h *enginetest.Home, from string) {
	t.Helper()
	plan, err := h.PlanRestore(t.Context(), from, false)
	h.Check(err)
	_, err = h.Restore(t.Context(), plan)
	h.Check(err)
}

func TestARestoreKeepsWhatWasLearntSinceTheBackup(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("bare").User(plantedValue + " to postgres")
	h.Refresh()
	backup, err := h.Backup(t.Context(), "")
	h.Check(err)
	note := "DB_PASSWORD=" + plantedValue
	_, err = h.Open(engine.Options{}).AddNotes(t.Context(), engine.NoteRequest{Content: &note})
	h.Check(err)
	expectMasked(t, h.Engine, "after another process's note")
	restore(t, h, backup)
	expectMasked(t, h.Open(engine.Options{}), "after the restore")
}

func TestNothingIsShownWhileTheKnownValuesAreLost(t *testing.T) {
	h := homeWithBareValue(t)
	forgetSession(t, h, "named")
	h.Check(h.Snapshot(t.Context()))
	h.Check(os.Remove(known.Path(h.Root())))
	e := h.Open(engine.Options{})
	if shown, err := e.ShowSession(engine.ShowRequest{ID: "bare"}); !errors.Is(err, engine.ErrIndex) {
		t.Fatalf("got %+v, %v", shown, err)
	}
	h.Check(e.Rebuild(t.Context(), engine.Lexical))
	expectMasked(t, e, "after a rebuild")
}

// A store from before there were known values learns them in this way too.
func TestARebuildLearnsTheValuesFromTheRecords(t *testing.T) {
	h := homeWithBareValue(t)
	h.Check(os.Remove(known.Path(h.Root())))
	e := h.Open(engine.Options{})
	h.Check(e.Rebuild(t.Context(), engine.Lexical))
	expectMasked(t, e, "after a rebuild")
}

func TestWritersAtOnceLoseNoValue(t *testing.T) {
	h := enginetest.New(t)
	var values []string
	var writers sync.WaitGroup
	for i := range 6 {
		value := fmt.Sprint(plantedValue, i)
		values = append(values, value)
		e, note := h.Open(engine.Options{}), "DB_PASSWORD="+value
		writers.Go(func() {
			if _, err := e.AddNotes(t.Context(), engine.NoteRequest{Content: &note, Source: fmt.Sprint("note ", i)}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	h.Transcript("bare").User(strings.Join(values, " ") + " to postgres")
	h.Refresh()
	expectMasked(t, h.Engine, "after six writers")
}

func TestACredentialInAFolderIsMaskedInTheNameThatClaudeGivesIt(t *testing.T) {
	const body = "Zq8Lm3Xv9Tb2Kd7Wn4Rc" + "Zq8Lm3Xv9Tb2Kd7W"
	h := enginetest.New(t)
	s := h.Transcript("a").In("/work/gh" + "p_" + body + "/shop")
	s.Path = filepath.Join(h.Dir, ".claude", "projects", "-work-ghp-"+body+"-shop", "a.jsonl")
	s.User("the output is in " + s.Path)
	h.Refresh()
	shown, err := h.ShowSession(engine.ShowRequest{ID: "a"})
	text, _ := json.Marshal(shown)
	if err != nil || bytes.Contains(text, []byte(body[:8])) || !bytes.Contains(text, []byte("-work-[REDACTED]-shop")) {
		t.Errorf("got %s, %v", text, err)
	}
}
