package facts

import (
	"slices"
	"strings"

	"ctx/attribution/internal/shell"
)

// This file turns what Git printed in a session into facts.

// IsID reports whether word looks like a commit's id, whole or shortened.
func IsID(word string) bool {
	return len(word) >= ShortID && len(word) <= 64 && strings.Trim(word, "0123456789abcdef") == ""
}

// subjectOf is a message's subject as Git makes it: the first paragraph.
func subjectOf(message string) Line {
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n\n")
	if !shell.Known(subject) {
		return 0
	}
	return LineOf(subject)
}

// repository records what a script shows of its repository: new commits, pull requests, worktrees,
// and the commits and remotes that Git listed.
func (x *extractor) repository(steps []shell.Step) {
	var committing, listing []*shell.Step
	for i := range steps {
		s := &steps[i]
		operands := s.Operands()
		switch s.Program() {
		case "git commit", "git cherry-pick", "git revert", "git rebase", "git merge", "git pull":
			if !s.Has("--dry-run", "--abort", "--help", "-h", "--no-commit") {
				committing = append(committing, s)
			}
		case "git log", "git show", "git rev-parse", "git push", "git remote", "git config":
			listing = append(listing, s)
		case "git worktree":
			branch := s.Option("b", "-B")
			if len(operands) > 1 && operands[0] == "add" && !x.Failed {
				if operands[1] == branch {
					operands = operands[1:]
				}
				x.worktree(s.Folder, operands[min(1, len(operands)-1)])
			}
		case "gh", "glab":
			x.pullRequest(s, steps)
		}
	}
	if len(committing) > 0 {
		x.commits(committing, steps)
	}
	if folder := soleFolder(listing); folder != "" && !slices.ContainsFunc(steps, printsFiles) {
		x.sightings(folder, listing)
	}
}

func (x *extractor) worktree(from, to string) {
	to = shell.Resolve(from, to)
	if from != "" && to != "" {
		x.emit(AddedWorktree, to).Name = strings.Clone(from)
	}
}

// soleFolder returns the folder of steps if they all ran in one.
func soleFolder(steps []*shell.Step) string {
	if len(steps) == 0 || slices.ContainsFunc(steps, func(s *shell.Step) bool { return s.Folder != steps[0].Folder }) {
		return ""
	}
	return steps[0].Folder
}

// printsFiles reports whether a step may print outside text, such as another repository's ids.
func printsFiles(s shell.Step) bool {
	return s.Program() == "cat" && len(s.Operands()) > 0 || s.Program() == "gh" && !s.Has("create") || s.Program() == "ssh" || s.Program() == "curl"
}

// mayQuote reports whether a step could print a line like Git's report of a new commit.
func mayQuote(s shell.Step) bool {
	switch s.Program() {
	case "", "cd", "set", "sleep", "mkdir", "rm", "mv", "git add", "git rm", "git mv", "git status", "git push", "git checkout",
		"git switch", "git commit", "git cherry-pick", "git revert", "git rebase":
		return false
	case "head", "tail", "cat":
		return slices.ContainsFunc(s.Operands(), func(word string) bool { return strings.Trim(word, "0123456789") != "" })
	}
	return true
}

// subjectGiven returns the subject of the message that a step gives to Git, or 0.
func subjectGiven(s *shell.Step) Line {
	if s.Program() != "git commit" && s.Program() != "git merge" {
		return 0
	}
	if file := s.Option("F", "--file"); file == "-" {
		return subjectOf(s.Input)
	}
	message := s.Option("m", "--message")
	return subjectOf(message)
}

// commits records the commits that the committing steps made, whether or not Git printed their ids.
func (x *extractor) commits(committing []*shell.Step, steps []shell.Step) {
	var trust Flags
	if !slices.ContainsFunc(steps, mayQuote) {
		trust = OnlyGitPrinted
	}
	silent, printed := slices.Clone(committing), false
	for text := range strings.Lines(x.Output) {
		branch, id, subject, ok := ParseAnnouncement(text)
		if !ok {
			continue
		}
		f := x.emit(Committed, soleFolder(committing))
		f.Name, f.Branch, f.Subject, f.Flags, printed = strings.Clone(id), strings.Clone(branch), LineOf(subject), trust, true
		if i := slices.IndexFunc(silent, func(s *shell.Step) bool { return subjectGiven(s) == f.Subject }); i >= 0 {
			f.Folder = strings.Clone(silent[i].Folder)
			if !x.refusedCommit() {
				f.Flags |= SubjectAsGiven
			}
			silent = slices.Delete(silent, i, i+1)
		}
	}
	if !printed && IsID(x.Commit) {
		f := x.emit(Committed, soleFolder(committing))
		f.Name, f.Branch, f.Flags = strings.Clone(x.Commit), strings.Clone(x.Branch), trust
	}
	for _, s := range silent {
		if !printed || s.Program() != "git commit" || s.Has("-q", "--quiet") {
			x.silentCommit(s)
		}
	}
}

