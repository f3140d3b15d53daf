// Package facts reduces a tool call to the little that attribution needs of it,
// and stores that.
//
// A [Fact] is one thing that one call did or showed: an edit, a commit, a remote that
// Git listed. It holds hashes of lines ([Line]), never their text. Facts are extracted
// from each call alone ([OfActivity]), with no knowledge of other calls or of Git.
package facts

// Citation names the records behind a fact, by the caller's numbers.
type Citation struct {
	Session      uint64
	Call, Result uint32
}

// Activity is one tool call, with its result.
type Activity struct {
	Citation
	Start, End int64 // Unix milliseconds
	Folder     string
	Branch     string
	Commands   []Command
	Edits      []Edit
	Output     string // without terminal escapes
	Commit     string // the id of a commit that the result reports in a field of its own
	Failed     bool
	Exited     bool // the command failed after it had started, rather than being refused
	// NoResult says that the record does not tell how the call ended. Its Result is then its Call.
	NoResult bool
	// Earlier returns as much of a file as the session had seen before this call. It is called only
	// when a whole file is written, and may be nil.
	Earlier func(file string) string
}

// Command is a shell script, run in Dir or else in the activity's folder.
type Command struct{ Script, Dir string }

// Edit is a change to a file. Lines that are in both Old and New count as unchanged.
type Edit struct {
	Path, MovedTo string
	Old, New      string
	Whole         bool // New is the whole file, and Old is unknown
	Everywhere    bool // it replaced each Old in the file
}

// Checkout is what a session recorded of the repository where it started.
type Checkout struct {
	Citation
	Time                   int64
	Folder, Remote, Commit string
}

// Conventions holds the parsers that the caller supplies, so that both sides read URLs and patches
// alike.
type Conventions struct {
	// Remote reduces every spelling of a repository's URL to one, without credentials.
	Remote func(url string) string
	// Patch returns the edits in a patch that is passed to a command such as `git apply`.
	Patch func(patch string) []Edit
}
