package root

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"ctx/engine/internal/archive"
	"ctx/engine/remedy"
	"ctx/segment/storage/blob"
)

// IsIndexOutdated reports the error of a keyword index that another version of ctx built.
func IsIndexOutdated(err error) bool {
	return errors.Is(err, archive.ErrIndex) && errors.Is(err, blob.ErrVersion)
}

// WithCurrentIndex runs work. If another version of ctx built the keyword index,
// which is no damage, it rebuilds the index and runs work again.
func (rt *Root) WithCurrentIndex(ctx context.Context, work func() error) error {
	err := work()
	if !IsIndexOutdated(err) {
		return err
	}
	// A root that was copied by hand may lack its lock file, which the rebuild makes.
	if refusal := rt.Store.Probe(); refusal != nil && !errors.Is(refusal, fs.ErrNotExist) {
		return remedy.UpdateIndex.For(err)
	}
	if err := rt.RebuildLexical(ctx); err != nil {
		return err
	}
	return work()
}

// RebuildLexical builds the keyword index again from the packs. It also works out the projects of
// sessions that were stored without any.
func (rt *Root) RebuildLexical(ctx context.Context) error {
	if err := rt.Store.Rebuild(ctx, rt.Progress("indexing", false)); err != nil {
		return err
	}
	if err := rt.Store.PlaceSessions(ctx); err != nil {
		return err
	}
	return rt.Store.MatchCommits(ctx)
}

// View runs read on the latest generation. It runs it again if a writer removed a file that read needed.
func (rt *Root) View(ctx context.Context, read func(*archive.Generation) error) error {
	return rt.view(ctx, rt.Store.View, read)
}

// ViewOnce is View for a read that must not run twice, such as one that writes to a stream.
func (rt *Root) ViewOnce(ctx context.Context, read func(*archive.Generation) error) error {
	return rt.view(ctx, rt.Store.ViewOnce, read)
}

func (rt *Root) view(ctx context.Context, view func(func(*archive.Generation) error) error, read func(*archive.Generation) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	err := rt.WithCurrentIndex(ctx, func() error { return view(read) })
	return cmp.Or(err, ctx.Err())
}

// ReleasePages drops the latest generation's mapped pages from the resident set.
func (rt *Root) ReleasePages(ctx context.Context) {
	_ = rt.View(ctx, func(g *archive.Generation) error { // a store that cannot be opened has none mapped
		g.Release()
		return nil
	})
}
