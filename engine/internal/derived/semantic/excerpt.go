package semantic

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/segment/analysis"
	"ctx/vector"
	"ctx/vector/encoder"

	"github.com/cespare/xxhash/v2"
)

// passageBytes is how much of an event is embedded while a search waits.
const passageBytes = 500

// OfExcerpt embeds, in memory, the events that an excerpt names: of each, the passage that matches the query best.
func OfExcerpt(g *archive.Generation, model *encoder.Model, query string) (*Set, error) {
	set := &Set{Covered: roaring.BitmapOf(g.Excerpt.Embed...)}
	if set.Covered.IsEmpty() {
		return set, nil
	}
	finder := analysis.Parse(query).Finder()
	var rows []vector.Row
	var passages []string
	for _, doc := range g.Excerpt.Embed {
		_, e := g.Event(doc)
		passage := Text(e)
		if len(passage) > passageBytes {
			var marks []excerpt.Mark
			for _, m := range finder.Find([]byte(passage)) {
				marks = append(marks, excerpt.Mark{Start: m.Start, End: m.End, Term: m.Term, Weight: 1})
			}
			passage = excerpt.Around(passage, marks, passageBytes)
		}
		rows = append(rows, vector.Row{Doc: doc, Hash: xxhash.Sum64String(passage)})
		passages = append(passages, passage)
	}
	vectors, err := builder{model: model}.embed(context.Background(), set, rows, passages)
	if err != nil {
		return nil, err
	}
	centre, err := centreOf(model)
	if err != nil {
		return nil, err
	}
	file, err := vector.InMemory(centre, rows, vectors)
	set.Files = []*vector.File{file}
	return set, err
}
