package archive

import (
	"ctx/engine/internal/archive/pack"
	"ctx/engine/record"
	"ctx/segment/storage/shelf"
)

// Fold combines parcels into one with the same effect. One store must have made them, in the
// order given. A result without records has no file.
func Fold(on shelf.Shelf, parcels []pack.Part) (Parcel, error) {
	f := folding{
		whole:   map[record.ID]bool{},
		last:    map[record.ID]int{},
		retired: map[record.ID]bool{},
		written: map[revisionOf]bool{},
	}
	var damage error
	for i, part := range parcels {
		for _, r := range pack.Records(on.Path(part.Name), part, &damage) {
			f.learn(i, r)
		}
	}
	out := pack.NewWriter(on.FS, on.Dir)
	defer out.Abort()
	for i, part := range parcels {
		for stored, r := range pack.Records(on.Path(part.Name), part, &damage) {
			if f.keeps(i, r) {
				out.Add(stored, r.Body)
			}
		}
	}
	if damage != nil || out.Count() == 0 {
		return Parcel{}, damage
	}
	draft, err := out.Finish()
	return ParcelOf(draft, out.Count()), err
}

// folding chooses the records of a Fold.
type folding struct {
	whole   map[record.ID]bool // the events that some parcel has itself, and not as a reference
	last    map[record.ID]int  // the last parcel that has each record
	retired map[record.ID]bool // the chunks whose last revision is retired
	written map[revisionOf]bool
}

type revisionOf struct {
	id       record.ID
	revision uint32
}

func (f *folding) learn(parcel int, r record.Record) {
	f.last[r.ID] = parcel
	if e, ok := r.Body.(*record.Event); ok && e.Via != record.ViaReference {
		f.whole[r.ID], f.retired[r.ID] = true, e.Flags.Has(record.Retired)
	}
}

func (f *folding) keeps(parcel int, r record.Record) bool {
	switch body := r.Body.(type) {
	case nil:
		return false
	case *record.Event:
		if body.Via == record.ViaReference {
			return !f.whole[r.ID] && f.last[r.ID] == parcel
		}
		// A merge takes a note whole, and would revive a chunk that its last parcel no longer has.
		if body.IsChunk() && f.last[r.ID] != f.last[body.Session] && !f.retired[r.ID] {
			return false
		}
	default:
		if f.last[r.ID] != parcel {
			return false
		}
	}
	revision := revisionOf{r.ID, r.Revision}
	isNew := !f.written[revision]
	f.written[revision] = true
	return isNew
}
