package facts

import (
	"path"
	"slices"
	"strings"

	"ctx/attribution/internal/shell"
)

// largestEdit is the size past which an edit is recorded without its lines.
const largestEdit = 8 << 20

// OfActivity returns the facts of a tool call. They keep no reference to a.
func OfActivity(a *Activity, conventions Conventions) []*Fact {
	x := newExtractor(a, conventions)
	var flags Flags
	if a.Failed {
		flags = Failed
	}
	x.edits(x.common.Folder, a.Edits, flags)
	steps := x.steps()
	for i := range steps {
		x.files(&steps[i], i == len(steps)-1)
	}
	if !a.NoResult { // commits and remotes are known from what Git printed
		x.repository(steps)
	}
	return x.found
}

// OfRepository is OfActivity without the facts about files.
func OfRepository(a *Activity, remote func(url string) string) []*Fact {
	x := newExtractor(a, Conventions{Remote: remote})
	x.repository(x.steps())
	return x.found
}

// OfCheckout returns the facts about where a session started.
func OfCheckout(c Checkout, conventions Conventions) []*Fact {
	x := newExtractor(&Activity{Citation: c.Citation, Start: c.Time, Folder: c.Folder}, conventions)
	x.common.Flags = FromMetadata
	folder := x.common.Folder
	x.remote(folder, c.Remote, 0)
	if IsID(c.Commit) && folder != "" {
		x.emit(SawCommit, folder).Name = strings.Clone(c.Commit)
	}
	return x.found
}

// An extractor collects the facts of one activity.
type extractor struct {
	*Activity
	Conventions
	found  []*Fact
	common Fact // what all its facts share
}

func newExtractor(a *Activity, conventions Conventions) *extractor {
	common := Fact{Citation: a.Citation, Start: a.Start, End: max(a.Start, a.End), Folder: shell.Resolve("", a.Folder)}
	return &extractor{Activity: a, Conventions: conventions, common: common}
}

// steps reads the activity's scripts.
func (x *extractor) steps() (steps []shell.Step) {
	for _, c := range x.Commands {
		steps = append(steps, shell.Read(c.Script, shell.Resolve(x.common.Folder, c.Dir), !x.Failed)...)
	}
	return steps
}

func (x *extractor) emit(k Kind, folder string) *Fact {
	f := x.common
	f.Kind, f.Folder = k, strings.Clone(folder)
	x.found = append(x.found, &f)
	return &f
}

func (x *extractor) move(folder, from, to string) {
	from, to = shell.Resolve(folder, from), shell.Resolve(folder, to)
	if from != "" && to != "" && from != to {
		f := x.emit(Moved, folder)
		f.Name, f.Path = strings.Clone(from), strings.Clone(to)
	}
}

// edits records one fact for each file, so that a line that one hunk removes and another adds
// counts as unchanged.
func (x *extractor) edits(folder string, edits []Edit, flags Flags) {
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].Path == edits[0].Path && !edits[n].Whole {
			n++
		}
		if file := shell.Resolve(folder, edits[0].Path); file != "" {
			x.edit(folder, file, edits[:n], flags)
		}
		if edits[0].MovedTo != "" && flags == 0 {
			x.move(folder, edits[0].Path, edits[0].MovedTo)
		}
		edits = edits[n:]
	}
}

func (x *extractor) edit(folder, file string, hunks []Edit, flags Flags) {
	f := x.emit(Edited, folder)
	f.Path, f.Flags = strings.Clone(file), flags
	if x.NoResult {
		f.Flags |= NoResult
	}
	if slices.ContainsFunc(hunks, func(h Edit) bool { return len(h.Old)+len(h.New) > largestEdit }) {
		f.Flags |= TextUnknown
		return
	}
	old := make(map[Line]int)
	for _, h := range hunks {
		for l := range linesOf(h.Old) {
			old[l]++
		}
	}
	var shown map[Line]bool
	if hunks[0].Whole {
		f.Flags |= WholeFile
		if x.Earlier != nil && flags == 0 {
			shown = shownLines(x.Earlier(file))
		}
		if len(shown) > 0 {
			f.Flags |= OldTextKnown
		}
	}
	if len(hunks) == 1 && hunks[0].Everywhere {
		f.Flags |= Everywhere
	}
	for _, h := range hunks {
		f.addHunk(h, old, shown)
	}
	for _, h := range hunks {
		for l := range linesOf(h.Old) {
			if old[l] > 0 {
				old[l]--
				f.Removed = f.Removed.With(l)
			}
		}
	}
}

