package render

import (
	"cmp"
	"strings"

	"github.com/dustin/go-humanize"

	"ctx/engine"
	"ctx/engine/excerpt"
	"ctx/engine/record"
)

// SearchBudget is the default budget for the text of that many results.
func SearchBudget(limit int) int { return 300 * min(max(limit, 10), engine.MaxLimit) }

// Search prints results, each with the call that leads on from it.
func (p *Printer) Search(req engine.SearchRequest, resp engine.SearchResponse) {
	p.FromTeam(resp.Team)
	p.understood(resp.Understood)
	if resp.Unsearched != "" {
		p.Printf(Alert, "%s\n", resp.Unsearched)
	}
	for _, c := range resp.Corrections {
		p.Printf(Alert, "Searched for %q in place of %q.\n", c.To, c.From)
	}
	switch {
	case len(resp.Results) == 0:
		p.Linef("No results%s.", p.scopeOf(req.Filter))
	case resp.Confidence == engine.Weak && len(resp.Missing) > 0:
		p.Printf(Alert, "Nothing fits well%s, and nothing has %s. The nearest:\n", p.scopeOf(req.Filter), quoted(resp.Missing))
	case resp.Confidence == engine.Weak:
		p.Printf(Alert, "Nothing fits well%s. The nearest:\n", p.scopeOf(req.Filter))
	}
	for _, r := range resp.Results {
		p.result(r, req, resp.Gist)
	}
	if resp.Window.MoreAvailable {
		p.Printf(Dim, "More results: raise the limit to %d, or narrow the search.\n", 2*resp.Window.Limit)
	}
	if w := resp.Work; w != nil {
		p.Printf(Dim, "%s search: %s, %s scored, %s skipped, %s, %d folded as copies\n", resp.Retrieval.EffectiveMode, Count(w.Rounds, "round"),
			Count(w.DocsScored, "document"), Count(w.BlocksSkipped, "block"), Count(w.Candidates, "candidate"), w.CopiesFolded)
	}
}

// scopeOf names the filters, since they are the usual cause of an empty answer.
func (p *Printer) scopeOf(f engine.Filter) string {
	var set []string
	for _, o := range []Option{
		{"provider", f.Provider}, {"workspace", f.Workspace}, {"since", f.Since}, {"until", f.Until}, {"file", f.File}, {"role", f.Role},
		{"event type", f.EventType}, {"status", f.Status}, {"content scope", f.ContentScope}, {"source", f.Source}, {"session", f.Session},
		{"machine", f.Machine},
	} {
		value := OneLine(p.typed(o.Value))
		if strings.Contains(value, " ") || strings.HasSuffix(value, ".") { // it would run into the sentence
			value = `"` + value + `"`
		}
		if value != "" {
			set = append(set, o.Name+" "+value)
		}
	}
	if len(set) == 0 {
		return ""
	}
	return " with " + strings.Join(set, ", ")
}

func speakerOf(role record.Role, kind record.Type) string {
	if kind == record.Message {
		return role.String()
	}
	return kind.String()
}

// pairLine shows a tool call and its result as one thing.
func pairLine(call string, status record.Status) string {
	call = cmp.Or(call, "tool output")
	if status != 0 {
		call += " → " + status.String()
	}
	return call
}

// Freshness warns of an answer that may lack the latest history.
func (p *Printer) Freshness(f engine.Freshness) {
	switch f.State {
	case engine.Behind:
		p.Linef("Some history is still to be imported; `ctx import` finishes that.")
	case engine.Stale:
		p.Linef("History is as of %s, because it could not be refreshed: %s", humanize.Time(f.PublishedAt), f.Reason)
	}
}

// Caveats prints what a search could not take into account.
func (p *Printer) Caveats(resp engine.SearchResponse) {
	p.Freshness(resp.Freshness)
	switch c := resp.Retrieval.Coverage; {
	case c == nil:
	case c.Problem != "":
		p.Linef("Searched by keyword alone: %s; %s.", c.Problem, p.advice(c.Remedy()))
	case !c.Complete():
		p.Linef("Vectors cover %s; the rest was searched by keyword.", covered(*c))
	}
}

// quoted lists words in quotes.
func quoted(words []string) string { return excerpt.Head(`"`+strings.Join(words, `", "`)+`"`, 100) }