func (x *extractor) refusedCommit() bool {
	return shell.ContainsAny(x.Output, "nothing to commit", "nothing added to commit", "no changes added to commit", "Aborting commit")
}

// silentCommit records a step that made commits without printing their ids.
func (x *extractor) silentCommit(s *shell.Step) {
	var how Flags
	switch {
	case s.Program() == "git commit":
		// Unless the exit status speaks for this step, only its subject can tie it to a commit.
		if !s.Succeeded && (x.Failed || subjectGiven(s) == 0 || x.refusedCommit() || shell.ContainsAny(x.Output, "fatal:", "error:", "hook")) {
			return
		}
		if s.Has("--amend") {
			how = Amend
		}
	case strings.Contains(x.Output, "Successfully rebased") && s.Program() != "git merge":
		how = Rebase
	case strings.Contains(x.Output, "Merge made by") && s.Program() != "git rebase":
		how = Merge
	default:
		return
	}
	f := x.emit(Committed, s.Folder)
	f.Flags, f.Subject, f.Branch = how, subjectGiven(s), strings.Clone(x.Branch)
}

// sightings records a few of the commits and remotes that Git printed. They
// earn no credit, but tell which repository a folder held.
func (x *extractor) sightings(folder string, listing []*shell.Step) {
	const few = 3
	remotes := slices.ContainsFunc(listing, func(s *shell.Step) bool { return s.Program() == "git remote" || s.Program() == "git push" })
	var ids []*Fact
	hasMoved := false
	for text := range strings.Lines(x.Output[:min(len(x.Output), 16<<10)]) {
		first, rest, _ := strings.Cut(strings.TrimRight(strings.TrimPrefix(text, "commit "), "\r\n"), " ")
		switch {
		case IsID(first):
			if len(ids) < few {
				ids = append(ids, x.emit(SawCommit, folder))
			}
			if _, subject, decorated := strings.Cut(rest, ") "); decorated && rest[0] == '(' {
				rest = subject
			}
			last := ids[len(ids)-1] // the oldest of a list is likeliest to have outlived a rebase
			last.Name, last.Subject = strings.Clone(first), LineOf(rest)
		case remotes && first == "To":
			x.remote(folder, rest, 0)
		case remotes && first == "remote:" && hasMoved:
			x.remote(folder, rest, NewRemote)
		case remotes && rest == "(fetch)" && strings.HasPrefix(first, "origin\t"):
			x.remote(folder, strings.TrimPrefix(first, "origin\t"), OriginRemote)
		case remotes && rest == "(fetch)":
			x.remote(folder, first[strings.IndexByte(first, '\t')+1:], 0)
		case rest == "" && strings.Contains(first, ":") && slices.ContainsFunc(listing, printsOrigin):
			x.remote(folder, first, OriginRemote)
		}
		hasMoved = first == "remote:" && strings.HasPrefix(rest, "This repository moved.") // GitHub gives the new URL on the next line
	}
}

func printsOrigin(s *shell.Step) bool {
	return s.Program() == "git remote" && s.Has("get-url") && s.Has("origin") || s.Program() == "git config" && s.Has("remote.origin.url")
}

func (x *extractor) remote(folder, url string, how Flags) {
	if remote := x.Remote(url); folder != "" && IsHosted(remote) {
		f := x.emit(SawRemote, folder)
		f.Name = strings.Clone(remote)
		f.Flags |= how
	}
}

// IsHosted tells host/owner/name from a local path, which means nothing on another machine.
func IsHosted(remote string) bool {
	return strings.Contains(remote, "/") && !strings.ContainsAny(remote, " :\\") && !strings.ContainsAny(remote[:1], "/.~")
}

// ParseAnnouncement reads the line with which Git reports a new commit: "[main (root-commit) 1a2b3c4] subject".
func ParseAnnouncement(text string) (branch, id, subject string, ok bool) {
	inside, subject, closed := strings.Cut(text, "] ")
	if !closed || !strings.HasPrefix(inside, "[") {
		return "", "", "", false
	}
	words := strings.Fields(inside[1:])
	if len(words) < 2 || len(words) > 4 || !IsID(words[len(words)-1]) {
		return "", "", "", false
	}
	return words[0], words[len(words)-1], subject, true
}
