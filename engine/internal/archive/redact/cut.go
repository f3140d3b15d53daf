package redact

import (
	"slices"
	"strings"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/project"
	"ctx/engine/record"
)

// cuts is what a Redactor knows of the sessions that lose some events and stay. A session's record repeats things
// from its events, such as a folder or a branch. Whatever only the erased events had must go from that record too.
type cuts map[record.ID]*cut

// cut holds what the erased events and the kept ones of one session said of it.
type cut struct {
	erased, kept map[trait]bool
}

// A trait is a value of an event that its session's record may repeat. Exactly one field is set.
type trait struct {
	folder, branch, request string
	time                    int64
}

// learn takes in an event of a session that loses some.
func (c cuts) learn(e *record.Event, erased bool) {
	if c[e.Session] == nil {
		c[e.Session] = &cut{erased: map[trait]bool{}, kept: map[trait]bool{}}
	}
	into := c[e.Session].kept
	if erased {
		into = c[e.Session].erased
	}
	into[trait{folder: strings.Clone(project.FolderOf(e))}] = true
	into[trait{branch: strings.Clone(e.Branch)}] = true
	into[trait{time: e.Time}] = true
	if schema.ClassOf(e).IsRequest() {
		into[trait{request: schema.RequestOf(e.Text)}] = true
	}
}

// apply takes out of a session's record what only its erased events said, and reports whether that is a change.
func (c cuts) apply(id record.ID, s *record.Session) (changed bool) {
	known := c[id]
	if known == nil || len(known.erased) == 0 {
		return false
	}
	isGone := func(t trait) bool { return known.erased[t] && !known.kept[t] }
	before := *s
	s.Cut = true
	s.Places = record.JoinPlaces(slices.DeleteFunc(s.Places.All(), func(p record.Place) bool {
		folder := project.Key(p.Folder)
		return folder != project.Key(s.Cwd) && isGone(trait{folder: folder})
	}))
	if isGone(trait{branch: s.Branch}) {
		s.Branch = ""
	}
	if isGone(trait{time: s.Updated}) {
		s.Updated = 0
		for t := range known.kept {
			if t.time < before.Updated {
				s.Updated = max(s.Updated, t.time)
			}
		}
	}
	if s.Request != "" && isGone(trait{request: s.Request}) {
		s.Request, s.Title = "", "" // an agent makes its title from the first request
	}
	return *s != before
}
