// Package attribution tells which session wrote a line, made a commit or opened
// a pull request, from what the sessions' tools did and from local Git.
//
// A Writer turns activity into facts, each made from one tool call alone and
// citing it, and publishes them in a Store. A Query weighs the facts when it is
// asked, because only then is it known which repository is meant and which
// records still count. Where evidence is in doubt it names nobody and says why.
//
// Commands are parsed and never run, and recorded paths are compared and never opened.
package attribution

// Citation names the records behind a fact, by the caller's numbers.
type Citation struct {
	Session      uint64
	Call, Result uint32
}

// Activity is one finished tool call.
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
	Exited     bool // a command that failed had started, and was not refused
	// Earlier returns what the session had been shown of a file before this
	// call. It is asked when a whole file is written, and may be nil.
	Earlier func(file string) string
}

// Command is a shell script, run in Dir or else in the activity's folder.
type Command struct{ Script, Dir string }

// Edit is a change to a file. Lines in both Old and New are only carried along.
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

// Conventions are the caller's readers of notations that it shares with this package.
type Conventions struct {
	// Remote reduces every spelling of a repository's URL to one, without credentials.
	Remote func(url string) string
	// Patch returns the edits of a patch that a command is given.
	Patch func(patch string) []Edit
}
