package engine

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"time"

	"ctx/engine/config"
	"ctx/engine/core"
	"ctx/engine/daemon"
	"ctx/engine/ingest"
	"ctx/engine/provider"
	"ctx/engine/provider/agents"
)

// The chores that Wait waits for.
const (
	merging      = "merging"
	snapshotting = "taking a snapshot"
)

// upkeep is the work that the daemon schedules.
func (e *Engine) upkeep() daemon.Config {
	const published = "Core has changed"
	c := daemon.Config{
		Root: e.root, Store: e.store.Dir(), Settings: config.Path(e.root), Inputs: []string{e.modelsDir()}, Version: e.opts.Version,
		Places: e.places,
		Mask:   e.mask,
		Skip: func(place, folder string) bool {
			return slices.ContainsFunc(agents.All(), func(p *provider.Provider) bool { return p.Skips(place, folder) })
		},
		Wanted: func() bool {
			settings, err := e.settings()
			return err != nil || settings.Index.Mode == config.Auto // a file that is being edited decides nothing
		},
		Rest: func() {
			e.Close()
			debug.FreeOSMemory()
		},
	}
	// Only the import repairs the keyword index, so that it is not rebuilt twice at once.
	lexical := repairer(Lexical, func(ctx context.Context) error { return e.Rebuild(ctx, Lexical) })
	c.Import = func(ctx context.Context, changed []string) error {
		return lexical(ctx, func(ctx context.Context) error {
			_, err := e.importChanged(ctx, changed, time.Time{})
			return err
		})
	}
	c.Chores = []daemon.Chore{
		{Doing: merging, Why: published, Run: func(ctx context.Context) error { return e.store.Compact(ctx, core.Thorough) }},
		{Doing: snapshotting, Why: "one is due", Every: min(cmp.Or(e.snapshotPolicy().Interval/4, time.Minute), time.Minute), Run: e.snapshotter()},
		{Doing: "matching commits to projects", Why: "checkouts may have new ones", Every: 10 * time.Minute, Run: func(ctx context.Context) error { return e.store.MatchCommits(ctx) }},
		{Doing: "counting use", Why: "commands have run", Every: 10 * time.Minute, Run: func(context.Context) error { return e.FoldUsage() }},
	}
	for _, p := range e.products() {
		repairing := repairer(p.name(), p.clear)
		c.Chores = append(c.Chores, daemon.Chore{Doing: "building the " + p.name() + " index", Why: published, Run: func(ctx context.Context) error {
			return daemon.UnlessRelieved(ctx, e.root, func(ctx context.Context) error {
				return repairing(ctx, func(ctx context.Context) error { return e.derive(ctx, p) })
			})
		}})
	}
	return c
}

// derive brings a product up to date, in another process if that is much work.
func (e *Engine) derive(ctx context.Context, p product) error {
	const quickRecords = 5000 // some 50 ms of any work but embedding
	if p.name() == Semantic {
		// Trouble with the settings or the store is no failure of a search by meaning that is off. The import reports it.
		if _, err := e.model(); errors.Is(err, ErrNoModel) || errors.Is(err, ErrConfig) {
			return nil
		}
	}
	var c Coverage
	err := e.store.View(func(g *core.Generation) error {
		c = p.coverage(g)
		return nil
	})
	if err != nil || c.Complete() {
		return err
	}
	if c.Problem == "" && e.DaemonCommand() != nil && (p.name() == Semantic || c.Total-c.Covered > quickRecords) {
		if err := daemon.RunHeavy(ctx, append(e.DaemonCommand(), "--build", p.name())); err == nil || ctx.Err() != nil {
			return err
		}
		// Trying it here tells what kind of failure it is.
	}
	return p.catchUp(ctx)
}

// snapshotter takes one snapshot in any case, and then those that are due.
func (e *Engine) snapshotter() func(context.Context) error {
	take := e.Snapshot
	return func(ctx context.Context) error {
		err := take(ctx)
		if err == nil {
			take = e.SnapshotIfDue
		}
		return err
	}
}

// repairer returns a way to run work that repairs a product if work finds it
// damaged. That loses nothing, but it is costly, and a failing disk would damage
// the next one too: so it is done once an hour at most.
func repairer(product string, repair func(context.Context) error) func(context.Context, func(context.Context) error) error {
	var last time.Time
	return func(ctx context.Context, work func(context.Context) error) error {
		err := work(ctx)
		if !isDamageIn(product, err) || time.Since(last) < time.Hour {
			return err
		}
		last = time.Now()
		if err := repair(ctx); err != nil {
			return err
		}
		return work(ctx)
	}
}

func isDamageIn(product string, err error) bool {
	switch product {
	case Lexical:
		return errors.Is(err, ErrIndex)
	case Semantic:
		return errors.Is(err, ErrVectors)
	default:
		return errors.Is(err, ErrFacts)
	}
}

// places lists where history may appear.
func (e *Engine) places() (places []string) {
	for _, p := range agents.All() {
		places = append(places, p.Roots(e.env)...)
	}
	_ = e.store.View(func(g *core.Generation) error { // the import reports a store that cannot be read
		for _, root := range ingest.Roots(g) {
			if p := agents.Named(root.Provider); p != nil {
				places = append(places, p.Folders(root.Path)...)
			}
		}
		return nil
	})
	for i, place := range places {
		places[i] = e.abs(place)
	}
	slices.Sort(places)
	return slices.Compact(places)
}