// addHunk adds a hunk's new lines. A line is marked Unchanged if it is in old, which counts the
// edit's old lines and is reduced by each match, or if the session had been shown it.
func (f *Fact) addHunk(h Edit, old map[Line]int, shown map[Line]bool) {
	before, after := slices.Collect(linesOf(h.Old)), slices.Collect(linesOf(h.New))
	if len(after) == 0 {
		return
	}
	last := len(after) - 1
	if n := len(before) - 1; n >= 0 {
		if !slices.Contains(before, after[0]) {
			f.Replacements = f.Replacements.With(before[0]).With(after[0])
		}
		if last > 0 && !slices.Contains(before, after[last]) {
			f.Replacements = f.Replacements.With(before[n]).With(after[last])
		}
	}
	markIfUnchanged := func(i int) {
		if l := after[i]; old[l] > 0 || shown[l] {
			old[l]--
			after[i] |= Unchanged
		}
	}
	// Of equal lines, those in the context at either end are the unchanged ones.
	head, tail := 0, 0
	for ; head < min(len(before), len(after)) && before[head] == after[head]; head++ {
		markIfUnchanged(head)
	}
	for ; head+tail < min(len(before), len(after)) && before[len(before)-1-tail] == after[last-tail]; tail++ {
		markIfUnchanged(last - tail)
	}
	for i := head; i <= last-tail; i++ {
		markIfUnchanged(i)
	}
	after[0] |= HunkStart
	for _, l := range after {
		f.Lines = f.Lines.With(l)
	}
}

// shownLines returns the lines of a tool's output, with and without the line
// numbers or diff signs that it may have put before them.
func shownLines(output string) map[Line]bool {
	shown := make(map[Line]bool)
	for text := range strings.Lines(output) {
		shown[LineOf(text)] = true
		text = strings.TrimLeft(text, " L0123456789")
		for _, sign := range [...]string{"\t", "→", "|", ":", ".", "+", "-"} {
			if rest, ok := strings.CutPrefix(text, sign); ok {
				shown[LineOf(rest)] = true
			}
		}
	}
	return shown
}

// files records what a step did to files.
func (x *extractor) files(s *shell.Step, last bool) {
	var flags Flags
	switch {
	case x.Failed && (last || !x.Exited):
		flags = Failed
	case !s.Ran:
		flags = Unconfirmed
	}
	for _, out := range s.Writes {
		switch {
		case strings.HasPrefix(out.File, "/dev/"):
		case strings.Trim(out.Text, shell.Unknown+"\n") == "" && !shell.Known(out.Text):
			x.edits(s.Folder, []Edit{{Path: out.File}}, TextUnknown)
		case ComplainsOf(x.Output, out.File):
			x.edits(s.Folder, []Edit{{Path: out.File, New: literalLines(out.Text)}}, Failed)
		default:
			x.edits(s.Folder, []Edit{{Path: out.File, New: literalLines(out.Text), Whole: !out.Appends}}, flags)
		}
	}
	operands := s.Operands()
	switch s.Program() {
	case "apply_patch", "applypatch", "git apply", "patch":
		if !s.Succeeded && !strings.Contains(x.Output, "Success.") || s.Has("--check", "--dry-run", "--stat", "-R", "--reverse") {
			flags |= Unconfirmed
		}
		x.edits(s.Folder, x.Patch(s.Input+strings.Join(operands, "\n")), flags)
	case "mv", "git mv":
		for i := 0; i < len(operands)-1 && flags == 0; i++ {
			from, to := strings.TrimSuffix(operands[i], "/"), operands[len(operands)-1]
			x.move(s.Folder, from, to) // the target may be the new name, or a folder to move into
			x.move(s.Folder, from, to+"/"+from[strings.LastIndexByte(from, '/')+1:])
		}
	case "rm", "git restore", "git checkout", "git reset":
		for _, file := range s.Discards() {
			file = shell.Resolve(s.Folder, file)
			if file != "" && flags == 0 && !ComplainsOf(x.Output, path.Base(file)) {
				f := x.emit(Discarded, s.Folder)
				f.Path = strings.Clone(file)
				if s.Program() == "rm" {
					f.Flags = WholeFile
				}
			}
		}
	case "sed", "perl":
		if len(operands) > 1 && s.Has("-i", "-pi") {
			x.edits(s.Folder, []Edit{{Path: operands[len(operands)-1]}}, TextUnknown)
		}
	}
}

// ComplainsOf reports whether a script's output says that it could not write a file.
func ComplainsOf(output, file string) bool {
	if !strings.Contains(output, file) {
		return false
	}
	for text := range strings.Lines(output) {
		if strings.Contains(text, file) && shell.ContainsAny(strings.ToLower(text),
			"no such file", "permission denied", "read-only file", "not permitted", "a directory", "cannot ", "file exists") {
			return true
		}
	}
	return false
}

// literalLines drops the lines that the shell would have filled in.
func literalLines(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(l string) bool { return !shell.Known(l) }), "\n")
}
