package engine_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/segment/storage/vfs/faultfs"
)

// noon is when the sessions of these tests begin.
var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// claudeLine is a line of a session's transcript at a second after noon, or
// without a time if that is negative. The content is JSON.
func claudeLine(session, cwd, id, role string, second int, content string) string {
	stamp := ""
	if second >= 0 {
		stamp = noon.Add(time.Duration(second) * time.Second).Format(time.RFC3339)
	}
	return fmt.Sprintf(`{"type":%q,"uuid":"%s-%s","sessionId":%q,"timestamp":%q,"cwd":%q,"message":{"role":%[1]q,"content":%[7]s}}`+"\n",
		role, session, id, session, stamp, cwd, content)
}

func titleLine(session, title string) string {
	return fmt.Sprintf(`{"type":"custom-title","sessionId":%q,"customTitle":%q}`+"\n", session, title)
}

// script makes session s from words such as "a1" and "b2=edited": an id, its
// second if it has one, and its text, which is by default its id.
func script(words string) string {
	var lines strings.Builder
	for word := range strings.FieldsSeq(words) {
		name, text, _ := strings.Cut(word, "=")
		if name == "title" {
			lines.WriteString(titleLine("s", text))
			continue
		}
		id, second := name[:1], -1
		_, _ = fmt.Sscan(name[1:], &second) // it may have none
		if text == "" {
			text = id
		}
		lines.WriteString(claudeLine("s", "/work/"+id, id, "user", second, fmt.Sprintf("%q", text)))
	}
	return lines.String()
}

func output(text string) string {
	return claudeLine("s", "/work/a", "out", "user", 5, fmt.Sprintf(`[{"type":"tool_result","tool_use_id":"c","content":%q}]`, text))
}

// quickHome is a home whose engine does not wait for the disk.
func quickHome(t *testing.T) *enginetest.Home {
	h := enginetest.New(t)
	h.Engine = h.Open(engine.Options{FS: enginetest.Unsynced()})
	return h
}

// put writes a transcript that was last changed some hours after noon.
func put(h *enginetest.Home, name, content string, hour int) {
	path := h.Transcript(name).Path
	h.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	h.Check(os.WriteFile(path, []byte(content), 0o600))
	changed := noon.Add(time.Duration(hour) * time.Hour)
	h.Check(os.Chtimes(path, changed, changed))
}

func merge(into, from *enginetest.Home) engine.MergeReport {
	report, err := into.ImportBackup(context.Background(), from.Root())
	into.Check(err)
	return report
}

// describe prints session s: its title, first folder and second, and its texts.
func describe(t *testing.T, h *enginetest.Home) string {
	t.Helper()
	shown, err := h.ShowSession(engine.ShowRequest{ID: "s", Mode: engine.Log})
	h.Check(err)
	var texts []string
	for i, e := range shown.Events {
		if e.Sequence != uint64(i+1) {
			t.Errorf("event %d has the number %d", i+1, e.Sequence)
		}
		texts = append(texts, e.Text)
	}
	for _, e := range shown.Events {
		around, err := h.ShowEvent(t.Context(), engine.ShowRequest{ID: e.ID.String(), Before: 20, After: 20, Mode: engine.Log})
		h.Check(err)
		if !slices.EqualFunc(around.Events, shown.Events, func(a, b engine.Event) bool { return a.ID == b.ID }) {
			t.Errorf("the neighbours of %q are %+v", e.Text, around.Events)
		}
	}
	s := shown.Session
	return fmt.Sprintf("%s %s %d: %s", s.Title, filepath.Base(s.Cwd), s.StartedAt.Second(), strings.Join(texts, " "))
}

