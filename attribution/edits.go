package attribution

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// An edit is a fact about the file in question.
type edit struct {
	*fact
	// objection says why it earns nothing, whatever it holds.
	objection reason
	// guessed is set if it was made under another name, and no record shows the rename.
	guessed bool
	gone    map[line]int64 // when a later edit took each of its lines out again
	discard *fact          // the step with which its session threw it away
}

// editsOf returns the edits of a file under all its names, oldest first.
func (q *Query) editsOf(t *text) []*edit {
	names, origins := t.names(), t.distinctOrigins()
	// If no line is left from the file's first commit, as after a reformatting, git blame shows no older name.
	if t.entire && len(origins) > 0 && !slices.ContainsFunc(origins, func(o *origin) bool { return o.parent == "" }) {
		names = append(names, q.repo.formerNames(origins[0].parentPath)...)
	}
	s := search{Query: q, listed: map[string]bool{}}
	for _, name := range names {
		s.named(name)
	}
	if !slices.ContainsFunc(s.edits, func(e *edit) bool { return e.objection == 0 }) {
		s.renamed(t)
	}
	slices.SortStableFunc(s.edits, func(a, b *edit) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.Call, b.Call)) })
	return s.edits
}

type search struct {
	*Query
	edits  []*edit
	listed map[string]bool // the recorded paths whose edits are all listed
}

func (s *search) take(f *fact, ours bool) *edit {
	e := &edit{fact: f}
	switch {
	case !ours:
		e.objection = elsewhere
	case f.is(failed):
		e.objection = editFailed
	case f.is(unsure) || f.start == 0:
		e.objection = unconfirmed
	case !s.earns(f):
		e.objection = inherited
	}
	s.edits = append(s.edits, e)
	return e
}

// named takes the edits of the repository's file of that name, in any checkout.
func (s *search) named(name string) {
	var taken []string
	for _, f := range s.find(fileKey(name)) {
		if f.kind == edited && strings.HasSuffix(f.path, "/"+name) && !s.listed[f.path] {
			ours := s.isOurs(f, name)
			s.take(f, ours)
			if ours { // otherwise it may still be ours by a longer name
				taken = append(taken, f.path)
			}
		}
	}
	for _, file := range taken {
		s.listed[file] = true
	}
	for moving := name; moving != "."; moving = path.Dir(moving) {
		for _, f := range s.find(fileKey(moving)) {
			if f.kind == moved && s.isOurs(f, moving) {
				s.before(f.name+name[len(moving):], f.end, false)
			}
		}
	}
}

// before takes the edits of a recorded path up to the time when the file was moved from there.
func (s *search) before(file string, until int64, guessed bool) {
	if s.listed[file] {
		return
	}
	s.listed[file] = true
	for _, f := range s.find(fileKey(file)) {
		switch {
		case f.path != file || f.start > until:
		case f.kind == edited:
			s.take(f, true).guessed = guessed
		case f.kind == moved:
			s.before(f.name, f.end, guessed)
		}
	}
}

// renamed finds a file that a person renamed before its first commit: most of
// what a session wrote is here, and the name that it wrote to is gone.
func (s *search) renamed(t *text) {
	for _, r := range t.rows {
		if r.origin == nil || r.origin.parent != "" || r.line.len() < provingWeight {
			continue
		}
		for _, f := range s.find(textKey(r.line)) {
			if f.kind == edited && !s.listed[f.path] && t.holdsMostOf(f) && s.isVacated(f, r.origin) {
				s.before(f.path, r.origin.deadline(), true)
			}
		}
	}
}

func (t *text) holdsMostOf(f *fact) bool {
	held := 0
	for i := range f.lines.len() {
		held += min(1, t.counts[f.lines.at(i).text()])
	}
	return held >= 3 && 4*held >= 3*max(f.lines.len(), len(t.rows))
}

func (s *search) isVacated(f *fact, o *origin) bool {
	for top := path.Dir(f.path); path.Dir(top) != top; top = path.Dir(top) {
		if name, _ := under(f.path, top); s.holds(top) && s.isOurs(f, name) {
			if s.repo.has(name) || o.commit == nil {
				return !s.repo.has(name)
			}
			_, exists := s.repo.file(o.commit.id, name)
			return !exists
		}
	}
	return false
}
