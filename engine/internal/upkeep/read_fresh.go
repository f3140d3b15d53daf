package upkeep

import (
	"context"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/ingest"
	"ctx/segment/storage/blob"
)

// ReadFresh returns what read gives after a Refresh. read must be safe to repeat.
//
// Without a daemon, checking every source takes as long as a search, and often finds nothing new. So read
// runs meanwhile on another core, and runs again only if the refresh has made its answer out of date.
func ReadFresh[T any](ctx context.Context, up *Upkeep, mode string, read func(context.Context, ingest.Freshness) (T, error)) (answer T, err error) {
	var early *earlyRead[T]
	fresh, err := up.refresh(ctx, mode, func(hoped ingest.Freshness) { early = startEarly(ctx, up.Store, hoped, read) })
	if early != nil && early.finish(fresh) && err == nil {
		return early.answer, nil
	}
	if err != nil {
		return answer, err
	}
	return read(ctx, fresh)
}

// earlyRead is a read that began before its refresh had ended.
type earlyRead[T any] struct {
	store  *archive.Store
	began  version
	hoped  ingest.Freshness
	cancel context.CancelFunc
	done   chan struct{}

	answer T
	err    error
}

// version tells the generations of a data root apart.
type version struct {
	store  string
	number uint64
}

func latestVersion(store *archive.Store) (v version, err error) {
	err = store.View(func(g *archive.Generation) error {
		v = version{g.Store, g.Number}
		return nil
	})
	return v, err
}

// startEarly returns nil if there is no core to spare, or the store needs the refresh to repair it.
func startEarly[T any](ctx context.Context, store *archive.Store, hoped ingest.Freshness, read func(context.Context, ingest.Freshness) (T, error)) *earlyRead[T] {
	if blob.Workers() == 1 {
		return nil
	}
	began, err := latestVersion(store)
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	early := &earlyRead[T]{store: store, began: began, hoped: hoped, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(early.done)
		early.answer, early.err = read(ctx, hoped)
	}()
	return early
}

// finish ends the read, and reports whether its answer is the one that would follow the refresh.
func (e *earlyRead[T]) finish(fresh ingest.Freshness) bool {
	defer e.cancel()
	latest, err := latestVersion(e.store)
	stands := err == nil && latest == e.began && fresh == e.hoped
	if !stands {
		e.cancel()
	}
	<-e.done
	return stands && e.err == nil
}
