package changes

import "slices"

// A Doubt is a reason why a file's text, or its change, may not be exact.
type Doubt string

// The doubts.
const (
	partlySeen    Doubt = "only parts of the file were recorded"
	notPlaced     Doubt = "the record does not show where in the file an edit went"
	notRecorded   Doubt = "a command or tool changed it, and the record lacks the new text"
	oldUnknown    Doubt = "the record lacks the text that it had before"
	mayHaveBeen   Doubt = "the record does not show whether the file was there before"
	changedUnseen Doubt = "it changed in a way that the record does not show"
	mayBeChanged  Doubt = "a command may have changed it"
	mayBeSwept    Doubt = "a formatter or a Git command may have changed it"
	betweenRuns   Doubt = "it may have changed between two sessions"
	noResult      Doubt = "the record does not show whether an edit succeeded"
	rewound       Doubt = "the conversation was rewound, which may have undone edits"
	lastNewline   Doubt = "the agent's tool does not show whether it ends with a newline"
	lineEndings   Doubt = "the agent's tool does not show its line endings, which seem to be CRLF"
	notText       Doubt = "it has bytes that the agent's tool did not record"
	laterLost     Doubt = "it changed later, and this is the last whole text"
	laterInGit    Doubt = "Git has a later version, with changes that no session recorded"
	forgotten     Doubt = "some of the record was forgotten"
	masked        Doubt = "a credential in it is masked"
	elsewhere     Doubt = "it is outside the project's folder"
)

// doubts is a list without repeats.
type doubts []Doubt

func (d *doubts) add(more ...Doubt) {
	for _, doubt := range more {
		if doubt != "" && !slices.Contains(*d, doubt) {
			*d = append(slices.Clip(*d), doubt)
		}
	}
}

func (d *doubts) drop(gone ...Doubt) {
	*d = slices.DeleteFunc(slices.Clone(*d), func(doubt Doubt) bool { return slices.Contains(gone, doubt) })
}