// Each case is two files of one session. The second has the later file time.
func TestASessionDoesNotDependOnWhichFileCameFirst(t *testing.T) {
	const whole = "line one\nline two\nline three\nand the line that failed"
	for name, c := range map[string]struct{ first, second, want string }{
		"a thread's second file":     {script("c3 d4"), script("a1 b2"), "a a 1: a b c d"},
		"files written side by side": {script("a1 c3 e5"), script("b2 d4"), "a a 1: a b c d e"},
		"a copy that lacks lines":    {script("a1 b9 c2 d3"), script("a1 d3"), "a a 1: a b c d"},
		"a copy that lacks its head": {script("a1 b2 c3"), script("b2 c3 d4"), "a a 1: a b c d"},
		"lines without times":        {script("a1 b c d"), script("a1 c e"), "a a 1: a b c d e"},
		"copies in two orders":       {script("a1 b2 c3"), script("a1 c3 b2"), "a a 1: a b c"},
		"a fresh copy of an old one": {script("a1=new b2 c3"), script("a1=old b2"), "new a 1: new b c"},
		"a copy made mid-sentence":   {script("a1 b2=halfway"), script("a1 b2=half"), "a a 1: a halfway"},
		"an edited copy":             {script("a1=old b2"), script("a1=new b2"), "new a 1: new b"},
		"a title in a later file":    {script("c3 title=late"), script("a1 title=early"), "late a 1: a c"},
		"a copy before a renaming":   {script("a1 title=old title=new"), script("a1 title=old"), "new a 1: a"},
		"a pruned output":            {script("a1") + output(whole), script("a1") + output("[Old tool result content cleared]") + script("b6"), "a a 1: a " + whole + " b"},
		"a shortened output":         {script("a1") + output(whole), script("a1") + output("line one\n… (truncated)"), "a a 1: a " + whole},
		"an emptied output":          {script("a1") + output(whole), script("a1") + output(""), "a a 1: a " + whole},
	} {
		t.Run(name, func(t *testing.T) {
			expect := func(way string, h *enginetest.Home) {
				if got := describe(t, h); got != c.want {
					t.Errorf("%s:\n got %q\nwant %q", way, got, c.want)
				}
			}
			files := []func(*enginetest.Home){
				func(h *enginetest.Home) { put(h, "first", c.first, 1) },
				func(h *enginetest.Home) { put(h, "second", c.second, 2) },
			}
			together := quickHome(t)
			for i, file := range files {
				file(together)
				imported, merged, other := quickHome(t), quickHome(t), quickHome(t)
				file(imported)
				imported.Refresh()
				merge(merged, imported)
				files[1-i](other)
				other.Refresh()
				merge(merged, other)
				expect(fmt.Sprint("merged into root ", i), merged)
				merge(other, merged)
				expect(fmt.Sprint("merged back from root ", i), other)
				if report := merge(merged, other); report.Added+report.Revised > 0 {
					t.Errorf("merging goes on: %+v", report)
				}
				files[1-i](imported)
				imported.Refresh()
				expect(fmt.Sprint("imported after file ", i), imported)
			}
			together.Refresh()
			expect("in one import", together)
			together.Check(together.Rebuild(t.Context(), engine.Lexical))
			expect("rebuilt", together)
		})
	}
}

