package attribution

import (
	"slices"
	"strings"
)

// This file reads what Git prints.

func isID(word string) bool {
	return len(word) >= shortID && len(word) <= 64 && strings.Trim(word, "0123456789abcdef") == ""
}

// subjectOf is a message's subject as Git makes it: the first paragraph.
func subjectOf(message string) line {
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n\n")
	if !known(subject) {
		return 0
	}
	return lineOf(subject)
}

// repository records the commits, pull requests and signs of identity in a script's output.
func (x *extractor) repository(steps []step) {
	var makers, lookers []*step
	for i := range steps {
		s := &steps[i]
		operands := s.operands()
		switch s.program() {
		case "git commit", "git cherry-pick", "git revert", "git rebase", "git merge", "git pull":
			if !s.has("--dry-run", "--abort", "--help", "-h", "--no-commit") {
				makers = append(makers, s)
			}
		case "git log", "git show", "git rev-parse", "git push", "git remote", "git config":
			lookers = append(lookers, s)
		case "git worktree":
			branch := s.option("b", "-B")
			if len(operands) > 1 && operands[0] == "add" && !x.Failed {
				if operands[1] == branch {
					operands = operands[1:]
				}
				x.branch(s.folder, operands[min(1, len(operands)-1)])
			}
		case "gh", "glab":
			x.pullRequest(s, steps)
		}
	}
	if len(makers) > 0 {
		x.commits(makers, steps)
	}
	if folder := soleFolder(lookers); folder != "" && !slices.ContainsFunc(steps, printsFiles) {
		x.sightings(folder, lookers)
	}
}

func (x *extractor) branch(from, to string) {
	to = resolve(from, to)
	if from != "" && to != "" {
		x.emit(branchedTo, to).name = strings.Clone(from)
	}
}

// soleFolder returns the folder of steps if they all ran in one.
func soleFolder(steps []*step) string {
	if len(steps) == 0 || slices.ContainsFunc(steps, func(s *step) bool { return s.folder != steps[0].folder }) {
		return ""
	}
	return steps[0].folder
}

// printsFiles reports a step that may print another repository's ids.
func printsFiles(s step) bool {
	return s.program() == "cat" && len(s.operands()) > 0 || s.program() == "gh" && !s.has("create") || s.program() == "ssh" || s.program() == "curl"
}

// mayQuote reports a step that could print a line like Git's report of a new commit.
func mayQuote(s step) bool {
	switch s.program() {
	case "", "cd", "set", "sleep", "mkdir", "rm", "mv", "git add", "git rm", "git mv", "git status", "git push", "git checkout",
		"git switch", "git commit", "git cherry-pick", "git revert", "git rebase":
		return false
	case "head", "tail", "cat":
		return slices.ContainsFunc(s.operands(), func(word string) bool { return strings.Trim(word, "0123456789") != "" })
	}
	return true
}

func (s *step) subject() line {
	if s.program() != "git commit" && s.program() != "git merge" {
		return 0
	}
	if file := s.option("F", "--file"); file == "-" {
		return subjectOf(s.input)
	}
	message := s.option("m", "--message")
	return subjectOf(message)
}

func (x *extractor) commits(makers []*step, steps []step) {
	var trust marks
	if !slices.ContainsFunc(steps, mayQuote) {
		trust = alone
	}
	silent, printed := slices.Clone(makers), false
	for text := range strings.Lines(x.Output) {
		branch, id, subject, ok := announcement(text)
		if !ok {
			continue
		}
		f := x.emit(committed, soleFolder(makers))
		f.name, f.branch, f.subject, f.marks, printed = strings.Clone(id), strings.Clone(branch), lineOf(subject), trust, true
		if i := slices.IndexFunc(silent, func(s *step) bool { return s.subject() == f.subject }); i >= 0 {
			f.folder = strings.Clone(silent[i].folder)
			if !x.refusedCommit() {
				f.marks |= asked
			}
			silent = slices.Delete(silent, i, i+1)
		}
	}
	if !printed && isID(x.Commit) {
		f := x.emit(committed, soleFolder(makers))
		f.name, f.branch, f.marks = strings.Clone(x.Commit), strings.Clone(x.Branch), trust
	}
	for _, s := range silent {
		if !printed || s.program() != "git commit" || s.has("-q", "--quiet") {
			x.silentCommit(s)
		}
	}
}

