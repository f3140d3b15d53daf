package attribution

import (
	"encoding/binary"
	"path"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

type kind uint8

// The kinds of fact, and the fields that each uses beside folder.
const (
	edited     kind = iota + 1 // path, lines, removed, swaps
	moved                      // path, from name
	committed                  // name is the id if printed, subject if known, branch
	sawCommit                  // name is the id, subject if printed
	sawRemote                  // name
	branchedTo                 // folder is a worktree or clone of the folder name
	opened                     // name is the repository, number, branch
	merged                     // name is the repository if known, number
	discarded                  // path, a file or folder, lost its uncommitted changes
)

type marks uint16

const (
	whole      marks = 1 << iota // the edit wrote a whole file, or the step removed one
	informed                     // and what the file held before is known
	failed                       // the edit failed
	unsure                       // the record does not show that this step ran and succeeded
	opaque                       // the file got text that the record does not hold
	alone                        // nothing else in the script could have printed the commit's id
	asked                        // the printed subject is the one in the command
	rebased                      // the step gave existing commits new ids
	amended                      // the step replaced the latest commit
	joined                       // the step made a merge commit
	declared                     // the session itself recorded it, not a command's output
	everywhere                   // the edit replaced its text in each place
	isOrigin                     // Git listed the remote under that name
	movedTo                      // the host said that the repository is now at this remote
)

// A fact is one thing that a tool call did or showed. Stored, it is
//
//	uvarint  kind, marks, session, call, result, start, end, subject, number
//	4 times  uvarint length, then folder, path, name, branch
//	3 times  uvarint length in bytes, then lines, removed, swaps as u64 each
type fact struct {
	Citation
	kind       kind
	marks      marks
	start, end int64
	subject    line
	number     uint64

	folder, path, name, branch string

	lines   lines // of the new text, in order
	removed lines
	swaps   lines // pairs of old and new text that may be only part of a line
}

func (f *fact) is(m marks) bool { return f.marks&m != 0 }

// lines is a list in its stored form, so that a fact that is passed over costs no decoding.
type lines []byte

func (s lines) len() int          { return len(s) / 8 }
func (s lines) at(i int) line     { return line(binary.LittleEndian.Uint64(s[8*i:])) }
func (s lines) with(l line) lines { return binary.LittleEndian.AppendUint64(s, uint64(l)) }

func (f *fact) append(dst []byte) []byte {
	for _, n := range [...]uint64{
		uint64(f.kind), uint64(f.marks), f.Session, uint64(f.Call), uint64(f.Result),
		uint64(f.start), uint64(f.end), uint64(f.subject), f.number,
	} {
		dst = binary.AppendUvarint(dst, n)
	}
	for _, part := range [...][]byte{[]byte(f.folder), []byte(f.path), []byte(f.name), []byte(f.branch), f.lines, f.removed, f.swaps} {
		dst = append(binary.AppendUvarint(dst, uint64(len(part))), part...)
	}
	return dst
}

// decodeFact reads a stored fact. Its lists of lines point into data.
func decodeFact(data []byte) (*fact, bool) {
	ok := true
	number := func() uint64 {
		n, width := binary.Uvarint(data)
		ok, data = ok && width > 0, data[max(width, 0):]
		return n
	}
	bytes := func() (part []byte) {
		n := number()
		ok = ok && n <= uint64(len(data))
		if ok {
			part, data = data[:n:n], data[n:]
		}
		return part
	}
	f := &fact{kind: kind(number()), marks: marks(number())}
	f.Citation = Citation{number(), uint32(number()), uint32(number())}
	f.start, f.end, f.subject, f.number = int64(number()), int64(number()), line(number()), number()
	f.folder, f.path, f.name, f.branch = string(bytes()), string(bytes()), string(bytes()), string(bytes())
	f.lines, f.removed, f.swaps = bytes(), bytes(), bytes()
	return f, ok && len(data) == 0
}

// shortID is the fewest digits of a commit's id that Git prints by default.
const shortID = 7

// A key finds facts. Keys are hashes, so whoever looks one up checks what it finds.
type key uint64

func keyOf(space, value string) key { return key(xxhash.Sum64String(space + value)) }

func fileKey(file string) key     { return keyOf("f", path.Base(file)) }
func folderKey(folder string) key { return keyOf("d", folder) }
func remoteKey(remote string) key { return keyOf("r", remote) }
func commitKey(id string) key     { return keyOf("c", id[:min(len(id), shortID)]) }
func textKey(l line) key          { return key(l.text()) }
func numberKey(n uint64) key      { return keyOf("p", strconv.FormatUint(n, 10)) }
func hourKey(ms int64) key        { return keyOf("t", strconv.FormatInt(ms/hour, 10)) }
func sessionKey(id uint64) key    { return key(id) }

const (
	hour = 3_600_000
	// loggedLate allows for agents that date a call by its end.
	loggedLate = 5000
)

func (f *fact) keys() []key {
	switch f.kind {
	case edited:
		if f.is(whole) && f.lines.len() > 0 {
			return []key{fileKey(f.path), textKey(f.longestLine())}
		}
		return []key{fileKey(f.path)}
	case moved:
		return []key{fileKey(f.path)}
	case committed:
		keys := []key{folderKey(f.folder), sessionKey(f.Session), hourKey(f.start - loggedLate), hourKey(f.end)}
		if f.name != "" {
			keys = append(keys, commitKey(f.name))
		}
		return keys
	case discarded:
		return []key{sessionKey(f.Session)}
	case sawRemote:
		return []key{folderKey(f.folder), remoteKey(f.name)}
	case opened, merged:
		return []key{numberKey(f.number)}
	default:
		return []key{folderKey(f.folder)}
	}
}

func (f *fact) longestLine() (best line) {
	for i := range f.lines.len() {
		best = max(best, f.lines.at(i).text())
	}
	return best
}
