// Package ingest brings Core up to date with the agents' sources. It finds
// them, passes over those that have not changed, and reads the rest on several
// workers, each of which publishes batches as it goes.
package ingest

import (
	"context"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// Job says what to import.
type Job struct {
	// Find lists the sources to read, given the roots that Core remembers. It
	// also returns the roots that gave any.
	Find func(remembered []record.Root) ([]provider.Source, []record.Root, error)
	// Complete says that Find lists every source, so those that it leaves out may be gone.
	Complete bool
	// Until, if set, is when to stop reading and publish what has been read.
	Until time.Time
	// Quick leaves out the merges that take more than milliseconds.
	Quick bool
	// Progress is told of bytes read, from any goroutine.
	Progress func(done, total int64)
}

// Report says what an import did.
type Report struct {
	Sources int   `json:"sources"`      // found
	Read    int   `json:"sources_read"` // of those, the ones that had changed
	Bytes   int64 `json:"bytes_read"`
	Added   int   `json:"events_added"`
	Revised int   `json:"events_revised"`
	Behind  bool  `json:"behind,omitzero"` // time ran out first
}

// Run does a job.
func Run(ctx context.Context, store *archive.Store, job Job) (Report, error) {
	var report Report
	err := archive.Retry(ctx, func() error {
		var p *plan
		err := store.View(func(g *archive.Generation) (err error) {
			p, err = makePlan(g, job)
			if err == nil && len(g.Excluded) > 0 && len(p.changed) > 0 {
				err = previewPlaces(ctx, store, g, job, p)
			}
			return err
		})
		if err != nil {
			return err
		}
		report.Sources = p.found
		err = newRun(store, job, p, &report).do(ctx)
		report.Behind = report.Behind || p.partial
		if err == nil && p.places != nil { // what kept a session out must still do so when the checkout is gone
			err = store.MatchCommits(ctx)
		}
		return err
	})
	if err != nil {
		return report, err
	}
	if report.Read > 0 || !job.Quick {
		if err := store.Join(ctx); err != nil {
			return report, err
		}
	}
	effort := archive.Thorough
	if job.Quick {
		effort = archive.Quick
	}
	if report.Read > 0 {
		err = store.Compact(ctx, effort)
	}
	return report, err
}
