package changes

import (
	"slices"
	"strings"

	"ctx/attribution"
	"ctx/engine/excerpt"
	"ctx/engine/internal/project"
	"ctx/engine/record"
)

// seePrinted takes in the output of a script that only prints a file or some lines of it,
// which is how Codex reads: cat FILE, sed -n '10,40p' FILE, or nl -ba FILE | sed -n '10,40p'.
func (r *replay) seePrinted(c *call, steps []attribution.Step) {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s attribution.Step) bool { return s.Program() == "cd" })
	output := c.result.Text
	// Other agents trim a command's output, so blank lines at its ends are lost. A program prints what it likes.
	isVerbatim := c.provider == "codex" && c.Tool != "exec" && !excerpt.ContainsAny(c.Arguments, `"tty":true`, `"tty": true`)
	isCut := len(c.result.Omitted) > 0 || excerpt.ContainsAny(output, " truncated…", "Total output lines: ", "[... omitted ", "[... truncated ")
	isRedirected := slices.ContainsFunc(steps, func(s attribution.Step) bool { return len(s.Writes) > 0 })
	if !isVerbatim || isCut || isRedirected || c.result.Status != record.OK || output == "" || len(steps) == 0 || len(steps) > 2 {
		return
	}
	words := steps[0].Words()
	if len(words) < 2 {
		return
	}
	name := words[len(words)-1]
	if !attribution.IsLiteral(name) || isPattern(name) || steps[0].Folder == "" {
		return
	}
	if shown := printedBy(steps, output); shown != nil {
		f := r.touch(c, project.Join(steps[0].Folder, name))
		if c.Time >= f.editedUntil { // Codex runs calls side by side, so an earlier one may show the text before the edit
			r.see(f, shown)
			f.cited = c.cited
		}
	}
}

func printedBy(steps []attribution.Step, output string) *reading {
	words, lastWords := steps[0].Words(), steps[len(steps)-1].Words()
	first, last, isRange := sedRange(lastWords)
	lines := splitLines(output)
	switch {
	case len(steps) == 1 && len(words) == 2 && words[0] == "cat":
		return &reading{lines: lines, ended: true}
	case len(steps) == 1 && len(words) == 4 && isRange && len(lines) <= last-first+1:
		return &reading{first: first - 1, lines: lines, ended: len(lines) < last-first+1}
	case len(words) == 3 && words[0] == "nl" && words[1] == "-ba" && (len(steps) == 1 || len(lastWords) == 3 && isRange):
		shown, rest := numberedLines(output)
		if shown == nil || rest != "" {
			return nil
		}
		shown.hidesCR, shown.ended = false, !isRange || len(lines) < last-first+1
		return shown
	}
	return nil
}

// sedRange reads the words of sed -n '10,40p'.
func sedRange(words []string) (first, last int, ok bool) {
	if len(words) < 3 || words[0] != "sed" || words[1] != "-n" {
		return 0, 0, false
	}
	first, rest := cutNumber(words[2])
	last, rest = cutNumber(strings.TrimPrefix(rest, ","))
	return first, last, first > 0 && last >= first && rest == "p"
}
