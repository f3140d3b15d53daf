package query

import (
	"context"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/ingest"
)

// Probe really searches, for the words of the latest message.
func (rd *Reader) Probe(ctx context.Context) error {
	req := SearchRequest{Query: "ctx", Backend: derived.Lexical, IncludeCurrentSession: true}
	err := rd.Store.View(func(g *archive.Generation) error {
		said := g.Where(func(c schema.Class) bool { return c.IsEvent() && (c.IsSaid() || c.IsChunk()) })
		if !said.IsEmpty() {
			_, event := g.Event(said.Maximum())
			req.Query += " " + strings.ReplaceAll(excerpt.Head(rd.PlainText(event), 100), `"`, " ")
		}
		return nil
	})
	if err == nil {
		_, err = rd.Search(ctx, req, ingest.Freshness{})
	}
	return err
}
