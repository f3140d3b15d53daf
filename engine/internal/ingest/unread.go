package ingest

import (
	"context"
	"strings"
	"unicode"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/ingest/unread"
	"ctx/engine/provider"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/analysis"
)

// FindUnread looks in the agents' folders for recent history that no reader takes.
func (im *Importer) FindUnread(ctx context.Context) (places []unread.Place, err error) {
	err = im.View(ctx, func(g *archive.Generation) error {
		sources, _ := im.FindAll(nil, Roots(g))
		places = unreadAmong(ctx, g, im.listBeside(ctx, sources))
		return nil
	})
	return places, err
}

// SaveUnread is FindUnread that keeps its findings for Status.
func (im *Importer) SaveUnread(ctx context.Context) error {
	places, err := im.FindUnread(ctx)
	if err != nil {
		return err
	}
	return unread.Save(im.FS, im.Path, places)
}

// saveUnreadAmong is SaveUnread for an import that has listed the files already.
func (im *Importer) saveUnreadAmong(ctx context.Context, files []unread.Candidate) error {
	return im.View(ctx, func(g *archive.Generation) error {
		return unread.Save(im.FS, im.Path, unreadAmong(ctx, g, files))
	})
}

// listBeside lists the recent files in the agents' folders that are not among all the sources.
func (im *Importer) listBeside(ctx context.Context, sources []provider.Source) []unread.Candidate {
	return unread.Search{Env: im.Env, Providers: agents.All(), Sources: sources}.List(ctx)
}

func unreadAmong(ctx context.Context, g *archive.Generation, files []unread.Candidate) []unread.Place {
	return unread.Examine(ctx, files, func(text string) bool { return hasStartOf(g, text) })
}

// hasStartOf reports whether the index has the first words of a text, as a phrase.
func hasStartOf(g *archive.Generation, text string) bool {
	const phraseWords, candidates = 8, 1000
	words := strings.FieldsFunc(excerpt.Head(text, 400), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	})
	plan := g.Index.Prepare(analysis.ParseQuoted(strings.Join(words[:min(len(words), phraseWords)], " ")))
	docs := roaring.New()
	for _, hit := range plan.Top(candidates, segment.Filter{}, nil) {
		docs.Add(hit.Doc)
	}
	return !plan.WithQuoted(docs).IsEmpty()
}

// UnreadHealth lists places as sources with a problem.
func UnreadHealth(places []unread.Place) (all []SourceHealth) {
	for _, p := range places {
		all = append(all, SourceHealth{Provider: p.Provider, Path: p.Path, Problems: []record.Problem{{Cause: p.Cause()}}})
	}
	return all
}
