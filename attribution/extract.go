package attribution

import (
	"path"
	"slices"
	"strings"
)

// Past these limits a script is not parsed, and an edit is recorded without its lines.
const (
	largestScript = 1 << 20
	largestEdit   = 8 << 20
)

// AddCheckout records where a session started.
func (w *Writer) AddCheckout(c Checkout) {
	base := fact{Citation: c.Citation, marks: declared, start: c.Time, end: c.Time, folder: resolve("", c.Folder)}
	x := extractor{Writer: w, common: base}
	x.remote(base.folder, c.Remote, 0)
	if isID(c.Commit) && base.folder != "" {
		x.emit(sawCommit, base.folder).name = strings.Clone(c.Commit)
	}
}

// Add records what a tool call did. It keeps no reference to a.
func (w *Writer) Add(a *Activity) {
	base := fact{Citation: a.Citation, start: a.Start, end: max(a.Start, a.End), folder: resolve("", a.Folder)}
	x := extractor{w, a, base}
	var doubt marks
	if a.Failed {
		doubt = failed
	}
	x.edits(base.folder, a.Edits, doubt)
	steps := x.steps()
	for i := range steps {
		x.files(&steps[i], i == len(steps)-1)
	}
	x.repository(steps)
}

// An extractor draws the facts from one activity.
type extractor struct {
	*Writer
	*Activity
	common fact // what all its facts share
}

// steps reads the activity's scripts.
func (x *extractor) steps() (steps []step) {
	for _, c := range x.Commands {
		steps = append(steps, readScript(c.Script, resolve(x.common.folder, c.Dir), !x.Failed, false)...)
	}
	return steps
}

func (x *extractor) emit(k kind, folder string) *fact {
	f := x.common
	f.kind, f.folder = k, strings.Clone(folder)
	x.add(&f)
	return &f
}

func (x *extractor) move(folder, from, to string) {
	from, to = resolve(folder, from), resolve(folder, to)
	if from != "" && to != "" && from != to {
		f := x.emit(moved, folder)
		f.name, f.path = strings.Clone(from), strings.Clone(to)
	}
}

// edits records one fact for each file, so that a line that one hunk removes
// and another adds counts as carried.
func (x *extractor) edits(folder string, edits []Edit, doubt marks) {
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].Path == edits[0].Path && !edits[n].Whole {
			n++
		}
		if file := resolve(folder, edits[0].Path); file != "" {
			x.edit(folder, file, edits[:n], doubt)
		}
		if edits[0].MovedTo != "" && doubt == 0 {
			x.move(folder, edits[0].Path, edits[0].MovedTo)
		}
		edits = edits[n:]
	}
}

func (x *extractor) edit(folder, file string, hunks []Edit, doubt marks) {
	f := x.emit(edited, folder)
	f.path, f.marks = strings.Clone(file), doubt
	if slices.ContainsFunc(hunks, func(h Edit) bool { return len(h.Old)+len(h.New) > largestEdit }) {
		f.marks |= opaque
		return
	}
	old := make(map[line]int)
	for _, h := range hunks {
		for l := range linesOf(h.Old) {
			old[l]++
		}
	}
	var shown map[line]bool
	if hunks[0].Whole {
		f.marks |= whole
		if x.Earlier != nil && doubt == 0 {
			shown = shownLines(x.Earlier(file))
		}
		if len(shown) > 0 {
			f.marks |= informed
		}
	}
	if len(hunks) == 1 && hunks[0].Everywhere {
		f.marks |= everywhere
	}
	for _, h := range hunks {
		f.addHunk(h, old, shown)
	}
	for _, h := range hunks {
		for l := range linesOf(h.Old) {
			if old[l] > 0 {
				old[l]--
				f.removed = f.removed.with(l)
			}
		}
	}
	x.size += len(f.lines) + len(f.removed)
}

// addHunk adds a hunk's new lines, taking those that it carries out of old.
func (f *fact) addHunk(h Edit, old map[line]int, shown map[line]bool) {
	before, after := slices.Collect(linesOf(h.Old)), slices.Collect(linesOf(h.New))
	if len(after) == 0 {
		return
	}
	last := len(after) - 1
	if n := len(before) - 1; n >= 0 {
		if !slices.Contains(before, after[0]) {
			f.swaps = f.swaps.with(before[0]).with(after[0])
		}
		if last > 0 && !slices.Contains(before, after[last]) {
			f.swaps = f.swaps.with(before[n]).with(after[last])
		}
	}
	carry := func(i int) {
		if l := after[i]; old[l] > 0 || shown[l] {
			old[l]--
			after[i] |= carried
		}
	}
	// Of equal lines, those in the context at either end are the carried ones.
	head, tail := 0, 0
	for ; head < min(len(before), len(after)) && before[head] == after[head]; head++ {
		carry(head)
	}
	for ; head+tail < min(len(before), len(after)) && before[len(before)-1-tail] == after[last-tail]; tail++ {
		carry(last - tail)
	}
	for i := head; i <= last-tail; i++ {
		carry(i)
	}
	after[0] |= hunkStart
	for _, l := range after {
		f.lines = f.lines.with(l)
	}
}

