package engine

import (
	"context"
	"errors"

	"ctx/engine/core"
	"ctx/segment/blob"
)

// withCurrentIndex runs work. If another version of ctx built the keyword index,
// which is no damage, it rebuilds the index and runs work again.
func (e *Engine) withCurrentIndex(ctx context.Context, work func() error) error {
	err := work()
	if !errors.Is(err, ErrIndex) || !errors.Is(err, blob.ErrVersion) || e.store.Probe() != nil {
		return err
	}
	if err := e.rebuildLexical(ctx); err != nil {
		return err
	}
	return work()
}

// rebuildLexical also gives their projects to the sessions that were stored without any.
func (e *Engine) rebuildLexical(ctx context.Context) error {
	if err := e.store.Rebuild(ctx, e.progress("indexing", false)); err != nil {
		return err
	}
	if err := e.store.PlaceSessions(ctx); err != nil {
		return err
	}
	return e.store.MatchCommits(ctx)
}

// view runs read on the latest generation.
func (e *Engine) view(read func(*core.Generation) error) error {
	return e.withCurrentIndex(context.Background(), func() error { return e.store.View(read) })
}
