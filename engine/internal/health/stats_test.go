package health_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/record"
)

func TestAnUndatedEventIsInNoWeek(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("dated")
	h.Transcript("b").Raw(`{"type":"user","uuid":"u","sessionId":"b","message":{"role":"user","content":"undated"}}` + "\n")
	h.Refresh()
	stats, err := h.Stats(t.Context(), engine.Filter{})
	h.Check(err)
	if stats.Events != 2 || len(stats.Weeks) != 1 || stats.Weeks[0].Events != 1 {
		t.Errorf("%d events, in the weeks %v", stats.Events, stats.Weeks)
	}
}

// reply returns a line of Claude Code's with some output tokens, on a day of January 2026.
func reply(session, id, model string, day, output int) string {
	return fmt.Sprintf(`{"type":"assistant","uuid":"%s-%d","sessionId":%q,"cwd":"/work/project","timestamp":"2026-01-%02dT12:00:00Z",`+
		`"message":{"id":%q,"model":%q,"content":"Done.","usage":{"input_tokens":1,"output_tokens":%d}}}`+"\n", id, output, session, day, id, model, output)
}

func TestTokensCountOnce(t *testing.T) {
	h := enginetest.New(t)
	parent := h.Transcript("parent")
	parent.Raw(reply("parent", "a", "small", 6, 1))
	h.Refresh()
	// The reply's last line comes in a later import, and a fork copies both.
	parent.Raw(reply("parent", "a", "small", 6, 20))
	fork := h.Transcript("x-fork")
	for _, output := range []int{1, 20} {
		fork.Raw(strings.Replace(reply("x-fork", "a", "small", 6, output), "{", `{"forkedFrom":{"sessionId":"parent"},`, 1))
	}
	const huge = 5 << 30 // more than a column holds
	fork.Raw(reply("x-fork", "b", "large", 14, huge))
	h.Refresh()

	small, large := record.Tokens{Input: 1, Output: 20}, record.Tokens{Input: 1, Output: huge}
	stats, err := h.Stats(t.Context(), engine.Filter{})
	h.Check(err)
	all := small.Plus(large)
	if stats.Tokens != all || stats.Agents[0].Tokens != all || stats.Projects[0].Tokens != all || stats.Weeks[0].Tokens != small ||
		!slices.Equal(stats.Models, []engine.Share{{Name: "large", Sessions: 1, Events: 1, Tokens: large}, {Name: "small", Sessions: 1, Events: 1, Tokens: small}}) {
		t.Errorf("got %+v", stats.History)
	}
	for filter, want := range map[*engine.Filter]record.Tokens{{Since: "2026-01-10"}: large, {Session: "parent"}: small, {Session: "x-fork"}: large, {Provider: "codex"}: {}} {
		stats, err := h.Stats(t.Context(), *filter)
		h.Check(err)
		if stats.Tokens != want {
			t.Errorf("%+v gives %+v", *filter, stats.Tokens)
		}
		if filter.Session != "" {
			shown, err := h.ShowSessionContext(t.Context(), engine.ShowRequest{ID: filter.Session})
			h.Check(err)
			if shown.Session.Tokens != want {
				t.Errorf("%s has %+v", filter.Session, shown.Session.Tokens)
			}
		}
	}
}
