package forget_test

import (
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
)

func planText(t *testing.T, h *enginetest.Home, text string) engine.ForgetPlan {
	t.Helper()
	plan, err := h.PlanForget(t.Context(), engine.ForgetRequest{Text: text})
	h.Check(err)
	return plan
}

func TestAPlanCountsEachFormAndNamesWhatStays(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("same").User("sign the card").Assistant("for Zoë Quokka").Run("echo ZOË\\ QUOKKA", "\x1b[1mzoe\u0308\x1b[0m\n  quokka", true)
	h.Transcript("near").User("sign the card").Assistant("Zoe, Quokka").Assistant("Zoë Quokka, or zoe quokka").Assistant("quokka and Zoë")
	plan := planText(t, h, "Zoë Quokka")
	h.Check(h.Forget(t.Context(), plan))
	if marked := strings.Count(h.Contents(h.Engine), "[forgotten]"); plan.Events != 4 || marked != 4 {
		t.Errorf("the plan has %d events, and %d lost the text", plan.Events, marked)
	}
	var kept []string
	for _, similar := range plan.Similar {
		shown, err := h.ShowEvent(t.Context(), engine.ShowRequest{ID: similar.EventID.String()})
		h.Check(err)
		kept = append(kept, shown.Events[0].Text)
	}
	if got := strings.Join(kept, "|"); got != "[forgotten], or zoe quokka|Zoe, Quokka" {
		t.Errorf("the plan names %q", got)
	}
}

func TestWhatCtxPrintsCanBeForgotten(t *testing.T) {
	filler := strings.Repeat("some\tfiller words\n", 40)
	key := "ghp_" + strings.Repeat("qzA1b2C3d", 4)
	for name, c := range map[string]struct {
		write  func(*enginetest.Transcript)
		copied func(engine.Result) string
	}{
		"a snippet": {
			func(s *enginetest.Transcript) {
				s.User("hello").Assistant(filler + "the \x1b[31mqzjane\x1b[0m file\n" + filler)
			},
			func(r engine.Result) string { return r.Snippet },
		},
		"a title that is cut": {
			func(s *enginetest.Transcript) { s.User("about\nqzjane " + filler) },
			func(r engine.Result) string { return r.Title },
		},
		"a command": {
			func(s *enginetest.Transcript) {
				s.User("hello").Run("grep \"qzjane\" \\\n  patients.csv", "none", true)
			},
			func(r engine.Result) string { return r.Call },
		},
		"a call's arguments": {
			func(s *enginetest.Transcript) {
				s.User("hello").Call("Edit", map[string]string{"file_path": "/work/a.txt", "old_string": "qzjane", "new_string": "qzroe"})
			},
			func(r engine.Result) string { return r.Snippet },
		},
		"a masked credential": {
			func(s *enginetest.Transcript) { s.User("hello").Assistant("qzjane uses " + key + " at work") },
			func(r engine.Result) string { return r.Snippet },
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := enginetest.New(t)
			c.write(h.Transcript("s"))
			h.Refresh()
			text := c.copied(h.Find(engine.SearchRequest{Query: "qzjane"}).Results[0])
			h.Check(h.Forget(t.Context(), planText(t, h, text)))
			c.write(h.Transcript("later"))
			h.Refresh()
			for _, word := range []string{"qzjane", "qzroe", key} {
				if files := h.Holding(h.Root(), word); files != nil {
					t.Errorf("after forgetting %q, %s is in %q", text, word, files)
				}
			}
		})
	}
}
