package archive

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"golang.org/x/sync/errgroup"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/project"
	"ctx/engine/internal/secret/known"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

// Parcel is a pack on its way between two stores. It is merged as a Copy is, but
// has only a part of the history: see send.go.
type Parcel struct {
	Dir string
	pack.Part
}

// ParcelOf returns the parcel of a pack that was just written.
func ParcelOf(draft blob.Draft, records uint32) Parcel {
	return Parcel{filepath.Dir(draft.Path), pack.Part{Name: filepath.Base(draft.Path), Records: records, Size: draft.Size}}
}

// Path returns the parcel's file.
func (p Parcel) Path() string { return filepath.Join(p.Dir, p.Name) }

// Receipt says what came of merging a Parcel.
type Receipt struct {
	Merged
	// Held has this store's records that the parcel holds too, whether or not they were
	// new. They need not be sent to where it came from.
	Held    *roaring.Bitmap
	LeftOut bool // the exclusions may have kept some of it out

	decided []record.ID
}

// Receive merges parcels, several at a time. Those that share a session are merged in
// their order. One may have no records. Afterwards the caller should Join and Compact.
func (s *Store) Receive(ctx context.Context, parcels []Parcel) ([]Receipt, error) {
	receipts := make([]Receipt, len(parcels))
	lastWith := map[record.ID]chan struct{}{} // by session: closed when the latest parcel that has it is merged
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(blob.Workers())
	for i, p := range parcels {
		receipt := &receipts[i]
		receipt.Held = roaring.New()
		if p.Records == 0 || ctx.Err() != nil {
			continue
		}
		c := &Copy{Manifest: Manifest{Packs: []pack.Part{p.Part}}, shelf: shelf.Shelf{FS: vfs.OS{}, Dir: p.Dir}}
		theirs := listContents(c, &receipt.Damage)
		merged, earlier := make(chan struct{}), map[chan struct{}]bool{}
		for _, session := range theirs.sessions {
			if before := lastWith[session.id]; before != nil {
				earlier[before] = true
			}
			lastWith[session.id] = merged
		}
		workers.Go(func() error {
			for before := range earlier {
				select {
				case <-before:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			if err := s.takeAll(ctx, c, theirs, &receipt.Merged, receipt, func(int64, int64) {}); err != nil || receipt.Damage != nil {
				return cmp.Or(err, receipt.Damage)
			}
			close(merged)
			return nil
		})
	}
	skipped := ctx.Err() // Wait ends ctx in any case
	return receipts, cmp.Or(workers.Wait(), skipped)
}

// Adopt takes in the credentials and machines that another store knows. It comes before that store's records.
func (s *Store) Adopt(ctx context.Context, secrets *known.Set, machines map[record.ID]project.Machine) error {
	if err := s.adoptKnown(ctx, secrets); err != nil {
		return err
	}
	return s.learnMachines(ctx, Identity{Met: machines})
}

// acknowledge notes that the parcel has a record, in whatever revisions this store has it.
func (w *Writer) acknowledge(id record.ID) {
	if w.receipt != nil {
		w.receipt.Held.AddMany(w.base.Revisions(id.Key()))
	}
}

func (w *Writer) acknowledgeIfSame(id record.ID, body record.Body) {
	if w.receipt == nil {
		return
	}
	if _, changed := w.compare(id, body); !changed {
		w.acknowledge(id)
	}
}

// acknowledgeForms is for an event whose current form is the same in both.
func (w *Writer) acknowledgeForms(id record.ID, forms []*record.Event) {
	if w.receipt == nil {
		return
	}
	revisions := w.base.Revisions(id.Key())
	for i, doc := range revisions {
		if i == len(revisions)-1 ||
			slices.ContainsFunc(forms, func(e *record.Event) bool { return w.digest(e) == w.base.Digest(doc) }) {
			w.receipt.Held.Add(doc)
		}
	}
}

func (w *Writer) acknowledgeNote(ours, theirs *record.Session) {
	if w.receipt == nil || ours.Digest != theirs.Digest {
		return
	}
	w.receipt.Held.Or(w.base.EventsOf(ours.ID().Key()))
	if ours.Labels == theirs.Labels {
		w.acknowledge(ours.ID())
	}
}

// noteDecision notes that this store has chosen between its own order of a session,
// or form of an event, and the parcel's. Other stores have seen other things by now
// and may choose otherwise. So the outcome is news, to be sent on until all agree.
func (w *Writer) noteDecision(id record.ID) {
	if w.receipt != nil {
		w.receipt.decided = append(w.receipt.decided, id)
	}
}

// closeReceipt follows the last Commit of a merge.
func (w *Writer) closeReceipt() {
	const mostRounds = 64 // should two stores ever disagree for good, they must not fill the disk
	if w.receipt == nil {
		return
	}
	for _, id := range w.receipt.decided {
		revisions := w.base.Revisions(id.Key())
		if len(revisions) == 0 {
			continue
		}
		if current := revisions[len(revisions)-1]; len(revisions) < mostRounds || w.base.Class(current).Kind() == record.KindSession {
			w.receipt.Held.Remove(current)
		}
	}
	for _, out := range w.leftOut {
		w.receipt.LeftOut = w.receipt.LeftOut || out && len(w.exclusions.Excluded) > 0
	}
}

// keepsOut decides from a session's record whether it is excluded, since its events and its originals
// may arrive in different parcels. It returns true for an excluded note, of which nothing is taken.
func (a *merger) keepsOut(s *record.Session) bool {
	if a.receipt == nil || !a.touchesExcluded(s) {
		return false
	}
	a.leftOut[s.ID()] = true
	return s.IsNote()
}

func (a *merger) keepsOutLink(link *record.Link) bool {
	if a.receipt == nil || !a.coversLink(link) {
		return false
	}
	a.receipt.LeftOut = true
	return true
}

// touchesExcluded reports a session or a note with any place in an excluded workspace.
func (w *Writer) touchesExcluded(s *record.Session) bool {
	return len(w.exclusions.Excluded) > 0 &&
		slices.ContainsFunc(project.PlacesOf(s), func(p record.Place) bool { return w.covers(s.Machine, p) })
}

func (w *Writer) coversLink(link *record.Link) bool {
	return w.covers(record.ID{}, record.Place{Folder: link.Folder, Remote: link.Remote}) ||
		w.covers(link.ToMachine, record.Place{Folder: link.ToFolder, Remote: link.ToRemote})
}

// followsFile reports a note that was read from a file which this machine still has. A parcel does
// not replace it: the file would be read again, and two machines would send their texts to and fro.
func (a *merger) followsFile(ours *record.Session) bool {
	return a.receipt != nil && ours.Stamp != 0 && vfs.Exists(ours.Path)
}
