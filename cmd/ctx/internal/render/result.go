package render

import (
	"cmp"
	"strings"

	"ctx/engine"
	"ctx/engine/excerpt"
	"ctx/engine/record"
)

// The most characters of a result's title, and of a call that has a snippet after it.
const (
	titleChars      = 80
	briefTitleChars = 60
	callChars       = 60
)

// result prints one result of a search, which ends with the call that opens it.
func (p *Printer) result(r engine.Result, req engine.SearchRequest, gist string) {
	facts := dotted(r.Person, r.Provider, r.Project, onMachine(r.Machine, r.Elsewhere), date(r.Timestamp), fileState(r.File))
	title := cmp.Or(r.Title, "Untitled")
	if r.Brief {
		subject := excerpt.Head(title, briefTitleChars)
		if r.Snippet != "" {
			subject = matchLine(r)
		}
		p.Printf(Plain, "%d. %s", r.Rank, subject)
		p.Printf(Dim, " · %s · %s\n", facts, p.opener(r, req, ""))
	} else {
		p.Printf(Bold, "%d. %s", r.Rank, excerpt.Head(title, titleChars))
		p.Printf(Dim, " · %s\n", facts)
		p.quotes(r)
		p.Printf(Dim, "   %s\n", p.opener(r, req, gist))
	}
	if x := r.Explain; x != nil {
		p.Printf(Dim, "   score %.3f, exact %t: keyword %.3f from (bm25 %.2f + phrases %.2f + nearness %.2f + lead %.2f) × kind %.2f; "+
			"meaning %.3f from cosine %.3f; × turn %.2f; + neighbour %.3f + context %.3f; × repeat %.2f × recency %.3f × favour %.2f; + session %.3f; × length %.2f; fit %.2f\n",
			r.Score, x.Exact, x.Keyword, x.BM25, x.Phrases, x.Nearness, x.Lead, x.Kind,
			x.Meaning, x.Cosine, x.Turn, x.Neighbour, x.Context, x.Repeat, x.Recency, x.Favour, x.Session, cmp.Or(x.Length, 1), x.Fit)
	}
}

// quotes prints what matched, and how that ended.
func (p *Printer) quotes(r engine.Result) {
	if r.Diff == "" {
		p.Linef("   %s", matchLine(r))
	} else {
		p.Linef("   %s", pairLine(r.Call, r.Status))
		for line := range strings.SplitSeq(r.Diff, "\n") {
			p.Linef("     %s", line)
		}
	}
	if r.Outcome != nil {
		p.Linef("   ended: %s", r.Outcome.Text)
	}
	if r.LastWord != nil {
		p.Linef("   later (event %s): %s", r.LastWord.EventID.Short(), r.LastWord.Text)
	}
}

// matchLine is a result's snippet, after who or what it is from.
func matchLine(r engine.Result) string {
	from, snippet := speakerOf(r.Role, r.Type), r.Snippet
	switch {
	case r.Type == record.Note:
		from = dotted(r.Heading, placeOf(r.Path, r.Line))
	case r.Diff != "":
		from, snippet = pairLine(shortCall(r.Call), r.Status), excerpt.Head(r.Diff, 2*briefTitleChars)
	case r.Output != "", r.Type == record.ToolCall && strings.Contains(r.Call, r.Snippet): // a short call is its own snippet
		from, snippet = pairLine(r.Call, r.Status), r.Output
	case r.Type == record.ToolCall, r.Type == record.ToolOutput:
		from = pairLine(shortCall(r.Call), r.Status)
	case r.Injected && r.Type == record.Message:
		from = "injected"
	}
	if r.Abandoned {
		from += ", abandoned"
	}
	if from == "" || snippet == "" {
		return from + snippet
	}
	return from + ": " + snippet
}

// shortCall returns the start of a call, past a change of folder that opens it.
func shortCall(call string) string {
	if rest, ok := strings.CutPrefix(call, "$ cd "); ok {
		if folder, command, _ := strings.Cut(rest, " && "); command != "" && !strings.Contains(folder, " ") {
			call = "$ " + command
		}
	}
	return excerpt.Head(call, callChars)
}

// opener spells the call that shows a result. The gist, if any, picks the parts of long texts and further exchanges.
func (p *Printer) opener(r engine.Result, req engine.SearchRequest, gist string) string {
	if req.Events || r.Type == record.Note || req.Query == "" && len(req.Terms) == 0 {
		return p.spell("show event", r.EventID.Short(), Option{"window", "2"})
	}
	var options []Option
	if gist != "" {
		options = append(options, Option{"query", gist})
	}
	return p.spell("show session", r.SessionID.Short(), append(options, Option{"at", number(r.Sequence)})...)
}
