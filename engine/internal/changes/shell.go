package changes

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"ctx/attribution"
	"ctx/engine/excerpt"
	"ctx/engine/internal/project"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
)

// This file follows what shell commands do to files, where their words tell.

// A step is a simple command of a call.
type step struct {
	attribution.Step
	*call
	script string
	isSure bool // it ran, and nothing says that it failed
}

func (r *replay) runCommands(c *call, commands []tool.Command) {
	failed := c.result.Status == record.Failed
	wasStopped := c.result.Flags.Has(record.Interrupted)
	if failed && c.result.ExitCode == 0 && !mayHaveRun(c.result.Text) {
		return
	}
	for _, command := range commands {
		steps := attribution.Steps(command.Script, cmp.Or(project.Join(c.folder, command.Dir), c.folder), !failed)
		if len(steps) == 0 { // it is not a script that can be parsed, such as one for PowerShell
			r.suspectNamedIn(command.Script)
		}
		if len(commands) == 1 && !failed {
			r.seePrinted(c, steps)
		}
		for i, s := range steps {
			mayHaveFailed := failed && (i == len(steps)-1 || c.result.ExitCode == 0)
			isSure := s.Ran && !wasStopped && c.doubt == "" && !mayHaveFailed
			r.runStep(&step{s, c, command.Script, isSure})
		}
	}
}

// mayHaveRun tells a command that failed without an exit code from one that was refused.
func mayHaveRun(output string) bool {
	start := strings.ToLower(output[:min(len(output), 300)])
	return !excerpt.ContainsAny(start, "doesn't want to proceed", "rejected", "denied", "declined", "blocked", "approval", "permission to use", "cancelled", "not allowed")
}

// resolve returns the path that a word of the step names, or "" if only running it would tell.
func (s *step) resolve(word string) string {
	if !attribution.IsLiteral(word) || s.Folder == "" && !project.IsAbs(word) {
		return ""
	}
	return project.Join(s.Folder, word)
}

// did reports whether the step certainly did its work on a file.
func (s *step) did(word string) bool {
	return s.isSure && !attribution.ComplainsOf(s.result.Text, path.Base(word))
}

func (r *replay) runStep(s *step) {
	for _, w := range s.Writes {
		r.redirect(s, w.File, w.Text, w.Appends)
	}
	operands := s.Operands()
	switch program := s.Program(); program {
	case "apply_patch", "applypatch", "git apply", "patch":
		r.applyPatch(s)
	case "rm", "git rm", "unlink":
		if !s.Has("--cached") {
			r.removeAll(s, operands)
		}
	case "mv", "git mv", "cp":
		if len(operands) >= 2 {
			r.transfer(s, operands[:len(operands)-1], operands[len(operands)-1])
		}
	case "sed", "gsed", "perl":
		r.editInPlace(s, operands)
	default:
		r.suspectBy(s)
	}
}

