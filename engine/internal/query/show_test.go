package query_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"

	"ctx/engine"
	"ctx/engine/enginetest"
)

func TestAQueryKeepsItsBudgetInALongExchange(t *testing.T) {
	h := enginetest.New(t)
	s := h.Transcript("a").User("look around")
	for i := range 100 {
		s.Run(fmt.Sprint("ls dir", i), fmt.Sprintf("file%dx ", i)+strings.Repeat("other ", 50), true)
	}
	s.Assistant("listed all")
	h.Refresh()
	for _, mode := range []string{engine.Lite, engine.Full, engine.Log} {
		shown, err := h.ShowSession(engine.ShowRequest{ID: "a", Query: "file70x", Mode: mode, MaxChars: 1800})
		h.Check(err)
		if len(shown.Events) > 7 || mode != engine.Lite && shown.Skipped != 202-len(shown.Events) ||
			!slices.ContainsFunc(shown.Events, func(e engine.Event) bool { return strings.Contains(e.Text, "file70x") }) {
			t.Errorf("%s: %+v", mode, shown)
		}
		if mode == engine.Lite && (shown.Events[1].FoldedCalls != 71 || shown.Events[2].FoldedCalls != 29) {
			t.Errorf("calls are not folded where they were made: %+v", shown.Events)
		}
	}
}

func TestASessionThatStoppedMidwayShowsItsLastCall(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("deploy").Run("make", "", true).Run("make test", "", true).Run("make deploy", "denied", false)
	h.Refresh()
	shown, err := h.ShowSession(engine.ShowRequest{ID: "a", Tail: true, MaxChars: 8000})
	h.Check(err)
	if len(shown.Events) != 2 || shown.Events[1].Call != "$ make deploy" || shown.Events[1].FoldedCalls != 2 {
		t.Errorf("%+v", shown.Events)
	}
}

func TestAHitOnACommandTellsWhatItPrinted(t *testing.T) {
	h := enginetest.New(t)
	token := "ghp_" + strings.Repeat("aB3", 12)
	h.Transcript("a").In("/work/"+token).User("go").Run("make deploy", "permission denied", false).User("<system-reminder>ocelot</system-reminder>")
	h.Refresh()
	if r := h.Find(enginetest.Query("deploy")).Results[0]; r.Output != "permission denied" || r.Injected || strings.Contains(r.Project, token) {
		t.Errorf("%+v", r)
	}
	if r := h.Find(enginetest.Query("ocelot")).Results[0]; !r.Injected {
		t.Errorf("%+v", r)
	}
}

func TestAHitOnATitleKeepsToTheFilterAndLeadsOn(t *testing.T) {
	h := enginetest.New(t)
	s := h.Transcript("a").User("early")
	h.Wait(72 * time.Hour)
	s.User("late").Raw(`{"type":"custom-title","customTitle":"Pelican","sessionId":"a"}` + "\n")
	h.Refresh()
	if r := h.Find(engine.SearchRequest{Query: "pelican", Filter: engine.Filter{Since: "2026-03-03"}}).Results; len(r) != 1 || r[0].Snippet != "late" {
		t.Errorf("%+v", r)
	}
	shown, err := h.ShowSession(engine.ShowRequest{ID: "a", Query: "pelican", MaxChars: 1800})
	h.Check(err)
	if len(shown.Events) != 2 {
		t.Errorf("%+v", shown)
	}
}

func TestAForkWithNothingOfItsOwnHasATitle(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("b").Raw(`{"type":"user","uuid":"u","sessionId":"b","forkedFrom":{"sessionId":"a"},"message":{"role":"user","content":"tidy up"}}`)
	h.Refresh()
	shown, err := h.ShowSession(engine.ShowRequest{ID: "b"})
	h.Check(err)
	if !shown.Events[0].Copied || shown.Session.Title != "tidy up" {
		t.Errorf("%+v", shown)
	}
}

func TestACallsLineIsMaskedBeforeItIsCut(t *testing.T) {
	h := enginetest.New(t)
	s := h.Transcript("a")
	for n := 55; n < 80; n++ { // the cut falls at each place in the token, which a colour code hides in the JSON
		s.Run("echo "+strings.Repeat("x ", n)+"ghp\x1b[0m_Zq8Xw3Lm9Kp2Rt7Vb4Nc6Hd1Jf5Gs0Ya8Ue3", "", true)
	}
	h.Refresh()
	shown, err := h.ShowSession(engine.ShowRequest{ID: "a"})
	h.Check(err)
	for _, event := range shown.Events {
		if strings.Contains(event.Call, "Zq8X") {
			t.Fatalf("leaked in %q", event.Call)
		}
	}
}

func TestAnIDIsNotTakenForACallThatSharesItsHash(t *testing.T) {
	var stored, other string
	for n, seen := 0, map[uint32]string{}; other == ""; n++ {
		stored = fmt.Sprint("toolu_", n)
		hash := uint32(xxhash.Sum64String(stored))
		other, seen[hash] = seen[hash], stored
	}
	h := enginetest.New(t)
	h.Transcript("a").Raw(`{"type":"assistant","sessionId":"a","uuid":"u","message":{"content":[{"type":"tool_use","id":"` + stored + `","name":"Bash","input":{}}]}}` + "\n")
	h.Refresh()
	for id, want := range map[string]error{stored: nil, other: engine.ErrNotFound} {
		if _, err := h.ShowEvent(t.Context(), engine.ShowRequest{ID: id}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", id, err, want)
		}
	}
}
