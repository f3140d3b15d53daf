package record

// Place is a folder that a session worked in, and what was known of its
// repository at import. Package project decides which places are one project.
type Place struct {
	Folder   string // with forward slashes; empty if the agent records none
	Checkout string // the top of the checkout that held Folder, if that was on disk
	Main     string // the checkout that this one is a worktree or a local clone of
	// Mark tells one repository on a disk from all others, wherever it is moved on that disk.
	Mark     uint64
	Remote   string // the origin, as host/owner/name
	Also     string // other remotes of the same repository, with spaces between them
	Upstream string // the remote called upstream
	// Commits are a few that the session made or saw there, with spaces between
	// them. Each is an id, then a colon and a hash of its subject if that is known.
	Commits string
	Flags   PlaceFlags
}

// PlaceFlags qualify a place.
type PlaceFlags uint8

// The flags of a place.
const (
	InRepository PlaceFlags = 1 << iota // it was in a Git checkout
	PlainFolder                         // it was on disk, and in no checkout
	Unvisited                           // the session made this worktree and ran nothing in it
	OwnRemote                           // the session's own record gave Remote
)

// Has reports whether any of the flags in other is set.
func (f PlaceFlags) Has(other PlaceFlags) bool { return f&other != 0 }

func (p *Place) fields(c *codec) {
	c.text(1, &p.Folder)
	c.text(2, &p.Checkout)
	c.text(3, &p.Main)
	number(c, 4, &p.Mark)
	c.text(5, &p.Remote)
	c.text(6, &p.Also)
	c.text(7, &p.Upstream)
	c.text(8, &p.Commits)
	number(c, 9, &p.Flags)
}

// Places is a list of places in its stored form, which keeps a Session comparable.
type Places string

// JoinPlaces returns the stored form of a list.
func JoinPlaces(places []Place) Places {
	var encoder codec
	list(&encoder, 1, &places)
	return Places(encoder.out)
}

// All returns the list.
func (p Places) All() (places []Place) {
	list(&codec{decoding: true, in: string(p)}, 1, &places)
	return places
}

// Link is the user's word that a folder or a remote belongs to a project.
type Link struct {
	Folder string // either this or Remote is set
	Remote string
	// The project is the one with ToRemote, or else the one at ToFolder on ToMachine.
	ToRemote  string
	ToFolder  string
	ToMachine ID
	Removed   bool
	// Changes counts the times that the user has set or removed the link. In a merge, the higher count wins.
	Changes uint64
}

// Kind implements Body.
func (*Link) Kind() Kind { return KindLink }

func (l *Link) fields(c *codec) {
	c.text(1, &l.Folder)
	c.text(2, &l.Remote)
	c.text(3, &l.ToRemote)
	c.text(4, &l.ToFolder)
	c.id(5, &l.ToMachine)
	c.flag(6, &l.Removed)
	number(c, 7, &l.Changes)
}