func (r *replay) redirect(s *step, word, text string, appends bool) {
	target := s.resolve(word)
	switch {
	case target == "":
		r.sweep(s.Folder, word)
		return
	case project.Within(target, "/dev") && !project.Within(target, "/dev/shm"):
		return
	case !s.did(word):
		r.unsure(s, target)
		return
	}
	f := r.touch(s.call, target)
	// Shells differ in what echo makes of a backslash, and <<- strips tabs.
	isCopied := s.Program() == "cat" || s.Program() == "tee"
	switch {
	case !attribution.IsLiteral(text), !isCopied && strings.Contains(text, `\`), strings.Contains(s.script, "<<-"):
		f.alter()
	case appends:
		f.extend(text)
	default:
		f.write(text, unsaid)
	}
	f.cited = s.cited
}

// unsure notes a file that a step may or may not have changed.
func (r *replay) unsure(s *step, target string) {
	f := r.touch(s.call, target)
	if !attribution.ComplainsOf(s.result.Text, path.Base(target)) {
		f.markChanged()
	}
	f.suspect(mayBeChanged)
}

func (r *replay) applyPatch(s *step) {
	if s.Has("--check", "--dry-run", "--stat", "--cached") {
		return
	}
	patch := s.Input + strings.Join(s.Operands(), "\n")
	edits := tool.ParsePatch(patch)
	switch {
	case len(edits) == 0:
		r.sweep(s.Folder, "")
	case attribution.IsLiteral(patch) && !s.Has("-R", "--reverse") && (s.Succeeded && s.isSure || strings.Contains(s.result.Text, "Success.")):
		r.applyEdits(s.call, s.Folder, edits)
	case !excerpt.ContainsAny(s.result.Text, "Failed to find", "verification failed", "does not apply", "Invalid patch"):
		for _, e := range edits {
			if target := s.resolve(e.Path); target != "" {
				r.unsure(s, target)
			}
		}
	}
}

// under returns the known files that a path stands for: itself, those below it, or those that it matches.
func (r *replay) under(pattern string) (paths []string) {
	for _, known := range slices.Sorted(maps.Keys(r.files)) {
		if matches, _ := path.Match(pattern, known); matches || project.Within(known, pattern) {
			paths = append(paths, known)
		}
	}
	return paths
}

func isPattern(word string) bool { return strings.ContainsAny(word, "*?{") }

// targets is under, or else the one file that a word seems to name.
func (r *replay) targets(s *step, word string) []string {
	named := s.resolve(word)
	if named == "" || strings.Contains(word, "{") {
		r.sweep(s.Folder, word)
		return nil
	}
	if isPattern(word) {
		r.sweeps++
	}
	if known := r.under(named); len(known) > 0 || isPattern(word) {
		return known
	}
	return []string{named}
}

func (r *replay) removeAll(s *step, words []string) {
	isRecursive := slices.ContainsFunc(s.Words(), func(word string) bool { return strings.HasPrefix(word, "-") && strings.ContainsAny(word, "rR") })
	for _, word := range words {
		for _, target := range r.targets(s, word) {
			switch {
			case r.files[target] == nil && (isRecursive || s.Has("-f")): // it may be a folder, or nothing at all
				r.sweeps++
			case s.did(word):
				r.touch(s.call, target).remove()
			default:
				r.unsure(s, target)
			}
		}
	}
}

// transfer follows mv and cp.
func (r *replay) transfer(s *step, sources []string, targetWord string) {
	target := s.resolve(targetWord)
	for _, word := range sources {
		source := s.resolve(word)
		if source == "" || target == "" || !s.did(word) || isPattern(word) || s.Has("-n", "-t", "-i") {
			r.sweep(s.Folder, targetWord)
			if s.Program() != "cp" {
				r.sweep(s.Folder, word)
			}
			continue
		}
		to := target
		isFolder := r.files[target] == nil && (len(r.under(target)) > 0 || path.Ext(target) == "" && path.Ext(source) != "")
		if isFolder || len(sources) > 1 || strings.HasSuffix(targetWord, "/") {
			to = path.Join(target, path.Base(source))
		}
		for _, from := range r.targets(s, word) {
			r.transferOne(s, from, to+strings.TrimPrefix(from, source))
		}
	}
}

func (r *replay) transferOne(s *step, from, to string) {
	known := r.files[from]
	if known != nil && known.deleted {
		return
	}
	if s.Program() != "cp" {
		r.move(s.call, from, to)
		if known == nil && path.Ext(from) == "" { // it may be a folder
			r.files[to].changeDoubts.add(notRecorded)
			r.files[to].broken = true
		}
		return
	}
	f := r.touch(s.call, to)
	r.copyOnto(f, known, unsaid)
	f.cited = s.cited
}

// editInPlace follows sed -i and perl -pi.
func (r *replay) editInPlace(s *step, operands []string) {
	inPlace := slices.ContainsFunc(s.Words(), func(word string) bool {
		flags, _, _ := strings.Cut(word, ".")
		return strings.HasPrefix(word, "--in-place") || strings.HasPrefix(word, "-") && len(flags) <= len("-0777pi") && !strings.HasPrefix(word, "--") && strings.Contains(flags, "i")
	})
	operands = slices.DeleteFunc(operands, func(word string) bool { return word == "" }) // as in sed -i '' on macOS
	if !inPlace || len(operands) == 0 {
		return
	}
	scripts := max(1, len(slices.DeleteFunc(slices.Clone(s.Words()), func(word string) bool { return word != "-e" })))
	for _, word := range operands[min(scripts, len(operands)):] {
		for _, target := range r.targets(s, word) {
			if s.did(word) {
				r.touch(s.call, target).alter()
			} else {
				r.unsure(s, target)
			}
		}
	}
}
