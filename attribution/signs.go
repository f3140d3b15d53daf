package attribution

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/git"
	"ctx/attribution/internal/shell"
)

// This file gives callers the evidence about which repository a folder was in, without an index.

// A Sign is one thing that a command showed of the repository in a folder. Besides Folder, one field is set.
type Sign struct {
	Folder     string
	Remote     string
	MovedTo    string // the repository's remote since it was renamed
	Commit     CommitRef
	WorktreeOf string // the folder in which `git worktree add` made Folder
}

// Signs returns what an activity's commands showed. The remote named "origin" comes first.
// remote reduces every spelling of a repository's URL to one.
func Signs(a *Activity, remote func(url string) string) (signs []Sign) {
	for _, f := range facts.OfRepository(a, remote) {
		switch {
		case f.Folder == "" || f.Name == "":
		case f.Kind == facts.SawRemote && f.Is(facts.OriginRemote):
			signs = slices.Insert(signs, 0, Sign{Folder: f.Folder, Remote: f.Name})
		case f.Kind == facts.SawRemote && f.Is(facts.NewRemote):
			signs = append(signs, Sign{Folder: f.Folder, MovedTo: f.Name})
		case f.Kind == facts.SawRemote:
			signs = append(signs, Sign{Folder: f.Folder, Remote: f.Name})
		case f.Kind == facts.SawCommit || f.Kind == facts.Committed:
			signs = append(signs, Sign{Folder: f.Folder, Commit: CommitRef{f.Name, uint64(f.Subject)}})
		case f.Kind == facts.AddedWorktree:
			signs = append(signs, Sign{Folder: f.Folder, WorktreeOf: f.Name})
		}
	}
	return signs
}

// Folders returns the folders that the parts of a command run in, if it starts in folder.
func Folders(c Command, folder string) []string {
	return shell.Folders(c.Script, shell.Resolve(shell.Resolve("", folder), c.Dir))
}

// A CommitRef names a commit that a session made or saw.
type CommitRef struct {
	ID      string // perhaps cut short
	Subject uint64 // a hash; 0 if it is unknown
}

// IsCertain reports whether the reference is precise enough not to match another commit by chance.
func (s CommitRef) IsCertain() bool {
	return facts.IsID(s.ID) && (s.Subject != 0 || len(s.ID) >= unambiguousID)
}

// Is reports whether two references are certainly of one commit.
func (s CommitRef) Is(other CommitRef) bool {
	digits := min(len(s.ID), len(other.ID))
	return s.ID[:digits] == other.ID[:digits] && (digits >= unambiguousID || s.Subject != 0 && s.Subject == other.Subject)
}

// Prefix returns the part of the id that all references of a commit have.
func (s CommitRef) Prefix() string { return s.ID[:min(len(s.ID), facts.ShortID)] }

// String returns the form that ParseCommitRef reads. It is stored, so it and the hash of a subject must not change.
func (s CommitRef) String() string {
	if s.Subject == 0 {
		return s.ID
	}
	return s.ID + ":" + strconv.FormatUint(s.Subject, 16)
}

// ParseCommitRef reads what String wrote.
func ParseCommitRef(text string) CommitRef {
	id, subject, _ := strings.Cut(text, ":")
	hash, _ := strconv.ParseUint(subject, 16, 64) // 0 if there is none
	return CommitRef{id, hash}
}

// ObjectNames tells from a repository's files which commits it cannot have. That spares starting Git for Holds.
type ObjectNames = git.ObjectNames

// OpenObjectNames reads the repository whose own folder, which its worktrees share, is gitDir.
func OpenObjectNames(gitDir string) *ObjectNames { return git.OpenObjectNames(gitDir) }

// Holds reports, for each reference, whether the checkout at dir has that commit. Without Git it has none.
func Holds(ctx context.Context, dir string, refs []CommitRef) []bool {
	held := make([]bool, len(refs))
	r := newRepository(git.New(ctx, dir))
	defer r.Close() //nolint:errcheck // a failure leaves commits unfound, which proves nothing
	ids := make([]string, len(refs))
	for i, s := range refs {
		ids[i] = s.ID
	}
	r.LoadCommits(ids...)
	for i, s := range refs {
		held[i] = r.hasCommit(s)
	}
	return held
}
