package archive

import (
	"cmp"
	"slices"
	"strings"

	"ctx/engine/internal/archive/order"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
)

// This file decides a session's own fields when several sources describe it. The
// one that begins the session gives its start, first folder and commit. The one
// that ends it gives its branch, model and the like. The latest copy that has a
// title gives that.

// describe sets the session's own fields once a passage has been read. While it was read, each
// field simply took the source's latest value; describe puts back those for which another source
// has the better claim. numbers are the passage's events, in order.
func (s *Session) describe(p *passage, numbers []uint64) {
	before, news := &p.before, &p.news
	if p.FromStart && (before.Events > 0 || before.Started != 0) && s.opens(p, numbers) {
		s.Started = cmp.Or(news.Started, s.Started)
		if slots := s.slots(); news.Started == 0 && slots[0].Time > 1 { // 1 stands for no time
			s.Started = min(s.Started, slots[0].Time)
		}
		s.Cwd = cmp.Or(news.Cwd, s.Cwd)
		s.Commit = cmp.Or(news.Commit, s.Commit)
	}
	edition := record.Edition{Written: p.written()}
	isBehind := false
	if p.endsAt > 0 {
		edition.Reach = max(s.Updated, 1)
		edition.Size = p.LogSize
		if end := s.unlessLast(p.endsAt); end != nil {
			edition.Reach = end.Time
			// A source without times that has lost its end was rewound.
			isBehind = edition.Reach < s.Updated || p.Source != before.Source
		}
		isRival := before.Events > 0 && !p.continuesSource() && !p.isNew(p.endsAt)
		if isBehind || isRival && slices.Compare(closingFields(news), closingFields(before)) < 0 {
			s.Update(before)
		}
	}
	if news.Title != "" {
		s.retitle(p, edition, isBehind)
	}
}

// opens reports that the passage has an earlier beginning of the session than the stored one.
func (s *Session) opens(p *passage, numbers []uint64) bool {
	if p.news.Started != 0 && p.before.Started != 0 && p.news.Started != p.before.Started {
		return p.news.Started < p.before.Started
	}
	return len(numbers) > 0 && p.isNew(numbers[0]) && s.place(numbers[0]) == 1
}

// unlessLast returns the event with that Sequence, or nil if it is the session's last event.
func (s *Session) unlessLast(number uint64) *order.Slot {
	if s.place(number) >= s.Events {
		return nil
	}
	slots := s.slots()
	i := slices.IndexFunc(slots, func(e order.Slot) bool { return e.Number == number })
	if i < 0 || i == len(slots)-1 {
		return nil
	}
	return &slots[i]
}

// closingFields breaks a tie between two copies that end at the same event.
func closingFields(s *record.Session) []string {
	return []string{s.Branch, s.Model, s.Version, s.Remote, s.Parent}
}

// retitle takes the passage's title if its edition is later than the stored title's.
func (s *Session) retitle(p *passage, edition record.Edition, isBehind bool) {
	before := &p.before
	stored := editionOf(before)
	if p.Source.IsZero() {
		edition = editionOf(&p.news)
	}
	sign := edition.Compare(stored)
	sameReach := edition.Reach == stored.Reach
	switch {
	case before.Title == "":
		sign = 1
	case p.Source.IsZero():
		sign = cmp.Or(sign, strings.Compare(p.news.Title, before.Title))
	case sameReach && isBehind:
		sign = -1
	case sameReach && p.Source == before.Source && !isOlder(edition.Written, stored.Written): // edited in place
		sign = 1
	}
	switch {
	case sign < 0 && p.news.Title != before.Title:
		s.Title = before.Title
		s.Source = cmp.Or(before.Source, s.Source)
	case p.news.Title != before.Title:
		s.Title, s.Edition = p.news.Title, edition
	case edition.Reach > stored.Reach: // saying the same again is seldom worth a new record
		s.Edition = edition
	}
}

// editionOf returns the edition of a session's title. For a session that was stored before
// editions were kept, it makes one from the session's last time.
func editionOf(s *record.Session) record.Edition {
	if s.Edition == (record.Edition{}) {
		return record.Edition{Reach: max(s.Updated, 1)}
	}
	return s.Edition
}

// noteRequest remembers, for findRequest, an event that goes into the batch.
func (s *Session) noteRequest(e *record.Event) {
	if s.requests == nil {
		s.requests = map[uint64]string{}
	}
	s.requests[e.Sequence] = ""
	if schema.IsOpening(e) {
		s.requests[e.Sequence] = schema.RequestOf(e.Text)
	}
}

// findRequest sets Session.Request again, from the first event that is a request. It is needed
// after events were revised or reordered.
func (s *Session) findRequest() {
	base := s.writer.base
	for _, at := range s.slots() {
		request, inBatch := s.requests[at.Number]
		if doc, stored := base.Find(at.Key); !inBatch && stored {
			request = base.RequestAt(doc)
		}
		if request != "" {
			s.Request = request
			return
		}
	}
}
