package record

import (
	"cmp"
	"slices"
	"strings"
)

// An agent's own file is kept as three kinds of record:
//
//	Original  one state of the file: an earlier state (Base) and the pieces that follow it
//	Piece     whole lines of the file, compressed
//	Image     a picture that was taken out of a piece, so that it is stored once
//
// Their ids are made from their content, so two stores that exchange them in any
// order end up with the same. A fourth kind, Keeping, is one store's bookkeeping.

// IDs is a sorted set of ids in its stored form, one after another.
type IDs string

// JoinIDs returns the set of some ids.
func JoinIDs(ids []ID) IDs {
	each := make([]string, len(ids))
	for i, id := range ids {
		each[i] = string(id[:])
	}
	slices.Sort(each)
	return IDs(strings.Join(slices.Compact(each), ""))
}

// All returns the ids.
func (s IDs) All() (ids []ID) {
	for ; len(s) >= len(ID{}); s = s[len(ID{}):] {
		ids = append(ids, ID([]byte(s[:len(ID{})])))
	}
	return ids
}

// Owners says whose history a file holds, which is all that erasing needs to know of it.
type Owners struct {
	Sessions  IDs // that the file gave events
	Subagents IDs // that have files of their own, and whose lines or outputs it may repeat: also those that it resumes
	Mentions  IDs // that it only names, as with a title
	Unread    ID  // the Cursor of a source that gave no events
}

func (o *Owners) fields(c *codec) {
	c.text(1, (*string)(&o.Sessions))
	c.text(2, (*string)(&o.Subagents))
	c.text(3, (*string)(&o.Mentions))
	c.id(4, &o.Unread)
}

func (o *Owners) key() string {
	id := NewID(string(o.Sessions), string(o.Subagents), string(o.Mentions), string(o.Unread[:]))
	return string(id[:])
}

// Clone returns a copy that shares no memory with o.
func (o *Owners) Clone() Owners {
	clone := func(s IDs) IDs { return IDs(strings.Clone(string(s))) }
	return Owners{clone(o.Sessions), clone(o.Subagents), clone(o.Mentions), o.Unread}
}

// FileRole says what a file is to its session.
type FileRole uint8

// The roles.
const (
	TranscriptFile FileRole = 1
	MetadataFile   FileRole = 2 // beside the transcript, such as a manifest
	OutputFile     FileRole = 3 // in a folder of the session's own, such as a tool's spilled output
)

// Original is one state of an agent's file.
type Original struct {
	Owners
	Provider string
	Path     string // with forward slashes, from the agent's folder, and without ".zst"
	Role     FileRole
	Base     ID // the state that it continues; zero if it starts at the file's first byte
	Spans    []Span
	// Indirect says that the reader puts events' text together from fragments or
	// from marked-up lines, so that a search of the file may miss what they hold.
	Indirect bool

	// The fields below are no part of the id. Of two records with one id, Compare picks one.

	Reach      int64  // the time of the transcript's latest event
	Modified   int64  // the file's change time, in Unix milliseconds
	Folder     string // the agent's folder, on the machine that had the file
	Source     ID     // the Cursor of the transcript
	Parser     uint64 // the version of the reader that had read it
	Compressed bool   // the agent had compressed the file, and the pieces hold its content
}

// Span is a piece's place in a file.
type Span struct {
	Piece ID
	Size  uint64 // in the agent's file, whatever was cut from the piece
}

func (s *Span) fields(c *codec) {
	c.id(1, &s.Piece)
	number(c, 2, &s.Size)
}

// Kind implements Body.
func (*Original) Kind() Kind { return KindOriginal }

// ID returns the id of that state of the file.
func (o *Original) ID() ID {
	parts := []string{"", "original", o.Provider, o.Path, o.key(), string(o.Base[:])}
	for _, span := range o.Spans {
		parts = append(parts, string(span.Piece[:]))
	}
	return NewID(parts...)
}

// Compare orders states of one file, the current one last. The copy that goes on
// further in the session wins, so a file that lost its end displaces nothing.
func (o *Original) Compare(other *Original) int {
	_, ours := Append(nil, Record{Body: o})
	_, theirs := Append(nil, Record{Body: other})
	return cmp.Or(cmp.Compare(o.Reach, other.Reach), cmp.Compare(o.Modified, other.Modified), cmp.Compare(ours, theirs))
}

func (o *Original) fields(c *codec) {
	o.Owners.fields(c)
	c.text(10, &o.Provider)
	c.text(11, &o.Path)
	number(c, 12, &o.Role)
	c.id(13, &o.Base)
	list(c, 14, &o.Spans)
	c.flag(15, &o.Indirect)
	number(c, 20, &o.Reach)
	number(c, 21, &o.Modified)
	c.text(22, &o.Folder)
	c.id(23, &o.Source)
	number(c, 24, &o.Parser)
	c.flag(25, &o.Compressed)
}

// Form says how the lines of a piece are to be searched and masked.
type Form uint8

// The forms.
const (
	JSONLines    Form = 1 // each line stands alone
	JSONDocument Form = 2 // no string runs over a line's end
	PlainText    Form = 3 // or any other bytes
	WideText     Form = 4 // UTF-16
)

// Piece is whole lines of a file.
type Piece struct {
	Owners
	Form   Form
	Cut    bool   // some lines were forgotten, or were past the size limit
	Images IDs    // that Data refers to
	Data   string // a zstd frame, or empty
}

// Kind implements Body.
func (*Piece) Kind() Kind { return KindPiece }

// PieceID is the id of the piece made of the bytes with that SHA-256. It stays when lines are cut.
func PieceID(owners Owners, sum []byte) ID { return NewID("", "piece", owners.key(), string(sum)) }

func (p *Piece) fields(c *codec) {
	p.Owners.fields(c)
	number(c, 10, &p.Form)
	c.flag(11, &p.Cut)
	c.text(12, (*string)(&p.Images))
	c.text(13, &p.Data)
}

// Image is a picture, decoded from the base64 in which files hold it. It stays while any piece refers to it.
type Image struct {
	Data string
}

// Kind implements Body.
func (*Image) Kind() Kind { return KindImage }

// ID returns an id that depends on the content alone.
func (i *Image) ID() ID { return NewID("", "image", i.Data) }

func (i *Image) fields(c *codec) { c.text(1, &i.Data) }

// Outcome is what came of trying to keep a source's files.
type Outcome uint8

// The outcomes.
const (
	Kept     Outcome = 1
	Withheld Outcome = 2 // they hold something that was forgotten or is excluded
	Skipped  Outcome = 3 // they hold no history
	NoFiles  Outcome = 4 // the source is a database or an export, and will never have originals
)

// Keeping says up to when this store has dealt with a source's originals. Merges leave it out.
type Keeping struct {
	Owners  // of what was kept, so that it is erased with that
	Source  ID
	Stamp   uint64 // as in a Cursor
	Outcome Outcome
	// SideStamp is the stamp of the side files that were kept, and Native the session's id by which they were found.
	SideStamp uint64
	Native    string
}

// Kind implements Body.
func (*Keeping) Kind() Kind { return KindKeeping }

// ID returns the id, which is one for each source.
func (k *Keeping) ID() ID { return NewID("", "keeping", string(k.Source[:])) }

func (k *Keeping) fields(c *codec) {
	k.Owners.fields(c)
	c.id(10, &k.Source)
	number(c, 11, &k.Stamp)
	number(c, 12, &k.Outcome)
	number(c, 13, &k.SideStamp)
	c.text(14, &k.Native)
}
