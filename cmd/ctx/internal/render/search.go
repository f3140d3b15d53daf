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
	case len(resp.Missing) > 0:
		p.missing(resp.Missing)
	case resp.Partial:
		p.Printf(Alert, "Partial matches: none has every word.\n")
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
	} {
		if o.Value != "" {
			set = append(set, o.Name+" "+OneLine(p.typed(o.Value)))
		}
	}
	if len(set) == 0 {
		return ""
	}
	return " with " + strings.Join(set, ", ")
}

func (p *Printer) result(r engine.Result, req engine.SearchRequest, gist string) {
	title := 36
	if r.Rank <= 2 || req.MaxChars == 0 {
		title = 60
	}
	p.Printf(Bold, "%d. %s", r.Rank, excerpt.Head(cmp.Or(r.Title, "Untitled"), title))
	p.Printf(Dim, " · %s\n", dotted(r.Provider, r.Project, date(r.Timestamp)))
	speaker := speakerOf(r.Role, r.Type)
	switch r.Type {
	case record.Note:
		speaker = dotted(r.Heading, placeOf(r.Path, r.Line))
	case record.ToolCall, record.ToolOutput:
		speaker = pairLine(excerpt.Head(r.Call, title), r.Status)
		// A short call is its own snippet.
		if r.Output != "" || r.Type == record.ToolCall && strings.Contains(r.Call, r.Snippet) {
			speaker, r.Snippet = pairLine(r.Call, r.Status), r.Output
		}
	}
	if r.Injected && r.Type == record.Message {
		speaker = "injected"
	}
	if speaker != "" && r.Snippet != "" {
		speaker += ": "
	}
	p.Linef("   %s%s", speaker, r.Snippet)
	if r.Outcome != nil {
		p.Linef("   ended: %s", r.Outcome.Text)
	}
	if r.LastWord != nil && r.LastWord.Text != "" {
		p.Linef("   later (event %s): %s", r.LastWord.EventID.Short(), r.LastWord.Text)
	} else if r.LastWord != nil {
		p.Linef("   later: event %s", r.LastWord.EventID.Short())
	}
	if req.Events || gist == "" || r.Type == record.Note {
		p.Printf(Dim, "   %s\n", p.spell("show event", r.EventID.Short(), Option{"window", "2"}))
	} else {
		p.Printf(Dim, "   %s\n", p.spell("show session", r.SessionID.Short(), Option{"query", gist}))
	}
	if x := r.Explain; x != nil {
		p.Printf(Dim, "   score %.3f, exact %t: keyword %.3f from (bm25 %.2f + phrases %.2f + nearness %.2f + lead %.2f) × kind %.2f; "+
			"meaning %.3f from cosine %.3f; + neighbour %.3f + context %.3f; × repeat %.2f × recency %.3f; + session %.3f\n",
			r.Score, x.Exact, x.Keyword, x.BM25, x.Phrases, x.Nearness, x.Lead, x.Kind, x.Meaning, x.Cosine, x.Neighbour, x.Context, x.Repeat, x.Recency, x.Session)
	}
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
		p.Linef("Searched by keyword alone: %s; %s.", c.Problem, advice(c.Remedy()))
	case !c.Complete():
		p.Linef("Vectors cover %s; the rest was searched by keyword.", covered(*c))
	}
}

func (p *Printer) missing(words []string) {
	p.Printf(Alert, "Partial matches: nothing has %s.\n", excerpt.Head(`"`+strings.Join(words, `", "`)+`"`, 100))
}
