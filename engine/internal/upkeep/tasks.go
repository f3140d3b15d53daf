package upkeep

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/config"
	"ctx/engine/internal/daemon"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/ingest"
	"ctx/engine/provider"
	"ctx/engine/provider/agents"
	"ctx/vector/encoder"
)

// The tasks that Wait waits for.
const (
	merging      = "merging"
	snapshotting = "taking a snapshot"
)

// daemonConfig is the work that the daemon schedules.
func (up *Upkeep) daemonConfig() daemon.Config {
	const published = "Core has changed"
	c := daemon.Config{
		Root:     up.Path,
		Store:    up.Store.Dir(),
		Settings: config.Path(up.Path),
		Inputs:   []string{up.Products.ModelsDir(), up.Team.SettingsPath()},
		Version:  up.Version,
		Places:   up.watchedPlaces,
		Mask:     up.Mask,
		Skip: func(place, folder string) bool {
			return slices.ContainsFunc(agents.All(), func(p *provider.Provider) bool { return p.Skips(place, folder) })
		},
		Wanted: func() bool {
			settings, err := up.Settings()
			return err != nil || settings.Index.Mode == config.Auto // a file that is being edited decides nothing
		},
		Rest: func() {
			up.Store.Close()
			up.Products.Close()
			debug.FreeOSMemory()
		},
	}
	// Only the import repairs the keyword index, so that it is not rebuilt twice at once.
	lexical := repairer(isIndexDamage, func(ctx context.Context) error { return up.Rebuild(ctx, derived.Lexical) })
	c.Import = func(ctx context.Context, changed []string) error {
		return lexical(ctx, func(ctx context.Context) error {
			_, err := up.Importer.ImportChanged(ctx, changed, time.Time{})
			return err
		})
	}
	isSyncing, sync := up.Syncer.Background()
	c.Tasks = []daemon.Task{
		{Doing: merging, Why: published, Run: func(ctx context.Context) error { return up.Store.Compact(ctx, archive.Thorough) }},
		{
			Doing: snapshotting,
			Why:   "one is due",
			Every: min(cmp.Or(up.Copies.SnapshotPolicy().Interval/4, time.Minute), time.Minute),
			Run:   up.snapshotter(),
		},
		{
			Doing: "matching commits to projects",
			Why:   "checkouts may have new ones",
			Every: 10 * time.Minute,
			Run:   func(ctx context.Context) error { return up.Store.MatchCommits(ctx) },
		},
		{
			Doing: "looking for history that no reader takes",
			Why:   "an agent may have changed",
			Every: 6 * time.Hour,
			Run:   up.Importer.SaveUnread,
		},
		{
			Doing: "updating notes",
			Why:   "their files may have changed",
			Every: 10 * time.Minute,
			Files: up.Reader.Notebook.Files,
			Run:   up.Reader.Notebook.Update,
		},
		{Doing: "keeping originals", Why: "transcripts may have gone quiet", Every: originalsEvery, Yields: true, Run: up.originalsKeeper()},
		up.teamTask(),
		{Doing: "syncing", Why: "this or another machine may have new history", Every: syncEvery, Enabled: isSyncing, Run: sync},
		{Doing: "counting use", Why: "commands have run", Every: 10 * time.Minute, Run: func(context.Context) error { return up.foldUsage() }},
	}
	for _, p := range up.Products.All() {
		repairing := repairer(p.IsDamage, p.Clear)
		c.Tasks = append(c.Tasks, daemon.Task{
			Doing: "building the " + p.Name() + " index",
			Why:   published,
			Run: func(ctx context.Context) error {
				return daemon.RunUnlessPaused(ctx, up.Path, func(ctx context.Context) error {
					return repairing(ctx, func(ctx context.Context) error { return up.buildInBackground(ctx, p) })
				})
			},
		})
	}
	return c
}

// buildInBackground brings a product up to date, in another process if that is much work.
func (up *Upkeep) buildInBackground(ctx context.Context, p derived.Product) error {
	const quickRecords = 5000 // some 50 ms of any work but embedding
	if p.Name() == derived.Semantic {
		// Search by meaning is off without a model. Invalid settings are not this task's failure
		// either: the import reports them.
		if _, err := up.Products.Model(); errors.Is(err, encoder.ErrNotInstalled) || errors.Is(err, config.ErrInvalid) {
			return nil
		}
	}
	var c derived.Coverage
	err := up.Store.View(func(g *archive.Generation) error {
		c = p.Coverage(g)
		return nil
	})
	if err != nil || c.Complete() {
		return err
	}
	if c.Problem == "" && up.DaemonCommand != nil && (p.Name() == derived.Semantic || c.Total-c.Covered > quickRecords) {
		if err := daemon.RunBuilder(ctx, up.DaemonCommand(up.Path, p.Name())); err == nil || ctx.Err() != nil {
			return err
		}
		// The builder failed. Running the build in this process gives the error itself, which tells
		// whether the index is damaged.
	}
	return p.CatchUp(ctx)
}

// snapshotter takes one snapshot in any case, and then those that are due.
func (up *Upkeep) snapshotter() func(context.Context) error {
	take := up.Copies.Snapshot
	return func(ctx context.Context) error {
		err := take(ctx)
		if err == nil {
			take = up.Copies.SnapshotIfDue
		}
		return err
	}
}

// repairer returns a function that runs some work and, if the work finds an index damaged,
// repairs the index and runs the work again. A repair loses nothing, but it is costly, and a
// failing disk would damage the new index too. So it is done once an hour at most.
func repairer(isDamage func(error) bool, repair func(context.Context) error) func(context.Context, func(context.Context) error) error {
	var last time.Time
	return func(ctx context.Context, work func(context.Context) error) error {
		err := work(ctx)
		if !isDamage(err) || time.Since(last) < time.Hour {
			return err
		}
		last = time.Now()
		if err := repair(ctx); err != nil {
			return err
		}
		return work(ctx)
	}
}

// watchedPlaces lists where history may appear.
func (up *Upkeep) watchedPlaces() (places []string) {
	for _, p := range agents.All() {
		places = append(places, p.Roots(up.Env)...)
	}
	_ = up.Store.View(func(g *archive.Generation) error { // the import reports a store that cannot be read
		for _, root := range ingest.Roots(g) {
			if p := agents.Named(root.Provider); p != nil {
				places = append(places, p.Folders(root.Path)...)
			}
		}
		return nil
	})
	for i, place := range places {
		places[i] = up.Abs(place)
	}
	slices.Sort(places)
	return slices.Compact(places)
}

func isIndexDamage(err error) bool { return errors.Is(err, archive.ErrIndex) }
