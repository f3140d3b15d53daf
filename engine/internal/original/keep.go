package original

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/root"
	"ctx/engine/provider"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
)

// Keeper keeps originals in one data root.
type Keeper struct {
	*root.Root
}

// Job says which sources to deal with. The zero value takes every one that has changed.
type Job struct {
	// Sources, if set, are the only ones to look at.
	Sources []record.ID
	// Wants, if set, chooses among them.
	Wants func(Candidate) bool
	// Until, if set, is when to start no further source.
	Until time.Time
}

// Candidate is a source whose originals are missing or out of date.
type Candidate struct {
	Quiet time.Duration // since it last changed
	Size  int64
	New   bool // nothing of it has been kept
}

// Coverage says how many of the sources on disk have their originals in Core.
type Coverage struct {
	Enabled bool   `json:"enabled"`
	Covered uint64 `json:"covered"` // sources that need no more work
	Total   uint64 `json:"total"`   // that are on disk, less databases and exports
	// Withheld counts the covered ones that are not kept, because they hold something forgotten or excluded.
	Withheld uint64 `json:"withheld"`
	// Gone counts the sources that are no longer on disk, and whose originals Core has.
	Gone uint64 `json:"kept_gone"`
}

// Complete reports that no work is left.
func (c Coverage) Complete() bool { return c.Covered == c.Total }

// Coverage reads only the index.
func (k *Keeper) Coverage(g *archive.Generation) Coverage {
	settings, err := k.Settings()
	coverage, _ := survey(g)
	coverage.Enabled = err == nil && settings.Import.Originals
	return coverage
}

// survey also returns the cursors of the sources that may need work.
func survey(g *archive.Generation) (c Coverage, due []uint32) {
	keepings, exclusions := g.Keepings(), g.Exclusions.Sum()
	for doc := range roaring.Values(g.Where(schema.Class.IsSource)) {
		done, stamp := keepings[g.Key(doc)], g.Stamp(doc)
		if g.Class(doc).IsGone() || done.Outcome == record.NoFiles {
			if done.Outcome == record.Kept {
				c.Gone++
			}
			continue
		}
		c.Total++
		// A cursor without a stamp waits for a line's end, and only its source can tell.
		if isDone(done, stamp, exclusions) || stamp == 0 && done.Outcome != 0 {
			c.Covered++
			if done.Outcome == record.Withheld {
				c.Withheld++
			}
		}
		if !isDone(done, stamp, exclusions) {
			due = append(due, doc)
		}
	}
	return c, due
}

func isDone(done record.Keeping, stamp, exclusions uint64) bool {
	if done.Outcome == record.Withheld {
		stamp ^= exclusions
	}
	return done.Outcome != 0 && done.Stamp == stamp
}

// Keep stores originals, those of the longest quiet sources first, unless the settings
// turn them off. It reports whether its time ran out. A source that cannot be read stays due.
func (k *Keeper) Keep(ctx context.Context, job Job) (behind bool, err error) {
	settings, err := k.Settings()
	if err != nil || !settings.Import.Originals {
		return false, err
	}
	stored := false
	err = archive.Retry(ctx, func() error {
		var sources []provider.Source
		err := k.View(ctx, func(g *archive.Generation) error {
			sources = plan(ctx, g, job)
			return nil
		})
		if err != nil || len(sources) == 0 {
			return err
		}
		stored = true
		return k.Store.Write(func(w *archive.Writer) (err error) {
			behind, err = k.keepAll(ctx, w, sources, job.Until)
			return err
		})
	})
	if err == nil && stored {
		err = k.Store.Compact(ctx, archive.Quick)
	}
	return behind, err
}

// plan returns the sources that a job has to deal with.
func plan(ctx context.Context, g *archive.Generation, job Job) (sources []provider.Source) {
	_, due := survey(g)
	if job.Sources != nil {
		due = nil
		for _, id := range job.Sources {
			if doc, ok := g.Find(id.Key()); ok && !slices.Contains(due, doc) {
				due = append(due, doc)
			}
		}
	}
	halfTime := time.Now().Add(time.Until(job.Until) / 2)
	for _, doc := range due {
		if ctx.Err() != nil || !job.Until.IsZero() && len(sources) > 0 && time.Now().After(halfTime) {
			break
		}
		cursor, _ := g.Record(doc).Body.(*record.Cursor)
		if cursor == nil || cursor.Gone || agents.Named(cursor.Provider) == nil {
			continue
		}
		done := cmp.Or(g.Keeping(cursor.ID()), &record.Keeping{})
		// Finding a source costs ten times as much as this. Its side files can only make it less quiet.
		info, err := os.Stat(cursor.Path)
		if err != nil || done.Outcome == record.NoFiles || !job.wants(info.ModTime(), info.Size(), done) {
			continue
		}
		src, ok := agents.Named(cursor.Provider).SourceAt(cursor.Path)
		if ok && !isDone(*done, src.Stamp, g.Exclusions.Sum()) && job.wants(time.UnixMilli(src.Modified), src.Size, done) {
			sources = append(sources, src)
		}
	}
	slices.SortStableFunc(sources, func(a, b provider.Source) int { return cmp.Compare(a.Modified, b.Modified) })
	return sources
}

func (j Job) wants(modified time.Time, size int64, done *record.Keeping) bool {
	// A file that a wrong clock dated in the future would otherwise never be quiet.
	return j.Wants == nil || j.Wants(Candidate{Quiet: time.Since(modified).Abs(), Size: size, New: done.Outcome != record.Kept})
}

func (k *Keeper) keepAll(ctx context.Context, w *archive.Writer, sources []provider.Source, until time.Time) (behind bool, err error) {
	if w.Base().Erasing() { // which takes the images that no piece refers to
		return true, nil
	}
	var done, total int64
	for _, src := range sources {
		total += src.Size
	}
	progress := k.Progress("keeping originals", true)
	s := &storer{ctx: ctx, env: k.Env, writer: w, buffer: bufio.NewReaderSize(nil, 256<<10)}
	for i, src := range sources {
		behind = i > 0 && !until.IsZero() && time.Now().After(until)
		if behind {
			break
		}
		if err := s.keep(src); err != nil && !errors.Is(err, errLater) {
			return false, err
		}
		done += src.Size
		progress(done, total)
	}
	return behind, s.finish()
}
