package original

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/cespare/xxhash/v2"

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
	// SideFiles also looks at the sources that are done, since a side file can change
	// while its transcript does not. That costs a look into each one's folders.
	SideFiles bool
}

// Candidate is a source whose originals are missing or out of date.
type Candidate struct {
	Quiet time.Duration // since it last changed
	Size  int64
	New   bool // nothing of it has been kept
}

// Report says how much a Keep had to do.
type Report struct {
	Looked int // sources that were not known to be done
	Taken  int // of those, the ones that the job wanted
}

// Keep stores originals, those of the longest quiet sources first, unless the settings
// turn them off. A source that cannot be read stays due.
func (k *Keeper) Keep(ctx context.Context, job Job) (report Report, err error) {
	settings, err := k.Settings()
	if err != nil || !settings.Import.Originals {
		return report, err
	}
	err = archive.Retry(ctx, func() error {
		var sources []provider.Source
		err := k.View(ctx, func(g *archive.Generation) error {
			due := job.due(g)
			sources = plan(ctx, g, job, due)
			report = Report{Looked: len(due), Taken: len(sources)}
			return nil
		})
		if err != nil || len(sources) == 0 {
			return err
		}
		return k.Store.Write(func(w *archive.Writer) error { return k.keepAll(ctx, w, sources, job.Until) })
	})
	if err == nil && report.Taken > 0 {
		err = k.Store.Compact(ctx, archive.Quick)
	}
	return report, err
}

// due returns the cursors of the sources to look at.
func (j Job) due(g *archive.Generation) (cursors []uint32) {
	if j.Sources == nil && j.SideFiles {
		return slices.Collect(roaring.Values(g.Where(schema.Class.IsSource)))
	}
	if j.Sources == nil {
		_, cursors = survey(g)
	}
	for _, id := range j.Sources {
		if doc, ok := g.Find(id.Key()); ok && !slices.Contains(cursors, doc) {
			cursors = append(cursors, doc)
		}
	}
	return cursors
}

// plan returns the sources, of those with some cursors, that a job has to deal with.
func plan(ctx context.Context, g *archive.Generation, job Job, due []uint32) (sources []provider.Source) {
	const releaseEvery = 32 // cursors; they lie all over the packs, which would end up resident
	halfTime := time.Now().Add(time.Until(job.Until) / 2)
	for i, doc := range due {
		if i%releaseEvery == releaseEvery-1 {
			g.Release()
		}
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
		if !ok || !job.wants(time.UnixMilli(src.Modified), src.Size, done) {
			continue
		}
		if !isDone(*done, src.Stamp, g.ExclusionsSum()) || job.SideFiles && sideFilesChanged(src, done) {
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

func (k *Keeper) keepAll(ctx context.Context, w *archive.Writer, sources []provider.Source, until time.Time) error {
	if w.Base().Erasing() { // which takes the images that no piece refers to
		return nil
	}
	var done, total int64
	for _, src := range sources {
		total += src.Size
	}
	progress := k.Progress("keeping originals", true)
	if !until.IsZero() { // too short to be worth showing
		progress = func(int64, int64) {}
	}
	s := &storer{ctx: ctx, env: k.Env, writer: w, buffer: bufio.NewReaderSize(nil, 256<<10)}
	for i, src := range sources {
		if i > 0 && !until.IsZero() && time.Now().After(until) {
			break
		}
		if err := s.keep(src); err != nil && !errors.Is(err, errLater) {
			return err
		}
		done += src.Size
		progress(done, total)
	}
	return s.finish()
}

// stampOf sums up the paths, sizes and times of some files. It is 0 for none.
func stampOf(files []provider.File) (stamp uint64) {
	for _, f := range files {
		if info, err := os.Stat(f.Path); err == nil {
			stamp ^= xxhash.Sum64String(fmt.Sprint(f.Path, info.Size(), info.ModTime().UnixNano()))
		}
	}
	return stamp
}

// sideFilesChanged reports that a kept source's side files are no longer those that were kept.
func sideFilesChanged(src provider.Source, done *record.Keeping) bool {
	if done.Outcome != record.Kept {
		return false
	}
	sides, _ := src.SideFiles(done.Native)
	return stampOf(sides) != done.SideStamp
}
