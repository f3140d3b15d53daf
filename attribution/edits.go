package attribution

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/git"
)

// An edit is a fact about the file in question.
type edit struct {
	*facts.Fact
	// objection, if not 0, says why the edit cannot earn credit for any line.
	objection reason
	// renameGuessed is set if the edit was made under another file name, and no record shows the
	// rename.
	renameGuessed bool
	removedAt     map[facts.Line]int64 // when a later edit took each of its lines out again
	discard       *facts.Fact          // the command with which its session threw it away, if any
}

// editsOf returns the edits of a file under all its names, oldest first.
func (q *Query) editsOf(t *text) []*edit {
	names, origins := t.names(), t.distinctOrigins()
	// If no line is left from the file's first commit, as after a reformatting, git blame shows no older name.
	if t.wholeFile && len(origins) > 0 && !slices.ContainsFunc(origins, func(o *git.Origin) bool { return o.Parent == "" }) {
		names = append(names, q.repo.FormerNames(origins[0].ParentPath)...)
	}
	s := editSearch{Query: q, listed: map[string]bool{}}
	for _, name := range names {
		s.addByName(name)
	}
	if !slices.ContainsFunc(s.edits, func(e *edit) bool { return e.objection == 0 }) {
		s.addBeforeRename(t)
	}
	slices.SortStableFunc(s.edits, func(a, b *edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Call, b.Call)) })
	return s.edits
}

// An editSearch collects the edits of one file.
type editSearch struct {
	*Query
	edits  []*edit
	listed map[string]bool // the recorded paths whose edits have all been added
}

// add adds an edit, with an objection if it cannot earn credit. ours says that it was made in this
// repository.
func (s *editSearch) add(f *facts.Fact, ours bool) *edit {
	e := &edit{Fact: f}
	switch {
	case !ours:
		e.objection = elsewhere
	case f.Is(facts.Failed):
		e.objection = editFailed
	case f.Is(facts.Unconfirmed), f.Start == 0, f.Is(facts.NoResult) && s.records.Pending(f.Citation):
		e.objection = unconfirmed
	case !s.isOwnCall(f):
		e.objection = inherited
	}
	s.edits = append(s.edits, e)
	return e
}

// addByName adds the edits of the repository's file of that name, made in any checkout.
func (s *editSearch) addByName(name string) {
	var taken []string
	suffix := "/" + name
	hasName := func(f *facts.Fact) bool { return f.Kind == facts.Edited && strings.HasSuffix(f.Path, suffix) }
	for _, f := range s.find(facts.FileKey(name), hasName) {
		if !s.listed[f.Path] {
			ours := s.isOurFile(f, name)
			s.add(f, ours)
			if ours { // otherwise it may yet match a longer name of the file
				taken = append(taken, f.Path)
			}
		}
	}
	for _, file := range taken {
		s.listed[file] = true
	}
	for moving := name; moving != "."; moving = path.Dir(moving) {
		for _, f := range s.find(facts.FileKey(moving), func(f *facts.Fact) bool { return f.Kind == facts.Moved }) {
			if s.isOurFile(f, moving) {
				s.addBeforeMove(f.Name+name[len(moving):], f.End, false)
			}
		}
	}
}

// addBeforeMove adds the edits of a recorded path up to the time when the file was moved from
// there.
func (s *editSearch) addBeforeMove(file string, until int64, guessed bool) {
	if s.listed[file] {
		return
	}
	s.listed[file] = true
	for _, f := range s.find(facts.FileKey(file), func(f *facts.Fact) bool { return f.Path == file && f.Start <= until }) {
		switch f.Kind {
		case facts.Edited:
			s.add(f, true).renameGuessed = guessed
		case facts.Moved:
			s.addBeforeMove(f.Name, f.End, guessed)
		}
	}
}

// addBeforeRename looks for a file that a person renamed before its first commit. It is recognised
// when most of what a session wrote under another name is here, and that name is gone.
func (s *editSearch) addBeforeRename(t *text) {
	for _, r := range t.rows {
		if r.origin == nil || r.origin.Parent != "" || r.line.Len() < provingWeight {
			continue
		}
		for _, f := range s.find(facts.TextKey(r.line), anyFact) {
			if f.Kind == facts.Edited && !s.listed[f.Path] && t.hasMostOf(f) && s.isPathGone(f, r.origin) {
				s.addBeforeMove(f.Path, r.origin.Deadline(), true)
			}
		}
	}
}

// hasMostOf reports whether the text and an edit share three quarters of their lines, and at least
// three.
func (t *text) hasMostOf(f *facts.Fact) bool {
	held := 0
	for i := range f.Lines.Len() {
		held += min(1, t.counts[f.Lines.At(i).Text()])
	}
	return held >= 3 && 4*held >= 3*max(f.Lines.Len(), len(t.rows))
}

// isPathGone reports whether an edit's file was in this repository, but is neither in the working
// tree nor in an origin's commit.
func (s *editSearch) isPathGone(f *facts.Fact, o *git.Origin) bool {
	for top := path.Dir(f.Path); path.Dir(top) != top; top = path.Dir(top) {
		if name, _ := under(f.Path, top); s.wasInRepository(top) && s.isOurFile(f, name) {
			if s.repo.Has(name) || o.Commit == nil {
				return !s.repo.Has(name)
			}
			_, blob := s.repo.File(o.Commit.ID, name)
			return blob == ""
		}
	}
	return false
}
