package derived

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/attribution"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/derived/activity"
)

// facts is the product behind blame.
type facts struct{ *Products }

func (facts) Name() string { return Attribution }

func (f facts) Clear(ctx context.Context) error { return f.Facts().Clear(ctx) }

func (f facts) Purge(ctx context.Context, _ string, _ *roaring.Bitmap) error {
	return f.Facts().Erase(ctx, f.Facts().PublishNone) // it is quick to build again
}

func (f facts) CatchUp(ctx context.Context) error {
	return activity.CatchUp(ctx, f.Facts(), f.Store, f.Progress("attributing", false))
}

func (f facts) Coverage(g *archive.Generation) Coverage {
	c := Coverage{Name: Attribution, Enabled: true, Total: uint64(g.Records())}
	if err := activity.View(f.Facts(), g, func(x *attribution.Index) error {
		c = FactCoverage(g, x)
		return nil
	}); err != nil {
		c.Problem = err.Error()
	}
	return c
}

// FactCoverage says how much of a generation an open attribution index covers.
func FactCoverage(g *archive.Generation, x *attribution.Index) Coverage {
	covered := min(x.Records, g.Records())
	if covered < g.Records() { // notes hold no facts, so adding some leaves nothing to catch up with
		events := g.History()
		if events.IsEmpty() || events.Maximum() < covered {
			covered = g.Records()
		}
	}
	return Coverage{Name: Attribution, Enabled: true, Covered: uint64(covered), Total: uint64(g.Records())}
}

// Facts returns where attribution is stored.
func (ps *Products) Facts() attribution.Store { return activity.Store(ps.FS, ps.Path) }
