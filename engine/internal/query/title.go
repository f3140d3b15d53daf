package query

import (
	"cmp"
	"iter"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/query/wording"
	"ctx/engine/record"
)

const (
	titleLength = 120
	// titleMessages is how many of a session's first requests and conclusions may give it a title.
	titleMessages = 4
	// shortestSubject is the fewest bytes with which a later message says more than the first.
	shortestSubject = 12
)

// storedTitle is the title that a session's record alone gives.
func (rd *Reader) storedTitle(s *record.Session) string {
	if s.Title != "" {
		return excerpt.Head(rd.MaskedTitle(s), titleLength)
	}
	return wording.Request(rd.MaskShortened(s.Request), titleLength)
}

// titleOf says what a session was about: the title that its agent gave it, or
// else its first request. If that is vague, as "Please fix these" is, the first
// message that names a subject follows it.
func (rd *Reader) titleOf(g *archive.Generation, key uint64, s *record.Session) string {
	title := rd.storedTitle(s)
	if !s.Resumes.IsZero() && wording.IsVague(title) { // as when all that it was told is "go on"
		if origin := g.Session(s.Resumes.Key()); origin != nil {
			return rd.storedTitle(origin)
		}
	}
	// The stored request has lost its lines and may be cut short. Mostly it is enough, and spares reading the event.
	isLeftShort := strings.HasSuffix(title, excerpt.Ellipsis) && len(title) < titleLength/2
	suffices := s.Title != "" || wording.IsPlain(s.Request) && !isLeftShort
	if s.IsNote() || g.Excerpt != nil || suffices && !wording.IsVague(title) {
		return title
	}
	var vague string
	for i, doc := range openingOf(g, key) {
		_, event := g.Event(doc)
		var subject string
		if event.Role == record.User {
			subject = wording.Request(rd.PlainText(event), titleLength)
		} else {
			subject = excerpt.Sentences(wording.Substance(rd.PlainText(event)), nil, titleLength)
		}
		switch {
		case !wording.IsVague(subject) && (i == 0 || len(subject) >= shortestSubject):
			return wording.Title(vague, subject, titleLength)
		case vague == "" && !wording.IsAssent(subject):
			vague = subject
		}
		title = cmp.Or(title, subject, excerpt.Head(rd.PlainText(event), titleLength))
	}
	return title
}

// openingOf yields a session's first requests, each with the answer that closed
// it. Inherited ones count only in a fork that has no others.
func openingOf(g *archive.Generation, key uint64) iter.Seq2[int, uint32] {
	return func(yield func(int, uint32) bool) {
		count := 0
		next := func(doc uint32) bool {
			count++
			return yield(count-1, doc) && count < titleMessages
		}
		for _, passOver := range []record.Flags{record.Copied, 0} {
			answer, answered := uint32(0), false // the latest since the last request
			for doc := range g.InOrder(key) {
				switch class := g.Class(doc); {
				case !class.IsSaid() || class.Has(passOver):
				case class.IsAnswer():
					answer, answered = doc, true
				case answered && count > 0 && !next(answer), !next(doc):
					return
				default:
					answered = false
				}
			}
			if answered && !next(answer) || count > 0 {
				return
			}
		}
	}
}
