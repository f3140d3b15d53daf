package engine_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
)

// turns writes a session in which each turn has four events: a request, a call, its output and an answer.
func turns(h *enginetest.Home, id string, n int) *enginetest.Transcript {
	s := h.Transcript(id)
	for i := 1; i <= n; i++ {
		s.User(fmt.Sprintf("request %d", i)).Run(fmt.Sprintf("make %d", i), fmt.Sprintf("made %d", i), true).Assistant("done")
	}
	return s
}

func describeSteps(steps []engine.Step) (lines []string) {
	for _, step := range steps {
		line := step.Text
		if step.Output != nil {
			line += " → " + step.Output.Text
		}
		lines = append(lines, line)
	}
	return lines
}

func TestStretchesOfAnySizeMakeUpTheSession(t *testing.T) {
	h := enginetest.New(t)
	turns(h, "a", 5)
	h.Refresh()
	read := func(req engine.StretchRequest) engine.Stretch {
		req.ID = "a"
		stretch, err := h.Stretch(t.Context(), req)
		h.Check(err)
		return stretch
	}
	whole := describeSteps(read(engine.StretchRequest{}).Steps)
	if len(whole) != 15 || whole[1] != "make 1 → made 1" {
		t.Fatalf("the steps are %q", whole)
	}
	var exported []engine.Step
	_, err := h.ExportSteps(t.Context(), engine.ExportRequest{Refresh: engine.RefreshOff}, func(engine.Session) error { return nil }, func(s engine.Step) error {
		exported = append(exported, s)
		return nil
	})
	if err != nil || !slices.Equal(describeSteps(exported), whole) {
		t.Errorf("an export has %q, %v", describeSteps(exported), err)
	}
	for size := 1; size <= 7; size++ {
		middle := read(engine.StretchRequest{Around: "a-11", MaxEvents: size}) // the third output
		at := slices.IndexFunc(middle.Steps, func(s engine.Step) bool { return s.ID == middle.Target })
		if at < 0 || middle.Steps[at].Text != "make 3" {
			t.Fatalf("%d events around an output are %q", size, describeSteps(middle.Steps))
		}
		steps := middle.Steps
		for part := middle; part.HasEarlier; {
			part = read(engine.StretchRequest{Before: part.First, MaxEvents: size})
			steps = slices.Concat(part.Steps, steps)
		}
		for part := middle; part.Next > 0; {
			part = read(engine.StretchRequest{From: part.Next, MaxEvents: size})
			steps = slices.Concat(steps, part.Steps)
		}
		if !slices.Equal(describeSteps(steps), whole) {
			t.Errorf("stretches of %d give %q", size, describeSteps(steps))
		}
	}
	if last := read(engine.StretchRequest{Tail: true, MaxEvents: 3, DetailChars: 4}); last.Next != 0 || last.Steps[0].Output.Text != "made" || last.Steps[0].Output.CutChars != 2 {
		t.Errorf("the end is %+v", last)
	}
}

func TestAForkBranchesAtItsLastCopy(t *testing.T) {
	h := enginetest.New(t)
	parent := turns(h, "a", 2)
	shared, err := os.ReadFile(parent.Path)
	h.Check(err)
	parent.User("the parent goes on")
	h.Wait(time.Hour)
	h.Transcript("fork").Raw(strings.ReplaceAll(string(shared), `"sessionId":"a"`, `"sessionId":"fork"`)).User("the fork goes on")
	h.Refresh()
	found := 0
	for id, other := range map[string]string{"a": "fork", "fork": "a"} { // their copies have the same times, so either may be the parent
		stretch, err := h.Stretch(t.Context(), engine.StretchRequest{ID: id})
		h.Check(err)
		for _, step := range stretch.Steps {
			for _, branch := range step.Branches {
				found++
				if step.Sequence != 8 || branch.ProviderSessionID != other {
					t.Errorf("%s branches at event %d of %s", branch.ProviderSessionID, step.Sequence, id)
				}
			}
		}
	}
	if found != 1 {
		t.Errorf("there are %d branches", found)
	}
}

func TestAStretchRefusesAnotherSessionsEvent(t *testing.T) {
	h := enginetest.New(t)
	turns(h, "a", 1)
	turns(h, "b", 1)
	h.Refresh()
	if _, err := h.Stretch(t.Context(), engine.StretchRequest{ID: "a", Around: "b-1"}); !errors.Is(err, engine.ErrNotFound) {
		t.Errorf("it gave %v", err)
	}
}

func TestAnOutlineKeepsTheNearestRequests(t *testing.T) {
	h := enginetest.New(t)
	turns(h, "a", 10)
	h.Refresh()
	for near, first := range map[uint64]int{0: 1, 21: 4, 1000: 7} {
		outline, err := h.Outline(t.Context(), engine.OutlineRequest{ID: "a", Near: near, Limit: 4})
		h.Check(err)
		if turn := outline.Turns[0]; len(outline.Turns) != 4 || turn.Number != first || turn.Text != fmt.Sprint("request ", first) || outline.Earlier != first-1 || outline.Later != 7-first {
			t.Errorf("near %d it is %+v", near, outline)
		}
	}
}

func TestActivityCountsLocalDaysAndNoNotes(t *testing.T) {
	h := enginetest.New(t)
	h.SetClock(time.Date(2026, 3, 2, 23, 59, 57, 0, time.Local))
	turns(h, "a", 1) // two events on each side of midnight
	turns(h, "b", 1)
	h.Refresh()
	note := "a note"
	_, err := h.AddNotes(t.Context(), engine.NoteRequest{Content: &note})
	h.Check(err)
	activity, err := h.Activity(t.Context(), engine.Filter{})
	h.Check(err)
	if want := []engine.Share{{Name: "2026-03-02", Sessions: 1, Events: 2}, {Name: "2026-03-03", Sessions: 2, Events: 6}}; !slices.Equal(activity.Days, want) {
		t.Errorf("the days are %+v", activity.Days)
	}
}

func TestAnExportNamesNoHomeThatASessionLaterWorkedIn(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").In("/srv/shop").User("Start").In("/home/marjorie/shop").Run("pwd", "/home/marjorie/shop", true)
	var steps []engine.Step
	_, err := h.ExportSteps(t.Context(), engine.ExportRequest{}, func(engine.Session) error { return nil }, func(s engine.Step) error {
		steps = append(steps, s)
		return nil
	})
	if got := describeSteps(steps); err != nil || !slices.Contains(got, "pwd → ~/shop") {
		t.Errorf("%q, %v", got, err)
	}
}