// shownLines returns the lines of a tool's output, with and without the line
// numbers or diff signs that it may have put before them.
func shownLines(output string) map[line]bool {
	shown := make(map[line]bool)
	for text := range strings.Lines(output) {
		shown[lineOf(text)] = true
		text = strings.TrimLeft(text, " L0123456789")
		for _, sign := range [...]string{"\t", "→", "|", ":", ".", "+", "-"} {
			if rest, ok := strings.CutPrefix(text, sign); ok {
				shown[lineOf(rest)] = true
			}
		}
	}
	return shown
}

// files records what a step did to files.
func (x *extractor) files(s *step, last bool) {
	var doubt marks
	switch {
	case x.Failed && (last || !x.Exited):
		doubt = failed
	case !s.reached:
		doubt = unsure
	}
	for _, out := range s.writes {
		switch {
		case strings.HasPrefix(out.file, "/dev/"):
		case strings.Trim(out.text, unknown+"\n") == "" && !known(out.text):
			x.edits(s.folder, []Edit{{Path: out.file}}, opaque)
		case x.complainsOf(out.file):
			x.edits(s.folder, []Edit{{Path: out.file, New: literalLines(out.text)}}, failed)
		default:
			x.edits(s.folder, []Edit{{Path: out.file, New: literalLines(out.text), Whole: !out.appends}}, doubt)
		}
	}
	operands := s.operands()
	switch s.program() {
	case "apply_patch", "applypatch", "git apply", "patch":
		if !s.succeeded && !strings.Contains(x.Output, "Success.") || s.has("--check", "--dry-run", "--stat", "-R", "--reverse") {
			doubt |= unsure
		}
		x.edits(s.folder, x.index.store.Patch(s.input+strings.Join(operands, "\n")), doubt)
	case "mv", "git mv":
		for i := 0; i < len(operands)-1 && doubt == 0; i++ {
			from, to := strings.TrimSuffix(operands[i], "/"), operands[len(operands)-1]
			x.move(s.folder, from, to) // or, if that is a folder:
			x.move(s.folder, from, to+"/"+from[strings.LastIndexByte(from, '/')+1:])
		}
	case "rm", "git restore", "git checkout", "git reset":
		for _, file := range s.discards() {
			file = resolve(s.folder, file)
			if file != "" && doubt == 0 && !x.complainsOf(path.Base(file)) {
				f := x.emit(discarded, s.folder)
				f.path = strings.Clone(file)
				if s.program() == "rm" {
					f.marks = whole
				}
			}
		}
	case "sed", "perl":
		if len(operands) > 1 && s.has("-i", "-pi") {
			x.edits(s.folder, []Edit{{Path: operands[len(operands)-1]}}, opaque)
		}
	}
}

// discards returns the files and folders whose uncommitted changes a step throws away.
func (s *step) discards() []string {
	operands := slices.DeleteFunc(s.operands(), func(word string) bool { return word == "HEAD" })
	switch program := s.program(); {
	case program == "git reset":
		if s.has("--hard") && len(operands) == 0 {
			return []string{"."}
		}
	case program == "git checkout":
		if s.has("--") && s.arguments()[0] == "--" || len(operands) == 1 && (s.has("--") || operands[0] == ".") {
			return operands
		}
	case len(s.operands()) == len(s.arguments()) || program == "rm" && s.arguments()[0] == "-f":
		return operands
	}
	return nil
}

// complainsOf reports whether the shell said that it could not write a file.
func (x *extractor) complainsOf(file string) bool {
	if !strings.Contains(x.Output, file) {
		return false
	}
	for text := range strings.Lines(x.Output) {
		if strings.Contains(text, file) && containsAny(strings.ToLower(text),
			"no such file", "permission denied", "read-only file", "not permitted", "a directory", "cannot ", "file exists") {
			return true
		}
	}
	return false
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// literalLines drops the lines that the shell would have filled in.
func literalLines(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(l string) bool { return !known(l) }), "\n")
}
