package forget

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/archive/survey"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/secret"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/analysis"
)

// SimilarText is an event that keeps the words of a forgotten text, in a form that
// may be another text: with other punctuation, accents or endings.
type SimilarText struct {
	SessionID record.ID `json:"ctx_session_id"`
	EventID   record.ID `json:"ctx_event_id"`
}

// planGivenText plans to forget a text that the user typed or copied.
func (fg *Forgetter) planGivenText(ctx context.Context, g *archive.Generation, scope survey.Scope, text string, plan *Plan) error {
	forms, err := fg.unmasked(ctx, scope, ledger.Unframed(text))
	if err != nil {
		return err
	}
	marked, err := withLineMarks(ctx, scope, ledger.Unframed(text))
	if err != nil {
		return err
	}
	var entries []ledger.Entry
	for _, form := range slices.Concat(forms, marked, []string{text}) {
		entries = append(entries, ledger.TextEntries(form)...)
	}
	plan.Similar = similarTo(g, text, ledger.New(entries...))
	return fg.planText(ctx, g, scope, entries, plan)
}

// unmasked is for a text that the user copied from ctx's output with a masked credential in it.
// It returns the stored texts that are printed that way.
func (fg *Forgetter) unmasked(ctx context.Context, scope survey.Scope, text string) ([]string, error) {
	around := strings.Fields(strings.ReplaceAll(text, secret.Marker, " "))
	if !strings.Contains(text, secret.Marker) || len(strings.Join(around, "")) < ledger.MinText {
		return nil, nil
	}
	oneLine := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	text = oneLine(strings.ToValidUTF8(text, ""))
	pattern, err := regexp.Compile(strings.NewReplacer(regexp.QuoteMeta(secret.Marker), `\S+`, " ", `\s+`).Replace(regexp.QuoteMeta(text)))
	if err != nil {
		return nil, err
	}
	longest := slices.MaxFunc(around, func(a, b string) int { return len(a) - len(b) })
	forms, known := map[string]bool{}, fg.Store.Known()
	_, err = scope.Events(ctx, func(event *record.Event) bool {
		plain := excerpt.Plain(schema.Text(event))
		if !strings.Contains(plain, longest) {
			return false
		}
		if masked := known.Mask(plain); strings.Contains(oneLine(masked), text) {
			for _, form := range pattern.FindAllString(plain, -1) {
				if !strings.Contains(masked, form) && ledger.CheckText(form) == nil {
					forms[strings.Clone(form)] = true
				}
			}
		}
		return false
	})
	return slices.Sorted(maps.Keys(forms)), err
}

// similarTo returns the events that will still have a text's words, as a phrase, after the
// entries are applied. The newest is first.
func similarTo(g *archive.Generation, text string, entries *ledger.Ledger) []SimilarText {
	query := analysis.ParseQuoted(text)
	similar := []SimilarText{}
	if len(query.Phrases) == 0 {
		return similar
	}
	plan, finder := g.Index.Prepare(query), query.Finder()
	docs := plan.WithQuoted(roaring.And(plan.Matches(segment.Filter{}), g.Events())).ToArray()
	slices.SortFunc(docs, g.CompareAge)
	for _, doc := range docs {
		id, event := g.Event(doc)
		if !entries.Clean(event) || hasEveryWord(query, finder, event, len(text)) {
			similar = append(similar, SimilarText{SessionID: event.Session, EventID: id})
		}
	}
	return similar
}

// hasEveryWord reports whether an event has all the words of a query within about so many bytes.
func hasEveryWord(query analysis.Query, finder *analysis.Finder, event *record.Event, length int) bool {
	text := strings.ReplaceAll(excerpt.Plain(event.Heading+"\n"+schema.Text(event)), ledger.Mark, strings.Repeat(" ", min(length, 1<<10)))
	ends := map[int]int{} // of each word's latest match, by its position in the query
	words := map[int]bool{}
	for _, term := range query.Terms {
		words[term.Position] = true
	}
	for _, match := range finder.Find([]byte(text)) {
		ends[query.Terms[match.Term].Position] = match.End
		if len(ends) == len(words) && match.End-slices.Min(slices.Collect(maps.Values(ends))) <= length {
			return true
		}
	}
	return false
}