func (x *extractor) refusedCommit() bool {
	return containsAny(x.Output, "nothing to commit", "nothing added to commit", "no changes added to commit", "Aborting commit")
}

// silentCommit records a step that made commits without printing their ids.
func (x *extractor) silentCommit(s *step) {
	var how marks
	switch {
	case s.program() == "git commit":
		// Unless the exit status speaks for this step, only its subject can tie it to a commit.
		if !s.succeeded && (x.Failed || s.subject() == 0 || x.refusedCommit() || containsAny(x.Output, "fatal:", "error:", "hook")) {
			return
		}
		if s.has("--amend") {
			how = amended
		}
	case strings.Contains(x.Output, "Successfully rebased") && s.program() != "git merge":
		how = rebased
	case strings.Contains(x.Output, "Merge made by") && s.program() != "git rebase":
		how = joined
	default:
		return
	}
	f := x.emit(committed, s.folder)
	f.marks, f.subject, f.branch = how, s.subject(), strings.Clone(x.Branch)
}

// sightings records a few of the commits and remotes that Git printed. They
// earn no credit, but tell which repository a folder held.
func (x *extractor) sightings(folder string, lookers []*step) {
	const few = 3
	remotes := slices.ContainsFunc(lookers, func(s *step) bool { return s.program() == "git remote" || s.program() == "git push" })
	var ids []*fact
	hasMoved := false
	for text := range strings.Lines(x.Output[:min(len(x.Output), 16<<10)]) {
		first, rest, _ := strings.Cut(strings.TrimRight(strings.TrimPrefix(text, "commit "), "\r\n"), " ")
		switch {
		case isID(first):
			if len(ids) < few {
				ids = append(ids, x.emit(sawCommit, folder))
			}
			if _, subject, decorated := strings.Cut(rest, ") "); decorated && rest[0] == '(' {
				rest = subject
			}
			last := ids[len(ids)-1] // the oldest of a list is likeliest to have outlived a rebase
			last.name, last.subject = strings.Clone(first), lineOf(rest)
		case remotes && first == "To":
			x.remote(folder, rest, 0)
		case remotes && first == "remote:" && hasMoved:
			x.remote(folder, rest, movedTo)
		case remotes && rest == "(fetch)" && strings.HasPrefix(first, "origin\t"):
			x.remote(folder, strings.TrimPrefix(first, "origin\t"), isOrigin)
		case remotes && rest == "(fetch)":
			x.remote(folder, first[strings.IndexByte(first, '\t')+1:], 0)
		case rest == "" && strings.Contains(first, ":") && slices.ContainsFunc(lookers, printsOrigin):
			x.remote(folder, first, isOrigin)
		}
		hasMoved = first == "remote:" && strings.HasPrefix(rest, "This repository moved.") // GitHub gives the new URL on the next line
	}
}

func printsOrigin(s *step) bool {
	return s.program() == "git remote" && s.has("get-url") && s.has("origin") || s.program() == "git config" && s.has("remote.origin.url")
}

func (x *extractor) remote(folder, url string, how marks) {
	if remote := x.index.store.Remote(url); folder != "" && isHosted(remote) {
		f := x.emit(sawRemote, folder)
		f.name = strings.Clone(remote)
		f.marks |= how
	}
}

// isHosted tells host/owner/name from a local path, which means nothing on another machine.
func isHosted(remote string) bool {
	return strings.Contains(remote, "/") && !strings.ContainsAny(remote, " :\\") && !strings.ContainsAny(remote[:1], "/.~")
}
