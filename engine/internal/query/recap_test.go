package query_test

import (
	"fmt"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
)

func TestARecapHasTheCommitsThatChangesHas(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("Commit it").
		Run("git commit -m 'Loud'", "[main 1234567] Loud", true).
		Run("git commit -q -m 'Quiet'", "", true).
		Run("git commit -q -C 89abcde", "", true).
		Run("git log -1; cat commit.log", "[main 7654321] Somebody else's", true)
	h.Refresh()
	recap, err := h.Recap(t.Context(), engine.RecapRequest{Session: "a"})
	h.Check(err)
	if got := fmt.Sprint(recap.Sessions[0].Commits); got != "[{1234567 Loud} { Quiet}]" {
		t.Errorf("the commits are %s", got)
	}
}

func TestUnusedCopiesPushNoSessionOut(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").In(h.Dir).User("Add the rates").Assistant("Done.")
	for range 4 {
		_, err := h.Resume(t.Context(), engine.ResumeRequest{ID: "a", In: "Codex"})
		h.Check(err)
	}
	h.Refresh()
	all, err := h.ListSessions(engine.ListRequest{})
	if err != nil || len(all.Sessions) != 5 {
		t.Fatalf("%d sessions, %v", len(all.Sessions), err)
	}
	for _, req := range []engine.RecapRequest{{Workspace: h.Dir}, {Since: "2020-01-01", AllProjects: true}} {
		recap, err := h.Recap(t.Context(), req)
		if err != nil || len(recap.Sessions) != 1 || recap.Sessions[0].LastAnswer != "Done." {
			t.Errorf("%+v gives %+v, %v", req, recap.Sessions, err)
		}
	}
	choices, err := h.Pick(t.Context(), engine.PickRequest{Limit: 1})
	if err != nil || len(choices.Sessions) != 1 || choices.Sessions[0].Provider != "claude" || choices.More {
		t.Errorf("%+v, %v", choices, err)
	}
}
