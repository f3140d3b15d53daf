package render_test

import (
	"strings"
	"testing"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
	"ctx/engine/enginetest"
)

// The engine knows ctx's output among other programs' by its layout, so a change of layout must reach it.
func TestTheEngineKnowsWhatWePrint(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("s").User("the quokka is slow\n\nvery slow").Run("make quokka", "quokka built", true).Assistant("the quokka is fast")
	h.Transcript("edit").Call("Edit", map[string]string{"file_path": "a.go", "old_string": "a\nb\nc\nd", "new_string": "quokka\n\ne\nf"})
	h.Refresh()
	search := engine.SearchRequest{Query: "quokka wombat"}
	found := h.Find(search)
	brief := h.Find(engine.SearchRequest{Query: "quokka", MaxChars: 1, Explain: true})
	brief.Work = nil
	shown, err := h.ShowSession(engine.ShowRequest{ID: "s", Mode: engine.Log})
	h.Check(err)
	sessions, err := h.ListSessions(engine.ListRequest{})
	h.Check(err)
	events, err := h.ListEvents(t.Context(), engine.ListRequest{})
	h.Check(err)
	recap, err := h.Recap(t.Context(), engine.RecapRequest{Workspace: "/work/project"})
	h.Check(err)
	location, err := h.LocateSession(t.Context(), "s", "")
	h.Check(err)

	for name, printTo := range map[string]func(*render.Printer){
		"search":   func(p *render.Printer) { p.Search(search, found) },
		"brief":    func(p *render.Printer) { p.Search(search, brief) },
		"show":     func(p *render.Printer) { p.Transcript(engine.ShowRequest{}, shown) },
		"sessions": func(p *render.Printer) { p.Sessions(engine.ListRequest{}, sessions) },
		"events":   func(p *render.Printer) { p.EventList(engine.ListRequest{}, events) },
		"recap":    func(p *render.Printer) { p.Recap(recap) },
		"locate":   func(p *render.Printer) { p.Location(location) },
		"markdown": func(p *render.Printer) {
			p.MarkdownHeading(shown.Session)
			p.MarkdownEvents(shown.Events)
		},
	} {
		var p render.Printer
		printTo(&p)
		text := "before\n" + p.String() + "after\n"
		rest := strings.Fields(enginetest.WithoutOwnOutput(text))
		if !strings.Contains(text, "quokka") || strings.Join(rest, " ") != "before after" {
			t.Errorf("%s: %q stays of\n%s", name, rest, text)
		}
	}
}
