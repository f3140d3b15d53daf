package archive

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/project"
	"ctx/engine/record"
)

// Exclusions is the part of a manifest that says what writers leave out.
type Exclusions struct {
	// Excluded holds folders with forward slashes, and projects' names.
	Excluded  []string                   `json:"excluded,omitempty"`
	Checkouts []project.ExcludedCheckout `json:"excluded_checkouts,omitempty"`
}

func (x Exclusions) equal(other Exclusions) bool {
	return slices.Equal(x.Excluded, other.Excluded) && slices.Equal(x.Checkouts, other.Checkouts)
}

// plus returns all that either excludes.
func (x Exclusions) plus(other Exclusions) Exclusions {
	sum := Exclusions{Excluded: slices.Concat(x.Excluded, other.Excluded), Checkouts: slices.Clone(x.Checkouts)}
	slices.Sort(sum.Excluded)
	sum.Excluded = slices.Compact(sum.Excluded)
	for _, checkout := range other.Checkouts {
		if !slices.Contains(sum.Checkouts, checkout) {
			sum.Checkouts = append(sum.Checkouts, checkout)
		}
	}
	return sum
}

// with returns x with more entries, and with the checkouts that are now on disk at its paths.
func (x Exclusions) with(entries []string, disk *project.Disk) Exclusions {
	more := Exclusions{Excluded: entries}
	for _, entry := range entries {
		if checkout, ok := disk.CheckoutAt(entry); ok {
			more.Checkouts = append(more.Checkouts, checkout)
		}
	}
	return x.plus(more)
}

// only returns x with just those of its entries that are also in entries.
func (x Exclusions) only(entries []string) Exclusions {
	isLifted := func(entry string) bool { return !slices.Contains(entries, entry) }
	return Exclusions{
		Excluded:  slices.DeleteFunc(slices.Clone(x.Excluded), isLifted),
		Checkouts: slices.DeleteFunc(slices.Clone(x.Checkouts), func(c project.ExcludedCheckout) bool { return isLifted(c.Entry) }),
	}
}

// Exclude adds to the workspaces whose history writers leave out.
func (s *Store) Exclude(ctx context.Context, entries []string) error {
	return s.changeExclusions(ctx, func(x Exclusions) Exclusions { return x.with(entries, s.Disk()) })
}

// ExcludeOnly is Exclude, but also lifts every other exclusion. Then each
// source is read again, since its cursor has passed what was left out.
func (s *Store) ExcludeOnly(ctx context.Context, entries []string) error {
	return s.changeExclusions(ctx, func(x Exclusions) Exclusions { return x.only(entries).with(entries, s.Disk()) })
}

func (s *Store) changeExclusions(ctx context.Context, change func(Exclusions) Exclusions) error {
	return Retry(ctx, func() error {
		same := false
		err := s.View(func(g *Generation) error {
			same = change(g.Exclusions).equal(g.Exclusions)
			return nil
		})
		if err != nil || same {
			return err
		}
		return s.Write(func(w *Writer) error {
			w.exclusions = change(w.base.Exclusions)
			if !w.base.only(w.exclusions.Excluded).equal(w.base.Exclusions) {
				w.rewindCursors()
			}
			if w.batch.records > 0 {
				return w.Commit(ctx)
			}
			return s.amend(ctx, &w.base.Manifest, nil, func(next *Manifest) error {
				next.Exclusions = w.exclusions
				return nil
			})
		})
	})
}

// rewindCursors makes the next import read every source from its start.
func (w *Writer) rewindCursors() {
	for doc := range roaring.Values(w.base.Where(schema.Class.IsSource)) {
		r := w.base.Record(doc)
		if cursor, ok := r.Body.(*record.Cursor); ok {
			cursor.Stamp, cursor.State = 0, ""
			w.Put(r.ID, cursor)
		}
	}
}

// ExpectedPlaces gives, by session, the places that an import is going to find. A
// transcript may show its repository only at its end, or through another
// session, and by then its first events would have been stored.
type ExpectedPlaces map[record.ID]record.Places

// ExpectPlaces tells the Writer which places the import is going to find, so that it can exclude
// a session from its first event on.
func (w *Writer) ExpectPlaces(ctx context.Context, ahead ExpectedPlaces) {
	if len(w.exclusions.Excluded) == 0 {
		return
	}
	evidence := w.base.Places.Evidence()
	evidence.LastUsed = nil // the Writer moves on to later generations
	var seenCommits []project.SeenCommit
	for _, places := range ahead {
		for _, place := range places.All() {
			evidence.Sites = append(evidence.Sites, project.SiteOf(w.base.Machine, place))
			seenCommits = append(seenCommits, project.SeenCommitsOf(w.base.Machine, place)...)
		}
	}
	w.expectedPlaces = ahead
	w.exclusion = project.NewExclusion(ctx, w.exclusions.Excluded, w.exclusions.Checkouts, evidence, w.disk, seenCommits)
}

// excludes reports whether a session's place is kept out. Notes pass, as the user adds them on purpose.
func (w *Writer) excludes(s *record.Session, place record.Place) bool {
	return !s.IsNote() && w.covers(s.Machine, place)
}

// covers reports whether a place on a machine is in an excluded workspace.
func (w *Writer) covers(machine record.ID, place record.Place) bool {
	if len(w.exclusions.Excluded) == 0 {
		return false
	}
	if w.exclusion == nil {
		w.ExpectPlaces(context.Background(), nil) // with no seen commits, nothing in it waits
	}
	if w.base.Machines().IsHere(machine) {
		machine = w.base.Machine
	}
	return w.exclusion.Covers(machine, place)
}
