package render

import (
	"ctx/engine"
	"ctx/segment/analysis"
)

// Highlight marks a query's words in the text that is added from now on, if there is colour.
func (p *Printer) Highlight(query string) {
	if p.Colour && query != "" {
		p.finder = analysis.Parse(query).Finder()
	}
}

// Sought returns the words that a search looked for.
func Sought(resp engine.SearchResponse) string {
	query := resp.Query
	if resp.Understood != nil {
		query = resp.Understood.Query
	}
	for _, c := range resp.Corrections {
		query += " " + c.To
	}
	return query
}

// add writes clean text in a style, with the query's words marked. Dim text is ctx's own, and is not searched.
func (p *Printer) add(style Style, text string) {
	done := 0
	if p.finder != nil && style != Dim && style != Alert {
		for _, m := range p.finder.Find([]byte(text)) {
			if start := max(m.Start, done); start < m.End {
				p.paint(style, text[done:start])
				p.paint(Matched, text[start:m.End])
				done = m.End
			}
		}
	}
	p.paint(style, text[done:])
}
