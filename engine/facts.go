package engine

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/attribution"
	"ctx/engine/activity"
	"ctx/engine/core"
)

// facts is the product behind blame.
type facts struct{ e *Engine }

func (facts) name() string { return Attribution }

func (f facts) store() attribution.Store { return activity.Store(f.e.opts.FS, f.e.root) }

func (f facts) clear(ctx context.Context) error { return f.store().Clear(ctx) }

func (f facts) purge(ctx context.Context, _ string, _ *roaring.Bitmap) error {
	return f.store().Erase(ctx, f.store().PublishNone) // it is quick to build again
}

func (f facts) catchUp(ctx context.Context) error {
	return activity.CatchUp(ctx, f.store(), f.e.store, f.e.progress("attributing", false))
}

func (f facts) coverage(g *core.Generation) Coverage {
	c := Coverage{Name: Attribution, Enabled: true, Total: uint64(g.Records())}
	if err := activity.View(f.store(), g, func(x *attribution.Index) error {
		c = factCoverage(g, x)
		return nil
	}); err != nil {
		c.Problem = err.Error()
	}
	return c
}

func factCoverage(g *core.Generation, x *attribution.Index) Coverage {
	covered := min(x.Records, g.Records())
	if covered < g.Records() { // notes hold no facts, so adding some leaves nothing to catch up with
		history := g.History()
		if history.IsEmpty() || history.Maximum() < covered {
			covered = g.Records()
		}
	}
	return Coverage{Name: Attribution, Enabled: true, Covered: uint64(covered), Total: uint64(g.Records())}
}
