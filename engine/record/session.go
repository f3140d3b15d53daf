package record

import "cmp"

// Session describes one conversation, or one indexed note or file.
type Session struct {
	Provider string
	Native   string // the agent's own id for it
	Parent   string // the agent's own id for its parent
	Relation Relation
	Title    string // given by the agent or the person, if at all
	Cwd      string // where it started
	Branch   string // the latest seen
	Remote   string // the repository's URL, as recorded
	Commit   string // the commit that it started from
	Model    string
	Version  string // of the agent's program
	Path     string // of a note: the file that it was read from
	// Started is when the session itself began, in Unix milliseconds. For a
	// fork that is the time of the fork, not of the turns that it inherited.
	Started int64

	// The fields below are kept by the importer.

	Request string // the start of its first real request, masked: the title if there is no other
	Updated int64  // the time of its latest event
	Events  uint64
	Source  ID // the Cursor of the source that last gave it events
	Ends    Ends
	// Edition is of the copy that gave Title. Of a note, its Written is when the text last changed.
	Edition Edition
	Places  Places // the folders that it worked in
	Machine ID     // the one that it ran on; zero if unknown
	Host    string // that machine's name
	Cut     bool   // the user has had some of its events forgotten, and Events still counts them

	// Resumes is the session that `ctx resume` began this one from, and ResumedAt the time of that Handover.
	Resumes   ID
	ResumedAt int64

	// The fields below are of a conversation that can arrive more than once.

	Aliases Aliases // its other names, which look-ups and the ledger accept
	Joined  bool    // it has gained no events since it was compared with the others of its Chat
	Mixed   bool    // it has events from several sources

	// The fields below are of a note. Its Title is the name of its latest label.

	Labels Labels
	Stamp  uint64 // sums up its file's size and change time; 0 if the file has to be read again
	Digest uint64 // of its whole text; 0 if it does not hold a whole text

	// Outline gives the order of a note's chunks, and of a session's events if they arrived in another.
	Outline Outline
}

// Kind implements Body.
func (*Session) Kind() Kind { return KindSession }

// ID returns the session's id.
func (s *Session) ID() ID { return SessionID(s.Provider, s.Native) }

func (s *Session) fields(c *codec) {
	c.text(1, &s.Provider)
	c.text(2, &s.Native)
	c.text(3, &s.Parent)
	number(c, 4, &s.Relation)
	c.text(5, &s.Title)
	c.text(6, &s.Cwd)
	c.text(7, &s.Branch)
	c.text(8, &s.Remote)
	c.text(9, &s.Commit)
	c.text(10, &s.Model)
	c.text(11, &s.Version)
	number(c, 12, &s.Started)
	c.text(13, &s.Request)
	number(c, 14, &s.Updated)
	number(c, 15, &s.Events)
	c.id(16, &s.Source)
	c.text(17, &s.Path)
	c.text(18, (*string)(&s.Labels))
	number(c, 19, &s.Stamp)
	number(c, 20, &s.Digest)
	c.text(21, (*string)(&s.Places))
	c.id(22, &s.Machine)
	c.text(23, &s.Host)
	c.flag(24, &s.Cut)
	c.text(30, (*string)(&s.Ends))
	number(c, 31, &s.Edition.Reach)
	number(c, 32, &s.Edition.Size)
	number(c, 33, &s.Edition.Written)
	c.text(35, (*string)(&s.Aliases))
	c.flag(36, &s.Joined)
	c.flag(37, &s.Mixed)
	c.text(40, (*string)(&s.Outline))
	c.id(50, &s.Resumes)
	number(c, 51, &s.ResumedAt)
}

// Update takes in what a source says of the session. Empty fields change
// nothing. Of Cwd, Commit and Started the first value stands, and of the others
// the last.
func (s *Session) Update(news *Session) {
	s.Provider, s.Native = news.Provider, news.Native
	s.Cwd = cmp.Or(s.Cwd, news.Cwd)
	s.Commit = cmp.Or(s.Commit, news.Commit)
	s.Started = cmp.Or(s.Started, news.Started)
	s.Resumes, s.ResumedAt = cmp.Or(s.Resumes, news.Resumes), cmp.Or(s.ResumedAt, news.ResumedAt)
	s.Parent = cmp.Or(news.Parent, s.Parent)
	s.Relation = cmp.Or(news.Relation, s.Relation)
	s.Title = cmp.Or(news.Title, s.Title)
	s.Branch = cmp.Or(news.Branch, s.Branch)
	s.Remote = cmp.Or(news.Remote, s.Remote)
	s.Path = cmp.Or(news.Path, s.Path)
	s.Model = cmp.Or(news.Model, s.Model)
	s.Version = cmp.Or(news.Version, s.Version)
	if news.Aliases != "" && news.Aliases != s.Aliases {
		s.Aliases = s.Aliases.With(news.Aliases.All()...)
	}
}

// Clone returns a copy that shares no memory with s.
func (s *Session) Clone() *Session {
	var encoder codec
	s.fields(&encoder)
	clone := new(Session)
	clone.fields(&codec{decoding: true, in: string(encoder.out)})
	return clone
}
