package failure_test

import (
	"slices"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/excerpt"
	"ctx/engine/testenv"
)

// TestHintsOverThePublicArchive asks for a hint after each failed command, with only what had
// happened by then. With -v it prints each hint beside the failure, to be labelled.
func TestHintsOverThePublicArchive(t *testing.T) {
	if testing.Short() {
		t.Skip("it imports 130 MB")
	}
	dir := testenv.Unpack(t, "data", "public-histories.tar.zst")
	h := enginetest.New(t)
	_, err := h.Import(t.Context(), engine.ImportRequest{Path: dir})
	h.Check(err)
	all, err := h.ListSessionsContext(t.Context(), engine.ListRequest{Limit: engine.MaxLimit})
	h.Check(err)
	sessions := map[string]engine.Session{}
	for _, s := range all.Sessions {
		sessions[s.ID.String()] = s
	}
	failed, err := h.ListEvents(t.Context(), engine.ListRequest{Filter: engine.Filter{Status: "failed", EventType: "tool_output"}, Limit: engine.MaxLimit})
	h.Check(err)
	failures, spoken, withOwn := 0, 0, 0
	for _, e := range slices.Backward(failed.Events) {
		command, isCommand := strings.CutPrefix(e.Call, "$ ")
		if !isCommand || e.Copied {
			continue
		}
		failures++
		s := sessions[e.SessionID.String()]
		there, req := h.Open(engine.Options{Dir: s.Cwd}), engine.HintRequest{Command: command, Output: e.Text, Before: e.Timestamp}
		hint, err := there.Hint(engine.WithCaller(t.Context(), s.Provider, s.ProviderSessionID), req)
		h.Check(err)
		label := "spoken"
		if hint.Found {
			spoken++
		} else { // for a larger sample, what the hook would say if the session had been compacted
			label = "own session"
			hint, err = there.Hint(t.Context(), req)
			h.Check(err)
		}
		if !hint.Found {
			continue
		}
		withOwn++
		if !hint.Timestamp.Before(e.Timestamp) {
			t.Errorf("%s has a hint from its future: %+v", e.ID.Short(), hint)
		}
		t.Logf("%s: %s $ %s\n now:    %s\n before: %s\n edited %q, ran %q, escalated %v, worked %q", label, e.ID.Short(), command,
			excerpt.Head(e.Text, 300), hint.Error, hint.Edited, hint.Ran, hint.Escalated, hint.Worked)
	}
	t.Logf("%d hints after %d failed commands; %d with those from the session itself", spoken, failures, withOwn)
	if spoken == 0 || spoken > failures/4 {
		t.Errorf("%d hints after %d failed commands", spoken, failures)
	}
}
