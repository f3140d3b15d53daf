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

// This file says when originals are kept. They trail the import, so that history is
// searchable first, and wait until a file is quiet, since small tails compress badly.

const (
	day = 24 * time.Hour

	originalsEvery = 30 * time.Second // in the daemon
	quietNew       = 30 * time.Second // before a file is first kept
	quietGrown     = 10 * time.Minute // before its tail is

	// agentsKeep is how long the agents that delete their transcripts keep them by default.
	agentsKeep = 30 * day
	// largeImport is how many bytes an import reads before it leaves originals to the next.
	largeImport = 8 << 20
	// What an import and a search spend on originals that are in no danger, without a daemon.
	importSlice = 250 * time.Millisecond
	searchSlice = 50 * time.Millisecond
	searchEvery = time.Minute
)

func isQuiet(c original.Candidate) bool { return c.Quiet >= quietGrown || c.New && c.Quiet >= quietNew }

// completeOriginals keeps every source, quiet or not.
func (up *Upkeep) completeOriginals(ctx context.Context) error {
	if err := up.Importer.Reread(ctx); err != nil {
		return err
	}
	_, err := up.Originals.Keep(ctx, original.Job{})
	return err
}

// originalsKeeper returns the daemon's task. Readers change only with the program, so it rereads once.
func (up *Upkeep) originalsKeeper() func(context.Context) error {
	reread := false
	return func(ctx context.Context) error {
		return daemon.RunUnlessPaused(ctx, up.Path, func(ctx context.Context) error {
			if _, err := up.Originals.Keep(ctx, original.Job{Wants: isQuiet}); err != nil || reread {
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
	from := 7 * day
	if bytes > largeImport {
		from = agentsKeep - 2*day
	}
	// A much older file is evidently not being deleted.
	inDanger := func(c original.Candidate) bool { return c.Quiet >= from && c.Quiet <= agentsKeep+5*day }
	if _, err := up.Originals.Keep(ctx, original.Job{Wants: inDanger}); err != nil || bytes > largeImport {
		return err
	}
	_, err := up.Originals.Keep(ctx, original.Job{Wants: isQuiet, Until: time.Now().Add(importSlice)})
	return err
}

// keepOriginalsForSearch serves a root that has no daemon and is only ever searched.
// At most one search a minute does anything, and only if a file has been quiet for an hour.
func (up *Upkeep) keepOriginalsForSearch(ctx context.Context) {
	const (
		quickSize  = 4 << 20 // a source cannot be stopped halfway, so a larger one waits as long as it safely can
		quickLooks = 64
	)
	mark := filepath.Join(up.Path, rootfiles.OriginalsChecked)
	if info, err := os.Stat(mark); err == nil && time.Since(info.ModTime()).Abs() < searchEvery || up.Store.Probe() != nil {
		return
	}
	wants := func(c original.Candidate) bool {
		return c.Quiet >= time.Hour && c.Size <= quickSize || c.Quiet >= 7*day
	}
	// The answer does not depend on it, and Status shows what is left.
	report, _ := up.Originals.Keep(ctx, original.Job{Wants: wants, Until: time.Now().Add(searchSlice)})
	if report.Taken > 0 || report.Looked > quickLooks {
		_ = os.WriteFile(mark, []byte("\n"), 0o600) // without it, the next search looks again
	}
}