func TestASessionFollowsItsFileButNotBackInTime(t *testing.T) {
	type state struct {
		file, words string
		hour        int
	}
	const never = 100 * 365 * 24
	for name, c := range map[string]struct {
		states []state
		want   string
	}{
		"a line is recovered":          {[]state{{"f", "a1 c3", 1}, {"f", "a1 b9 c3", 2}, {"f", "a1 b9 c3 d4", 3}}, "a a 1: a b c d"},
		"the first line is recovered":  {[]state{{"f", "b2 c3", 1}, {"f", "a1 b2 c3", 2}}, "a a 1: a b c"},
		"lines are put in a new order": {[]state{{"f", "a1 b2 c3", 1}, {"f", "a1 c3 b2", 2}}, "a a 1: a c b"},
		"time runs backwards":          {[]state{{"f", "a1 b5", 1}, {"f", "a1 b5 c2", 2}}, "a a 1: a b c"},
		"the earlier file grows":       {[]state{{"f", "a1", 1}, {"g", "c3", 2}, {"f", "a1 b2", 3}}, "a a 1: a b c"},
		"a rewind without times":       {[]state{{"f", "a1 x y", 1}, {"f", "a1 b c", 2}}, "a a 1: a x y b c"},
		"an edit":                      {[]state{{"f", "a1=longer b2", 1}, {"f", "a1=long b2", 1}}, "long a 1: long b"},
		"an edit is undone":            {[]state{{"f", "a1=x", 1}, {"f", "a1=yy", 2}, {"f", "a1=x", 3}}, "x a 1: x"},
		"an edit after a move":         {[]state{{"f", "a1=longer", 1}, {"g", "a1=longer", 1}, {"g", "a1=long", 2}}, "long a 1: long"},
		"an edit after a fast clock":   {[]state{{"f", "a1=x", never}, {"f", "a1=yy", 1}}, "yy a 1: yy"},
		"a shorter backup is put back": {[]state{{"f", "a1=new b2", 1}, {"f", "a1=old", 2}}, "new a 1: new b"},
		"an older backup is put back":  {[]state{{"f", "a1=new", 2}, {"f", "a1=older", 1}}, "new a 1: new"},
		"a stale copy is touched":      {[]state{{"f", "a1=x", 1}, {"f", "a1=yy", 2}, {"g", "a1=x", 3}, {"g", "a1=x", 4}}, "yy a 1: yy"},
		"a cut file grows back edited": {[]state{{"f", "a1 b2=x", 1}, {"f", "a1", 2}, {"f", "a1 b2=yy", 3}}, "a a 1: a yy"},
		"a title is shortened":         {[]state{{"f", "title=longer a1", 1}, {"f", "title=long a1", 2}}, "long a 1: a"},
	} {
		t.Run(name, func(t *testing.T) {
			h := quickHome(t)
			for _, s := range c.states {
				put(h, s.file, script(s.words), s.hour)
				h.Refresh()
			}
			if got := describe(t, h); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestARecoveredLineStoresNoOtherAgain(t *testing.T) {
	h := quickHome(t)
	put(h, "f", script("a1 c3 d4"), 1)
	h.Refresh()
	put(h, "f", script("a1 b2 c3 d4"), 2)
	if report := h.Refresh(); report.Added != 1 || report.Revised != 0 {
		t.Errorf("%+v", report)
	}
}

func TestASpilledOutputOutlivesItsFile(t *testing.T) {
	h := quickHome(t)
	spilled := filepath.Join(strings.TrimSuffix(h.Transcript("s").Path, ".jsonl"), "tool-results", "out.txt")
	transcript := script("a1") + output("<persisted-output>\nFull output saved to: "+spilled+"\n\nPreview:\n</persisted-output>")
	put(h, "s", transcript, 1)
	previewOnly := quickHome(t)
	put(previewOnly, "s", transcript+script("b6"), 3)
	previewOnly.Refresh()

	h.Check(os.MkdirAll(filepath.Dir(spilled), 0o700))
	h.Check(os.WriteFile(spilled, []byte("zebrafinch"), 0o600))
	h.Refresh()
	h.Check(os.Remove(spilled))
	put(h, "s", script("z0")+transcript, 2)
	h.Refresh()
	merge(h, previewOnly)
	merge(previewOnly, h)
	for _, root := range []*enginetest.Home{h, previewOnly} {
		if got, want := describe(t, root), "z z 0: z a zebrafinch b"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// The root that did not see the edit has its copy from a clock that is years ahead.
func TestAnEditWinsAMergeWhateverTheClocksSay(t *testing.T) {
	edited, stale := quickHome(t), quickHome(t)
	put(stale, "f", script("a1=old"), 100_000)
	stale.Refresh()
	for hour, words := range []string{"a1=old", "a1=newer"} {
		put(edited, "f", script(words), hour)
		edited.Refresh()
	}
	merge(edited, stale)
	merge(stale, edited)
	for _, root := range []*enginetest.Home{edited, stale} {
		if got, want := describe(t, root), "newer a 1: newer"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnEditWinsAMergeWhereItsFilesEndWasForgotten(t *testing.T) {
	edited, cut := quickHome(t), quickHome(t)
	for i, h := range []*enginetest.Home{cut, edited} {
		put(h, "f", script([]string{"a1=old b2 c3", "a1=new b2 c3"}[i]), i)
		h.Refresh()
	}
	cut.Check(cut.Erase(cut.Engine, engine.ForgetRequest{Workspace: "/work/c"}))
	merge(cut, edited)
	if got, want := describe(t, cut), "new a 1: new b"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANoteThatWasEditedOutranksItsOldTextAddedLater(t *testing.T) {
	edited, stale := quickHome(t), quickHome(t)
	path := filepath.Join(t.TempDir(), "note.md")
	add := func(h *enginetest.Home, text string) {
		h.Check(os.WriteFile(path, []byte(text), 0o600))
		_, err := h.AddNotes(t.Context(), engine.NoteRequest{Path: path})
		h.Check(err)
	}
	add(edited, "# Plan\nwalrus")
	add(edited, "# Plan\nnarwhal")
	add(stale, "# Plan\nwalrus")
	merge(edited, stale)
	merge(stale, edited)
	for _, root := range []*enginetest.Home{edited, stale} {
		if old, current := root.Find(enginetest.Query("walrus")).Results, root.Find(enginetest.Query("narwhal")).Results; len(old) != 0 || len(current) != 1 {
			t.Errorf("the old text gives %+v and the new %+v", old, current)
		}
	}
}

func TestAnExportFillsGapsAndYieldsToTheSource(t *testing.T) {
	full, partial := quickHome(t), quickHome(t)
	put(full, "f", script("a1 b9=exported c3 d4"), 1)
	full.Refresh()
	var export strings.Builder
	_, err := full.Export(t.Context(), engine.ExportRequest{}, &export)
	full.Check(err)
	path := filepath.Join(t.TempDir(), "all.ctx.jsonl")
	full.Check(os.WriteFile(path, []byte(export.String()), 0o600))

	put(partial, "f", script("a1 c3"), 1)
	partial.Refresh()
	_, err = partial.Import(t.Context(), engine.ImportRequest{Path: path})
	partial.Check(err)
	put(partial, "g", script("a1 b9"), 1)
	partial.Refresh()
	if got, want := describe(t, partial), "a a 1: a b c d"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Two copies in one batch are compared in a second, before which no cursor may be stored.
func TestCopiesThatDifferSurviveAFailureAtAnyStep(t *testing.T) {
	h := enginetest.New(t)
	put(h, "larger", script("a1=old c3")+output(strings.Repeat("x", 500)), 1)
	put(h, "later", script("a1=new b2 d6"), 1)
	for step, fired := 0, true; fired; step++ {
		root, fs := h.Clone(), faultfs.New(faultfs.Modes()[0], step)
		_, _ = h.Open(engine.Options{DataRoot: root, FS: fs}).Import(t.Context(), engine.ImportRequest{})
		fired = fs.Fired()
		again := *h
		again.Engine = h.Open(engine.Options{DataRoot: root, FS: enginetest.Unsynced()})
		again.Refresh()
		if got := describe(t, &again); !strings.HasPrefix(got, "new a 1: new b c xxx") {
			t.Fatalf("step %d: got %q", step, got)
		}
	}
}
