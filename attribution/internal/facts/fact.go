package facts

import (
	"encoding/binary"
)

// Kind says what a fact is about.
type Kind uint8

// The kinds of fact, and the fields that each uses besides Folder. Their numbers are stored.
const (
	Edited        Kind = iota + 1 // the file Path was changed: see Lines, Removed and Replacements
	Moved                         // the file or folder Name was moved to Path
	Committed                     // a commit was made on Branch; Name is its id and Subject its subject, where known
	SawCommit                     // Git listed the commit with the id Name, and perhaps its Subject
	SawRemote                     // the repository had the remote Name
	AddedWorktree                 // Folder was made as a worktree of the folder Name
	OpenedPull                    // pull request Number of the repository Name was opened from Branch
	MergedPull                    // pull request Number was merged; Name is its repository, if known
	Discarded                     // the uncommitted changes to Path, a file or folder, were thrown away
)

// Flags qualify a fact.
type Flags uint16

// The flags. Their values are stored.
const (
	WholeFile      Flags = 1 << iota // the edit wrote a whole file, or the command removed one
	OldTextKnown                     // what the file held before it was written whole is known
	Failed                           // the edit failed
	Unconfirmed                      // the record does not show that the edit ran and succeeded
	TextUnknown                      // the file got text that the record does not hold
	OnlyGitPrinted                   // nothing else in the script could have printed the commit's id
	SubjectAsGiven                   // the subject that Git printed is the one in the command
	Rebase                           // the command gave existing commits new ids
	Amend                            // the command replaced the latest commit
	Merge                            // the command made a merge commit
	FromMetadata                     // it comes from the session's metadata, not from a command's output
	Everywhere                       // the edit replaced every occurrence of its old text
	OriginRemote                     // Git listed the remote under the name "origin"
	NewRemote                        // the host said that the repository has moved to this remote
	NoResult                         // the agent recorded no result for the edit, which may have failed
)

// A Fact is one thing that a tool call did or showed. Stored, it is
//
//	uvarint  kind, flags, session, call, result, start, end, subject, number
//	4 times  uvarint length, then folder, path, name, branch
//	3 times  uvarint length in bytes, then lines, removed, replacements as u64 each
type Fact struct {
	Citation
	Kind       Kind
	Flags      Flags
	Start, End int64 // of the call, in Unix milliseconds
	Subject    Line
	Number     uint64

	Folder, Path, Name, Branch string

	Lines        Lines // the new text, in order
	Removed      Lines // the lines that the edit took out
	Replacements Lines // pairs of old and new text at the ends of hunks, which may be only parts of lines
}

// Is reports whether the fact has any of these flags.
func (f *Fact) Is(m Flags) bool { return f.Flags&m != 0 }

// During reports whether a Git time, in whole seconds, falls within the fact's call. If the call
// seems to have taken no time, only its end was recorded.
func (f *Fact) During(seconds int64) bool {
	start := f.Start
	if start == f.End {
		start -= LoggedLate
	}
	return start/1000 <= seconds && seconds <= f.End/1000
}

// Lines is a list of lines in its stored form, so that a fact that is skipped costs no decoding.
type Lines []byte

// Len is the number of lines.
func (s Lines) Len() int { return len(s) / 8 }

// At returns line i.
func (s Lines) At(i int) Line { return Line(binary.LittleEndian.Uint64(s[8*i:])) }

// With appends a line.
func (s Lines) With(l Line) Lines { return binary.LittleEndian.AppendUint64(s, uint64(l)) }

// append appends the fact in its stored form.
func (f *Fact) append(dst []byte) []byte {
	for _, n := range [...]uint64{
		uint64(f.Kind), uint64(f.Flags), f.Session, uint64(f.Call), uint64(f.Result),
		uint64(f.Start), uint64(f.End), uint64(f.Subject), f.Number,
	} {
		dst = binary.AppendUvarint(dst, n)
	}
	for _, part := range [...][]byte{[]byte(f.Folder), []byte(f.Path), []byte(f.Name), []byte(f.Branch), f.Lines, f.Removed, f.Replacements} {
		dst = append(binary.AppendUvarint(dst, uint64(len(part))), part...)
	}
	return dst
}

// decodeFact reads a stored fact. Its lists of lines point into data.
func decodeFact(data []byte) (*Fact, bool) {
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
	f := &Fact{Kind: Kind(number()), Flags: Flags(number())}
	f.Citation = Citation{number(), uint32(number()), uint32(number())}
	f.Start, f.End, f.Subject, f.Number = int64(number()), int64(number()), Line(number()), number()
	f.Folder, f.Path, f.Name, f.Branch = string(bytes()), string(bytes()), string(bytes()), string(bytes())
	f.Lines, f.Removed, f.Replacements = bytes(), bytes(), bytes()
	return f, ok && len(data) == 0
}
