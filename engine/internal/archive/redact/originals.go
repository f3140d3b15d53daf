package redact

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/piece"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
	"ctx/segment/storage/shelf"
)

// originals is what a Redactor knows of the agents' own files.
//
// A whole file is dropped if it holds any of a forgotten session. The same goes for a session that
// loses single events, because other lines may repeat an event in ways that no reader reports.
//
// For a forgotten text, only the lines that hold it are cut. But if a session's events held the text and its files
// show it nowhere, or their reader is Indirect, the text may be there in some encoded form, and the files are dropped.
//
// An image goes with the last piece that refers to it.
type originals struct {
	ledger *ledger.Ledger
	takes  func(session record.ID) bool

	learnt map[string]bool // by a pack's name
	states map[record.ID]state
	pieces map[pieceForm]pieceFate
	// These are sets of sessions.
	held     map[record.ID]bool // an event of theirs held something forgotten
	cut      map[record.ID]bool // a piece of theirs loses lines
	indirect map[record.ID]bool

	doubted map[record.ID]bool // the sessions whose files may hide a forgotten text
	images  map[record.ID]bool // that stay
}

// state is what a plan needs of an Original.
type state struct {
	owners record.Owners
	path   string
	spans  []record.Span
}

// pieceForm tells apart the forms of a piece, which an older copy may have with more lines.
type pieceForm struct {
	id   record.ID
	size int
}

type pieceFate struct {
	owners record.Owners
	cut    bool
	images record.IDs // that it refers to afterwards
}

func newOriginals(l *ledger.Ledger, takes func(record.ID) bool) *originals {
	return &originals{
		ledger:   l,
		takes:    takes,
		learnt:   map[string]bool{},
		states:   map[record.ID]state{},
		pieces:   map[pieceForm]pieceFate{},
		held:     map[record.ID]bool{},
		cut:      map[record.ID]bool{},
		indirect: map[record.ID]bool{},
	}
}

// learn reads packs, once the sessions that go are known. It reports whether any verdict has changed.
func (x *originals) learn(from shelf.Shelf, packs []pack.Part) (changed bool) {
	if x.ledger.Len() == 0 {
		return false
	}
	for _, part := range packs {
		if x.learnt[part.Name] {
			continue
		}
		var damage error
		for _, r := range pack.Records(from.Path(part.Name), part, &damage) {
			x.learnRecord(r)
		}
		x.learnt[part.Name] = damage == nil
	}
	doubted, images := x.doubted, x.images
	x.doubted = map[record.ID]bool{}
	x.images = map[record.ID]bool{}
	for session := range x.held {
		// A session that was doubted stays so, because some packs may already have been rewritten on that ground.
		if doubted[session] || x.indirect[session] || !x.cut[session] {
			x.doubted[session] = true
		}
	}
	for _, fate := range x.pieces {
		if fate.images != "" && !x.drops(fate.owners) {
			for _, image := range fate.images.All() {
				x.images[image] = true
			}
		}
	}
	return !maps.Equal(doubted, x.doubted) || !maps.Equal(images, x.images)
}

func (x *originals) learnRecord(r record.Record) {
	switch body := r.Body.(type) {
	case *record.Event:
		if !body.IsChunk() && !x.held[body.Session] && !x.takes(body.Session) && x.ledger.Clean(body) {
			x.held[body.Session] = true
		}
	case *record.Original:
		x.states[r.ID] = state{body.Clone(), strings.Clone(body.Path), body.Spans}
		if body.Indirect {
			addAll(x.indirect, body.Sessions)
		}
	case *record.Piece:
		form := pieceForm{r.ID, len(body.Data)}
		if _, known := x.pieces[form]; known || x.drops(body.Owners) {
			return
		}
		fate := pieceFate{owners: body.Clone(), cut: x.cutLines(body)}
		fate.images = record.IDs(strings.Clone(string(body.Images)))
		x.pieces[form] = fate
		if fate.cut {
			addAll(x.cut, body.Sessions)
		}
	}
}

func addAll(set map[record.ID]bool, ids record.IDs) {
	for _, id := range ids.All() {
		set[id] = true
	}
}

// drops reports that nothing may stay of a file with those owners.
func (x *originals) drops(o record.Owners) bool {
	loses := func(session record.ID) bool { return x.takes(session) || x.ledger.Cuts(session) }
	if !o.Unread.IsZero() {
		return x.ledger.NamesSource(o.Unread) || slices.ContainsFunc(o.Mentions.All(), loses)
	}
	return slices.ContainsFunc(o.Subagents.All(), loses) ||
		slices.ContainsFunc(o.Sessions.All(), func(session record.ID) bool { return loses(session) || x.doubted[session] })
}

// cutLines takes what was forgotten out of a piece, and reports whether there was any.
func (x *originals) cutLines(p *record.Piece) bool {
	text, err := piece.Text(p)
	rest := ""
	if err == nil { // what cannot be searched goes
		rest = piece.Cut(x.ledger, p, text)
		if len(rest) == len(text) {
			return false
		}
	}
	piece.SetText(p, rest)
	p.Cut = true
	return true
}

// apply is Redactor.Apply for the records of originals.
func (x *originals) apply(r *record.Record) (gone, changed bool) {
	if x.ledger.Len() == 0 {
		return false, false
	}
	switch body := r.Body.(type) {
	case *record.Original:
		return x.drops(body.Owners), false
	case *record.Keeping:
		return x.drops(body.Owners), false
	case *record.Image:
		return !x.images[r.ID], false
	case *record.Piece:
		if x.drops(body.Owners) {
			return true, false
		}
		fate, known := x.pieces[pieceForm{r.ID, len(body.Data)}]
		return false, (fate.cut || !known) && x.cutLines(body)
	}
	return false, false
}

// FileLoss is an agent's file whose original is dropped, or else loses lines.
type FileLoss struct {
	Session record.ID // one of its sessions; zero if it gave none
	Path    string
	Dropped bool
}

// FileLosses lists each file that the packs which were learnt would lose, whole or in part, by path.
func (x *Redactor) FileLosses() []FileLoss {
	cut := map[record.ID]bool{}
	for form, fate := range x.originals.pieces {
		cut[form.id] = cut[form.id] || fate.cut
	}
	var losses []FileLoss
	for _, s := range x.originals.states {
		loss := FileLoss{Path: s.path, Dropped: x.originals.drops(s.owners)}
		if sessions := s.owners.Sessions.All(); len(sessions) > 0 {
			loss.Session = sessions[max(0, slices.IndexFunc(sessions, x.Takes))]
		}
		if loss.Dropped || slices.ContainsFunc(s.spans, func(span record.Span) bool { return cut[span.Piece] }) {
			losses = append(losses, loss)
		}
	}
	slices.SortFunc(losses, func(a, b FileLoss) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Session.Key(), b.Session.Key()))
	})
	return slices.Compact(losses)
}
