package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ctx/engine"
	"ctx/engine/excerpt"
)

// outsideShown is how many files outside the project are listed. They are mostly scratch files, and JSON has all.
const outsideShown = 3

// Changes prints a session's files, commits and pull requests.
func (p *Printer) Changes(req engine.ChangesRequest, c engine.Changes) {
	s := c.Session
	p.Printf(Bold, "%s %s", s.ID.Short(), excerpt.Head(cmp.Or(s.Title, "Untitled"), 60))
	p.Printf(Dim, " · %s\n", dotted(s.Provider, s.Project, date(s.UpdatedAt)))
	if len(c.Files) == 0 && req.File != "" {
		p.Linef("It recorded no change to %s.", OneLine(p.typed(req.File)))
	} else if len(c.Files) == 0 {
		p.Linef("It recorded no change to a file.")
	}
	var doubts []engine.Doubt // each is printed once, under a number
	added, removed, outside := 0, 0, 0
	for _, f := range c.Files {
		if f.Outside && req.File == "" {
			outside++
			if outside > outsideShown {
				continue
			}
		}
		added, removed = added+f.Added, removed+f.Removed
		name := f.Path
		if f.OldPath != "" {
			name = f.OldPath + " → " + f.Path
		}
		p.Printf(Plain, "   %-8s %11s  %s", f.Status, fmt.Sprintf("+%d -%d", f.Added, f.Removed), OneLine(name))
		for _, doubt := range f.Doubts {
			if !slices.Contains(doubts, doubt) {
				doubts = append(doubts, doubt)
			}
			p.Printf(Alert, " [%d]", slices.Index(doubts, doubt)+1)
		}
		p.Linef("")
	}
	if len(c.Files) > 0 {
		hidden := max(0, outside-outsideShown)
		p.Printf(Dim, "%s, +%d -%d, relative to %s", Count(len(c.Files)-hidden, "file"), added, removed, OneLine(cmp.Or(c.Root, "an unknown folder")))
		if hidden > 0 {
			p.Printf(Dim, "; and %d more outside it", hidden)
		}
		p.Linef("")
	}
	for i, doubt := range doubts {
		p.Printf(Alert, "[%d] Not exact: %s.\n", i+1, doubt)
	}
	p.unfollowed(c.Unfollowed)
	commits := described(c.Commits)
	for _, commit := range commits {
		p.Linef("commit %s", commitLine(commit, 100))
	}
	if others := len(c.Commits) - len(commits); others > 0 {
		p.Linef("%s with no id or subject on record", Count(others, "commit"))
	}
	for _, pull := range c.PullRequests {
		p.Linef("pull request %s", pullLine(pull))
	}
	if len(c.Files) > 0 && !req.Patch {
		options := []Option{{"patch", ""}}
		if req.File != "" {
			options = append(options, Option{"file", p.typed(req.File)})
		}
		p.Printf(Dim, "The diff: %s\n", p.spell("changes", s.ID.Short(), options...))
	}
}

func (p *Printer) unfollowed(commands []string) {
	if len(commands) > 0 {
		p.Printf(Alert, "%s may have changed other files, such as: %s\n", Count(len(commands), "command"), excerpt.Head(commands[0], 80))
	}
}

// described returns the commits that have an id or a subject.
func described(commits []engine.Commit) []engine.Commit {
	return slices.DeleteFunc(slices.Clone(commits), func(c engine.Commit) bool { return c == engine.Commit{} })
}

func commitLine(c engine.Commit, length int) string {
	return strings.TrimSpace(c.SHA + " " + excerpt.Head(c.Subject, length))
}

func pullLine(pull engine.SessionPull) string {
	name := OneLine(cmp.Or(pull.URL, fmt.Sprintf("%s#%d", pull.Repository, pull.Number)))
	switch {
	case pull.Opened && pull.Merged:
		return name + " (opened and merged)"
	case pull.Merged:
		return name + " (merged)"
	}
	return name + " (opened)"
}

// Patch prints a diff for reading.
func (p *Printer) Patch(patch string) {
	const green, red Style = "32", "31"
	for line := range strings.Lines(patch) {
		style := Plain
		switch {
		case strings.HasPrefix(line, "diff "), strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
			style = Bold
		case line[0] == '+':
			style = green
		case line[0] == '-':
			style = red
		case line[0] == '@':
			style = Code
		case line[0] == '#':
			style = Alert
		}
		p.Printf(style, "%s", line)
	}
}

// PatchCaveats says where a patch applies, and how much of it is in doubt.
func (p *Printer) PatchCaveats(c engine.Changes) {
	inexact := slices.DeleteFunc(slices.Clone(c.Files), func(f engine.ChangedFile) bool { return f.Complete })
	if len(c.Files) == 0 {
		p.Linef("The session recorded no such change.")
	} else if c.Root != "" { // in a folder below it, Git would skip files without a word
		p.Printf(Dim, "Apply it in %s, or at the top of another checkout.\n", OneLine(c.Root))
	}
	if len(inexact) > 0 {
		p.Printf(Alert, "Not exact for %d of %s. The lines that start with # say why.\n", len(inexact), Count(len(c.Files), "file"))
	}
	p.unfollowed(c.Unfollowed)
}

// Recovered says where a recovered text comes from.
func (p *Printer) Recovered(r engine.Recovered) {
	p.Printf(Dim, "%s as of %s: %s\n", OneLine(r.Path), minute(r.Timestamp), p.spell("show event", r.EventID.Short()))
	if r.Deleted {
		p.Printf(Dim, "A later call deleted or moved it.\n")
	}
	p.Freshness(r.Freshness)
}

// RecoveredDoubts says why a recovered text may not be exact.
func (p *Printer) RecoveredDoubts(r engine.Recovered) {
	for _, doubt := range r.Doubts {
		p.Printf(Alert, "Not exact: %s.\n", doubt)
	}
}
