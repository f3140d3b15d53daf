package schema

import (
	"encoding/binary"
	"path"
)

// A tag is one of the prefixes below, followed by the value that its comment names, if
// any. The index lists the documents that have each tag, so a filter is one look-up.

// The tags of any record.
const (
	TagClass    = "c" // its Class
	TagMasked   = "*" // a credential in its text was masked; it has no value
	TagProvider = "p" // the provider of a session, note, cursor or root
	TagMachine  = "o" // the machine that has a cursor's source
	TagLink     = "l" // it is a link between projects
	TagOriginal = "Z" // the key of an original's source, or of one of its sessions
)

// The tags of an event of a session.
const (
	TagHistory = "e"  // it is such an event
	TagProse   = "m"  // it is a message or a summary
	TagSession = "s"  // the key of its session; a chunk has this for its note too
	TagFile    = "f"  // a file that a tool call names: its base name, NUL, its path
	TagFolder  = "F"  // its project.FolderOf
	TagReply   = "r"  // it begins a reply, and has its model or tokens
	TagModel   = "T"  // the model of that reply
	TagRewind  = "b"  // the key of its session, if it is the notice of a rewind that abandons events
	TagRepeat  = "=r" // the key of its session, in place of TagSession, once a join has retired it
)

// The tags of a session. A note has those of its place and its native id too.
const (
	TagNative   = "n" // the agent's own id for it, in lower case
	TagParent   = "u" // its parent's key
	TagOutlined = "d" // it has an outline, because its events did not arrive in their order

	TagSite        = "w" // a site where it has events
	TagKnownSite   = "v" // a site that it only tells of
	TagManySites   = "x" // it has events at several sites
	TagUnplaced    = "y" // its places are still to be recorded
	TagOpenCommit  = "g" // a commit seen at a site whose repository is not certain
	TagKnownCommit = "h" // a commit seen at any other site

	TagAlias    = "=i" // one of its other ids, in hex
	TagChat     = "=c" // it has a Chat, whose key is in ColOrigin
	TagUnjoined = "=u" // it has a Chat, and has gained events since it was joined
	TagMixed    = "=m" // it has events from several sources
)

// The tags of a note.
const (
	TagNoteFolder   = "H" // its project's folder
	TagNoteLabel    = "L" // one of its labels
	TagNoteName     = "N" // a label, NUL, the file's name under it in lower case
	TagNotePath     = "P" // its file
	TagNoteStamp    = "S" // its file's stamp
	TagNoteOutlined = "O" // it has an outline, because an edit has moved its chunks
)

// The tags of a note's chunk.
const (
	TagChunk       = "k" // it is a chunk that its note still has
	TagChunkFolder = "A" // its project's folder
	TagDefines     = "D" // a name that it declares
	TagDeclarer    = "M" // the module or type of such a name
)

// KeyTag returns the tag whose value is a number.
func KeyTag(tag string, key uint64) string {
	return string(binary.BigEndian.AppendUint64([]byte(tag), key))
}

func fileTag(file string) string { return TagFile + path.Base(file) + "\x00" + file }
