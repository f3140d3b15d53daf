package derived

import (
	"context"

	"ctx/attribution"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/derived/activity"
	"ctx/engine/internal/derived/lifecycle"
	"ctx/engine/internal/root"
	"ctx/segment/storage/blob"
)

// facts is the product behind blame.
type facts struct {
	lifecycle.Index[*blob.File]
	root *root.Root
}

func (ps *Products) facts() facts { return facts{activity.Index(ps.FS, ps.Path), ps.Root} }

func (f facts) CatchUp(ctx context.Context) error {
	return activity.CatchUp(ctx, f.Index, f.root.Store, f.root.Progress("attributing", false))
}

func (f facts) Coverage(g *archive.Generation) Coverage {
	set, err := f.Open(g)
	if err != nil {
		c := Unusable(Attribution, err)
		c.Total = uint64(g.Records())
		return c
	}
	defer set.Close()
	return factCoverage(g, set)
}

func factCoverage(g *archive.Generation, set *activity.Set) Coverage {
	pending, total := set.Pending(g)
	c := Coverage{Name: Attribution, Enabled: true, Covered: total, Total: total}
	// Notes hold no facts, so adding some leaves nothing to catch up with.
	if !pending.IsEmpty() && pending.Intersects(g.History()) {
		c.Covered -= pending.GetCardinality()
	}
	return c
}

// ViewFacts runs read on the facts of g's store, which may be ahead of g or behind it.
func (ps *Products) ViewFacts(g *archive.Generation, read func(*attribution.Index, Coverage) error) error {
	return ps.facts().View(g, func(set *activity.Set) error { return read(activity.Facts(set), factCoverage(g, set)) })
}
