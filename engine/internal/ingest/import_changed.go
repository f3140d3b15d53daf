package ingest

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/provider"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
)

// ImportChanged reads the sources that a change of the given paths may affect, or all sources if
// no path is given. It leaves long merges to the daemon.
func (im *Importer) ImportChanged(ctx context.Context, changed []string, until time.Time) (Report, error) {
	// Only a look at everything can tell a source that is gone from one that has moved.
	job := Job{Complete: len(changed) == 0 || im.lostSource(changed), Until: until, Quick: true}
	job.Find = func(remembered []record.Root) (sources []provider.Source, roots []record.Root, _ error) {
		if job.Complete {
			sources, roots = im.FindAll(nil, remembered)
			return sources, roots, nil
		}
		for _, p := range agents.All() {
			for _, path := range im.RootsOf(p, remembered) {
				found := im.Own(p, path, p.FindChanged(im.Abs(path), changed))
				sources = append(sources, found...)
				if len(found) > 0 && !isRemembered(remembered, p, path) {
					roots = append(roots, record.Root{Provider: p.Name, Path: path})
				}
			}
		}
		return sources, roots, nil
	}
	return im.runJob(ctx, job, false)
}

// lostSource reports that one of the paths is gone, and was a source or may have been a folder of them.
func (im *Importer) lostSource(changed []string) (lost bool) {
	for _, path := range changed {
		if _, err := os.Lstat(path); err == nil {
			continue
		}
		_ = im.Store.View(func(g *archive.Generation) error { // the import reports a store that cannot be read
			lost = slices.ContainsFunc(agents.All(), func(p *provider.Provider) bool {
				_, known := g.Find(record.SourceID(p.Name, path).Key())
				return known
			})
			return nil
		})
		if lost || filepath.Ext(path) == "" {
			return true
		}
	}
	return false
}
