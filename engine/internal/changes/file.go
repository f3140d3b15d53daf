package changes

import (
	"slices"
	"strings"

	"ctx/engine/record"
)

// A file is the state of one path in a replay.
type file struct {
	path      string
	firstPath string // before any move
	changed   bool
	created   bool // it was not there before the first change
	deleted   bool
	isWritten bool // the draft's present text comes from a write, not from readings

	// Its change is the sections, and then the draft. A new section begins where knowledge is lost.
	sections []section
	draft    *draft
	broken   bool // something unknown has happened to it, so later sections may not apply

	wasDoubted   bool   // its text was in doubt when it was first changed
	textDoubts   doubts // about its present text; they end when it is seen or written whole
	changeDoubts doubts // about how it came to that

	cited       citation // the last call that showed or changed it
	editedUntil int64    // when the last edit ended
	lastWhole   *version // kept when the draft stops being whole
}

// A section is one part of a file's change.
type section struct {
	*draft
	applies bool // as far as what came before it goes
}

// A version is a file's whole text at one time.
type version struct {
	text   string
	doubts doubts
	cited  citation
	isRead bool // it rests on what a tool showed, and not on a write
}

// A citation names a call.
type citation struct {
	event, session record.ID
	time           int64
}

func newFile(path string) *file { return &file{path: path, firstPath: path, draft: new(draft)} }

// forgetChanges keeps only the present text, as for what a fork has inherited.
func (f *file) forgetChanges() {
	f.firstPath, f.changed, f.created, f.broken = f.path, false, false, false
	f.sections, f.changeDoubts, f.draft = nil, nil, f.draft.next()
}

// restart closes the draft, and goes on with another.
func (f *file) restart(next *draft) {
	f.keepWhole()
	if f.changed {
		f.sections = append(f.sections, section{f.draft, !f.broken})
	}
	f.draft, f.isWritten = next, f.isWritten && next.ended
}

func (f *file) keepWhole() {
	if f.draft.isWhole() && !f.deleted {
		f.lastWhole = f.version()
	}
}

// version returns the present text of a draft that is whole.
func (f *file) version() *version {
	v := &version{f.draft.text(), f.textDoubts, f.cited, !f.isWritten}
	if f.draft.guessesNewline && !f.isWritten {
		v.doubts.add(lastNewline)
	}
	return v
}

// suspect notes that something may have changed the file.
func (f *file) suspect(why Doubt) {
	if f.changed || !f.draft.isBlank() {
		f.textDoubts.add(why)
	}
}

// see takes in a reading.
func (f *file) see(r *reading) {
	isStale := !f.changed && len(f.textDoubts) > 0 && !f.draft.isWhole()
	endsShift := f.draft.shifted && r.isWhole()
	if f.draft.agrees(r) && !isStale && !endsShift {
		if f.draft.fill(r) {
			f.noteLimits(r)
		}
		if r.isWhole() {
			f.textDoubts.drop(mayBeChanged, mayBeSwept, betweenRuns, noResult, rewound, changedUnseen, notPlaced)
		}
		return
	}
	isSurprise := f.changed && !f.draft.shifted
	f.restart(new(draft))
	if isSurprise {
		f.changeDoubts.add(f.explainSurprise())
		f.broken = true
	}
	f.textDoubts, f.deleted = nil, false
	f.draft.fill(r)
	f.noteLimits(r)
}

// explainSurprise says why a reading differs from the text that the session's edits gave.
func (f *file) explainSurprise() Doubt {
	byCommand := slices.Contains(f.textDoubts, mayBeChanged) || slices.Contains(f.textDoubts, mayBeSwept)
	if byCommand && !f.wasDoubted && !slices.Contains(f.textDoubts, changedUnseen) {
		return notRecorded
	}
	return changedUnseen
}

// markChanged is called before each change.
func (f *file) markChanged() {
	if !f.changed {
		f.changed, f.wasDoubted = true, len(f.textDoubts) > 0
	}
}

// noteLimits notes what a reading that the draft has learnt from could not show.
func (f *file) noteLimits(r *reading) {
	has := func(part string) bool {
		return slices.ContainsFunc(r.lines, func(text string) bool { return strings.Contains(text, part) })
	}
	if has("\uFFFD") || has("\x00") {
		f.textDoubts.add(notText)
	}
	if r.hidesCR && has("\r\n") {
		f.textDoubts.add(lineEndings)
	}
}

// An origin is what a write says of the file that it replaced.
type origin uint8

const (
	unsaid origin = iota
	wasAbsent
	wasThere
)

// write gives the file a whole new text.
func (f *file) write(text string, was origin) {
	switch {
	case f.deleted && f.draft.ended, !f.changed && was == wasAbsent, !f.changed && was == unsaid && f.draft.isBlank():
		if !f.changed {
			f.created, f.draft = true, draftOf(nil, true)
			if was == unsaid && !f.deleted {
				f.changeDoubts.add(mayHaveBeen)
			}
		}
	case !f.draft.isWhole():
		f.loseOldText()
	case !f.changed:
		f.changeDoubts.add(f.textDoubts...) // they are now about the text that it had before
	}
	f.draft.lines, f.draft.shifted = written(text), false
	f.changed, f.deleted, f.isWritten, f.textDoubts = true, false, true, nil
}

// loseOldText goes on as if the file were empty, when what it held is not all known.
func (f *file) loseOldText() {
	f.restart(draftOf(nil, true))
	f.changeDoubts.add(oldUnknown)
	f.broken = true
}

// extend adds text at the end.
func (f *file) extend(text string) {
	if f.deleted {
		f.write(text, wasAbsent)
		return
	}
	f.markChanged()
	known := f.draft.text()
	if f.draft.ended && f.draft.replace(known, len(known), len(known), text) {
		return
	}
	added := draftOf([]string{"", ""}, true)
	added.lines = append(added.lines, written(text)...)
	f.addLoose(added)
}

// addLoose adds a change whose place among the known lines is unknown.
func (f *file) addLoose(change *draft) {
	next := f.draft.next()
	next.shifted = true
	f.markChanged()
	f.restart(next)
	f.sections = append(f.sections, section{change, !f.broken})
	f.changeDoubts.add(notPlaced)
	f.textDoubts.add(notPlaced)
}

// alter notes a change whose text is not in the record.
func (f *file) alter() {
	if !f.changed && f.draft.isWhole() {
		f.changeDoubts.add(f.textDoubts...)
	}
	f.markChanged()
	f.restart(new(draft))
	f.deleted, f.broken, f.textDoubts = false, true, nil
	f.changeDoubts.add(notRecorded)
}

// remove deletes the file.
func (f *file) remove() {
	if f.deleted {
		return
	}
	f.keepWhole()
	if !f.draft.isWhole() {
		f.lastWhole = f.lastWhole.outdated()
	}
	f.write("", wasThere)
	f.deleted = true
}

// outdated returns a version with the doubt that it is not the last.
func (v *version) outdated() *version {
	if v == nil {
		return nil
	}
	older := *v
	older.doubts.add(laterLost)
	return &older
}
