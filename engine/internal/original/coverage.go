package original

import (
	"cmp"
	"context"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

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
	keepings, exclusions := g.Keepings(), g.ExclusionsSum()
	gone := g.Where(schema.Class.IsGone)
	for _, cursor := range g.SourceStamps() {
		done, stamp := keepings[cursor.Key], cursor.Stamp
		if gone.Contains(cursor.Doc) || done.Outcome == record.NoFiles {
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
			due = append(due, cursor.Doc)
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

// IsBehind reports that one of the sources on disk has changed since its originals were kept.
func IsBehind(ctx context.Context, g *archive.Generation, sources []record.ID) bool {
	job := Job{Sources: sources, SideFiles: true}
	return len(plan(ctx, g, job, job.due(g))) > 0
}

// WhyNone says why a session's transcript is not among the originals.
func (k *Keeper) WhyNone(g *archive.Generation, session uint64) string {
	s := cmp.Or(g.Session(session), &record.Session{})
	cursor, done := g.Cursor(s.Source.Key()), cmp.Or(g.Keeping(s.Source), &record.Keeping{})
	switch {
	case s.IsNote():
		return "it is a note"
	case done.Outcome == record.NoFiles:
		return "it was read from a database or an export"
	case done.Outcome == record.Withheld, s.Cut:
		return "its transcript holds something that was forgotten or is excluded"
	case !k.Coverage(g).Enabled:
		return "import.originals is off in the settings"
	case cursor == nil || !vfs.Exists(cursor.Path):
		return "its transcript is gone, and was not kept or has been erased"
	}
	return "its transcript could not be kept just now"
}
