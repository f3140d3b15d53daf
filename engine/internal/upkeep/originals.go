package upkeep

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"ctx/engine/internal/daemon"
	"ctx/engine/internal/original"
	"ctx/engine/internal/rootfiles"
)

// This file says when originals are kept. That happens after the import, so that history is searchable first. It
// waits until a file has been quiet (unchanged) for a while, because many small appended parts compress badly.

const (
	day = 24 * time.Hour

	originalsEvery = 30 * time.Second // in the daemon
	quietNew       = 30 * time.Second // before a file is first kept
	quietGrown     = 10 * time.Minute // before its tail is

	// agentsKeep is how long the agents that delete their transcripts keep them by default.
	agentsKeep = 30 * day
	// largeImport is how many bytes an import reads before it leaves originals to the next.
	largeImport = 8 << 20
	// Without a daemon, an import and a search each spend this long on keeping originals, and a
	// search does so at most once in searchEvery.
	importSlice = 250 * time.Millisecond
	searchSlice = 50 * time.Millisecond
	searchEvery = time.Minute
	// sideFilesEvery is how often the side files of an unchanged transcript are checked.
	sideFilesEvery = 6 * time.Hour
)

func isQuiet(c original.Candidate) bool { return c.Quiet >= quietGrown || c.New && c.Quiet >= quietNew }

// isInDanger reports a file that its agent may soon delete. A much older one is evidently not being deleted.
func isInDanger(c original.Candidate) bool { return c.Quiet >= 7*day && c.Quiet <= agentsKeep+5*day }

// isMarked reports that mark was called with that name no longer ago than within.
func (up *Upkeep) isMarked(name string, within time.Duration) bool {
	info, err := os.Stat(filepath.Join(up.Path, name))
	return err == nil && time.Since(info.ModTime()).Abs() < within
}

// mark touches a file in the root, whose time then says when some work was last done.
func (up *Upkeep) mark(name string) {
	_ = os.WriteFile(filepath.Join(up.Path, name), []byte("\n"), 0o600) // without it, the work is only done sooner
}

// keepOriginals runs a job, and adds the look at side files when that is due.
func (up *Upkeep) keepOriginals(ctx context.Context, job original.Job) (original.Report, error) {
	job.SideFiles = job.SideFiles || !up.isMarked(rootfiles.SideFilesChecked, sideFilesEvery)
	report, err := up.Originals.Keep(ctx, job)
	if err == nil && job.SideFiles && report.Looked > 0 {
		up.mark(rootfiles.SideFilesChecked)
	}
	return report, err
}

// completeOriginals keeps every source, quiet or not.
func (up *Upkeep) completeOriginals(ctx context.Context) error {
	if err := up.Importer.Reread(ctx); err != nil {
		return err
	}
	_, err := up.keepOriginals(ctx, original.Job{SideFiles: true})
	return err
}

// originalsKeeper returns the daemon's task of keeping originals. The task also calls Reread, but
// only until that succeeds, since readers change only with the program.
func (up *Upkeep) originalsKeeper() func(context.Context) error {
	reread := false
	return func(ctx context.Context) error {
		return daemon.RunUnlessPaused(ctx, up.Path, func(ctx context.Context) error {
			if _, err := up.keepOriginals(ctx, original.Job{Wants: isQuiet}); err != nil || reread {
				return err
			}
			err := up.Importer.Reread(ctx)
			reread = err == nil
			return err
		})
	}
}

// keepOriginalsAfterImport serves a root that has no daemon. It keeps the files that their
// agent may soon delete and, unless the import had many bytes to read, spends a moment on the others.
func (up *Upkeep) keepOriginalsAfterImport(ctx context.Context, bytes int64) error {
	if _, alive := daemon.Probe(up.Path); alive {
		return nil
	}
	if err := up.Importer.Reread(ctx); err != nil {
		return err
	}
	if bytes > largeImport {
		// So that a search that follows this import does not spend time on them either.
		up.mark(rootfiles.OriginalsChecked)
		isNearlyDue := func(c original.Candidate) bool { return isInDanger(c) && c.Quiet >= agentsKeep-2*day }
		_, err := up.keepOriginals(ctx, original.Job{Wants: isNearlyDue})
		return err
	}
	if _, err := up.keepOriginals(ctx, original.Job{Wants: isInDanger}); err != nil {
		return err
	}
	_, err := up.Originals.Keep(ctx, original.Job{Wants: isQuiet, Until: time.Now().Add(importSlice)})
	return err
}

// AfterRead keeps some originals, if a Refresh found no daemon to do it. It serves a root that
// is only ever searched, and comes after the answer. At most one call a minute does anything.
func (up *Upkeep) AfterRead(ctx context.Context) {
	const (
		quickSize  = 4 << 20 // a source cannot be stopped halfway, so a larger one waits until it is in danger
		quickLooks = 64
	)
	if !up.mayLackOriginals.Swap(false) || up.isMarked(rootfiles.OriginalsChecked, searchEvery) || up.Store.Probe() != nil {
		return
	}
	if _, alive := daemon.Probe(up.Path); alive {
		return
	}
	until := time.Now().Add(searchSlice)
	// Nobody waits for these errors, and Status shows what is left. Files in danger are kept even
	// where a daemon has just been started, because a sandbox ends it together with this process.
	report, _ := up.keepOriginals(ctx, original.Job{Wants: isInDanger, Until: until})
	if report.Taken == 0 && report.Looked > 0 && !up.wantsDaemon() {
		isQuick := func(c original.Candidate) bool {
			return c.Quiet >= time.Hour && c.Size <= quickSize || c.Quiet >= agentsKeep
		}
		report, _ = up.Originals.Keep(ctx, original.Job{Wants: isQuick, Until: until})
	}
	if report.Taken > 0 || report.Looked > quickLooks {
		up.mark(rootfiles.OriginalsChecked)
	} else {
		up.mark(rootfiles.OriginalsIdle) // until a source changes, the next searches need not look
	}
}
