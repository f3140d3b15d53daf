package archive_test

import (
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
)

func TestOnlyOurPartOfACommandIsKeptOutAndErased(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("source").User("the quokka importer is slow")
	h.Refresh()
	id := h.Find(enginetest.Query("quokka")).Results[0].SessionID.Short()
	ours := "1. Slow · claude · 2026-03-01\n   user: the quokka importer is slow\n   ctx show session " + id + " --query quokka\n"
	echo := h.Transcript("echo").User("go on").Run("ctx search quokka; go test ./okapi", ours+"--- FAIL: capybara\n", false)
	echo.Call("mcp__context-mode__ctx_search", map[string]string{"query": "dingo"}).Result("the wombat page", true)
	h.Refresh()
	h.ExpectSessions(t, enginetest.Query("quokka"), "source")
	for _, word := range []string{"okapi", "capybara", "dingo", "wombat"} {
		h.ExpectSessions(t, enginetest.Query(word), "echo")
	}

	plan, err := h.PlanForget(t.Context(), engine.ForgetRequest{Sessions: []string{id}})
	h.Check(err)
	h.Check(h.Forget(t.Context(), plan))
	shown, err := h.ShowSession(engine.ShowRequest{ID: "echo", Mode: engine.Log})
	h.Check(err)
	if got := strings.TrimSpace(shown.Events[2].Text); got != "[forgotten]\n--- FAIL: capybara" {
		t.Errorf("the output became %q", got)
	}
}
