package record

import "strings"

// Cursor says how far a source, which is one file or database, has been read,
// and what went wrong in it.
type Cursor struct {
	Provider string
	Path     string
	// Stamp sums up the source's size, change time and parser version when it
	// was last read to its end. While it stays the same there is nothing to
	// read. It is 0 if the source has to be tried again.
	Stamp       uint64
	Parser      uint64 // the version of the code that read it
	Offset      uint64 // the bytes read so far
	Fingerprint uint64 // tells a source that grew from one that was rewritten
	State       string // what the reader must remember to go on from Offset
	Events      uint64 // the events that it gave
	Problems    []Problem
	Gone        bool // the source no longer exists; its records stay
	Machine     ID   // the one that has the source; zero if unknown
}

// Kind implements Body.
func (*Cursor) Kind() Kind { return KindCursor }

// Conceal takes out the path, which may spell a forgotten workspace, and reports
// whether it was there. The record's id, a hash of it, still finds the cursor.
func (r *Cursor) Conceal() (changed bool) {
	changed = r.Path != ""
	r.Path, r.Problems, r.Gone = "", nil, true
	if strings.ContainsAny(r.State, `/\`) { // without it, a source that changes is read from its start
		r.State = ""
	}
	return changed
}

// ID returns the cursor's id, unless it is concealed.
func (r *Cursor) ID() ID { return SourceID(r.Provider, r.Path) }

func (r *Cursor) fields(c *codec) {
	c.text(1, &r.Provider)
	c.text(2, &r.Path)
	number(c, 3, &r.Stamp)
	number(c, 4, &r.Parser)
	number(c, 5, &r.Offset)
	number(c, 6, &r.Fingerprint)
	c.text(7, &r.State)
	number(c, 8, &r.Events)
	list(c, 9, &r.Problems)
	c.flag(10, &r.Gone)
	c.id(11, &r.Machine)
}

// Problem is one kind of trouble in a source. It quotes no transcript text.
type Problem struct {
	Cause    string `json:"cause"` // such as `damaged line` or `unknown record type "x"`
	Count    uint64 `json:"count"`
	Position uint64 `json:"position"` // of the first case
}

func (p *Problem) fields(c *codec) {
	c.text(1, &p.Cause)
	number(c, 2, &p.Count)
	number(c, 3, &p.Position)
}

// Root is a place where a provider's history has been found. Every later
// import looks there again.
type Root struct {
	Provider string
	Path     string
	Problem  string // what could not be listed in it, and why
}

// Kind implements Body.
func (*Root) Kind() Kind { return KindRoot }

// ID returns the root's id.
func (r *Root) ID() ID { return NewID("", "root", r.Provider, r.Path) }

func (r *Root) fields(c *codec) {
	c.text(1, &r.Provider)
	c.text(2, &r.Path)
	c.text(3, &r.Problem)
}

// Raw is a piece of a source that could not be understood, capped in size. It
// is not indexed. It is kept so that a later parser can read it after the
// source is gone.
type Raw struct {
	Session  ID // zero if unknown
	Source   ID
	Position uint64
	Cause    string
	Data     string
}

// Kind implements Body.
func (*Raw) Kind() Kind { return KindRaw }

// ID returns an id that depends on the content alone.
func (r *Raw) ID() ID { return NewID("", "raw", string(r.Session[:]), r.Data) }

func (r *Raw) fields(c *codec) {
	c.id(1, &r.Session)
	c.text(2, &r.Cause)
	c.text(3, &r.Data)
	c.id(placeTag+1, &r.Source)
	number(c, placeTag+2, &r.Position)
}
