package archive

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/record"
)

// takeNote merges another store's form of a note. Its text is taken whole or not
// at all, and its labels in either case.
func (a *merger) takeNote(t *theirSession, name *record.Session) error {
	ours := a.base.Session(t.id.Key())
	replaces := ours == nil || t.record == nil || !a.followsFile(ours) && a.isLaterNote(t, ours)
	if !replaces {
		name = ours
		a.acknowledgeNote(ours, t.record)
	}
	note := a.Note(name)
	if replaces {
		taken := map[uint64]bool{}
		for _, revisions := range t.inOrder("") {
			id, forms := a.readEvent(revisions)
			for _, chunk := range forms {
				taken[id.Key()] = true
				note.PutChunk(id, chunk)
				note.Events = max(note.Events, chunk.Sequence) // for good, if damage took their record of the note
			}
			if a.Full() {
				if err := a.commit(); err != nil {
					return err
				}
				note = a.Note(name)
			}
		}
		if t.record != nil {
			a.finishNote(note, t.record, taken)
		}
	}
	if t.record != nil {
		note.Labels = uniteLabels(note, t.record.Labels)
		if note.Digest == t.record.Digest {
			note.Edition.Written = max(note.Edition.Written, t.record.Edition.Written)
		}
	}
	return nil
}

// isLaterNote reports that the other store's text of a note is to replace ours. A text that was
// edited from the other wins, whatever the clocks say. Otherwise the one that was edited last wins.
func (a *merger) isLaterNote(t *theirSession, ours *record.Session) bool {
	theirs := t.record
	if theirs.Digest == ours.Digest {
		return false
	}
	weHadTheirs := slices.ContainsFunc(a.base.Revisions(t.id.Key()), func(doc uint32) bool {
		earlier, ok := a.base.Record(doc).Body.(*record.Session)
		return ok && earlier.Digest == theirs.Digest
	})
	edited := func(note *record.Session) int64 { return cmp.Or(note.Edition.Written, note.Updated*1000) }
	return cmp.Or(
		either(slices.Contains(t.digests, ours.Digest), weHadTheirs),
		cmp.Compare(edited(theirs), edited(ours)),
		cmp.Compare(theirs.Digest, ours.Digest),
	) > 0
}

// finishNote ends the replacement of our text by theirs: it retires the chunks that only our text
// had, and takes over their outline.
func (a *merger) finishNote(note Note, theirs *record.Session, taken map[uint64]bool) {
	for doc := range roaring.Values(a.base.EventsOf(note.open.id.Key())) {
		if !taken[a.base.Key(doc)] {
			note.RetireChunk(doc, theirs.Updated)
		}
	}
	note.Events = theirs.Events
	note.Outline = theirs.Outline
	note.Stamp = 0
	note.Digest, note.open.storedDigest = theirs.Digest, theirs.Digest // this is no edit of ours
	note.Updated = max(note.Updated, theirs.Updated)
	note.Edition.Written = max(note.Edition.Written, theirs.Edition.Written)
}

func uniteLabels(note Note, more record.Labels) record.Labels {
	var labels []record.Label
	for _, label := range (note.Labels + more).All() {
		if note.Events > 0 && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return record.JoinLabels(labels)
}
