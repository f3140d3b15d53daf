package render

import (
	"cmp"
	"strings"

	"ctx/engine"
)

// MarkdownHeading starts a session's page.
func (p *Printer) MarkdownHeading(s engine.Session) {
	p.Linef("# %s\n\n%s\n", inline(cmp.Or(s.Title, "Untitled")), inline(dotted(s.ID.Short(), sessionFacts(s))))
}

// MarkdownEvents prints events as sections. Stored text goes in fences, so that
// a viewer shows it and does not run or fetch what it holds.
func (p *Printer) MarkdownEvents(events []engine.Event) {
	for _, e := range events {
		if e.FoldedCalls > 0 {
			p.Linef("*%s*\n", Count(e.FoldedCalls, "tool call"))
		}
		text, fence := strings.TrimRight(Clean(e.Text), "\n"), "```"
		for strings.Contains(text, fence) {
			fence += fence
		}
		p.Linef("## %s\n\n%stext\n%s\n%s\n", inline(dotted(eventLabel(e), minute(e.Timestamp), e.ID.Short())), fence, text, fence)
		if note := leftOut(e); note != "" {
			p.Linef("*%s*\n", inline(note))
		}
	}
}

func inline(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*_[]<>&!#|~$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
