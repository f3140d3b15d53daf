package history_test

import (
	"slices"
	"testing"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/archivetest"
	"ctx/engine/internal/archive/history"
	"ctx/engine/record"
)

func expectTexts(t *testing.T, what string, g *archive.Generation, docs []uint32, want string) {
	t.Helper()
	if got := archivetest.Texts(g, docs); got != want {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func docOf(g *archive.Generation, native string, i int) uint32 {
	doc, _ := g.Find(archivetest.EventID(native, i).Key())
	return doc
}

func TestAWalkStaysInItsSessionAndSeesRevisionsInTheirPlace(t *testing.T) {
	s := archivetest.New(t)
	s.Say("s", "a", "b", "c")
	s.Say("other", "x", "y")
	s.Say("s", "a", "B", "c", "d")
	g := s.Latest()
	expectTexts(t, "later", g, slices.Collect(g.Walk(docOf(g, "s", 0), history.Later)), "B c d")
	expectTexts(t, "earlier", g, slices.Collect(g.Walk(docOf(g, "s", 3), history.Earlier)), "c B a")
	answer, _ := g.Conclusion(docOf(g, "s", 0))
	expectTexts(t, "conclusion", g, []uint32{answer}, "B")
	all := func(uint32) bool { return true }
	expectTexts(t, "newest", g, g.Newest(g.Events(), history.Period{Since: 3000, Until: 9000}, all, 5), "d c")
}

func TestAReusedCallIDPairsWithTheNearestResult(t *testing.T) {
	s := archivetest.New(t)
	call := record.Event{Type: record.ToolCall, CallID: "1", Tool: "Bash", Arguments: `{"command":"make"}`}
	result := func(text string, status record.Status) record.Event {
		return record.Event{Type: record.ToolOutput, CallID: "1", Text: text, Status: status}
	}
	s.Add(record.Session{Native: "s"}, call, result("broke", record.Failed), call, result("built", record.OK))
	g := s.Latest()
	for i, want := range map[int]record.Status{0: record.Failed, 2: record.OK} {
		if partner, _ := g.Partner(docOf(g, "s", i)); partner != docOf(g, "s", i+1) || g.Status(docOf(g, "s", i)) != want {
			t.Errorf("call %d was paired with record %d", i, partner)
		}
	}
}

func TestAForkIsKnownByItsCopiedTurnsThoughItArrivesFirst(t *testing.T) {
	s := archivetest.New(t)
	events := archivetest.Messages("shared", "own")
	events[0].Origin = record.NewID("shared")
	s.Add(record.Session{Native: "fork", Started: 900}, events...)
	s.Add(record.Session{Native: "parent", Started: 500}, events[0])
	g := s.Latest()
	if got := g.Original(docOf(g, "fork", 0)); got != docOf(g, "parent", 0) {
		t.Errorf("the original is record %d", got)
	}
	if id, relation := g.Parent(g.Session(archivetest.SessionID("fork").Key())); id != archivetest.SessionID("parent") || relation != record.Fork {
		t.Errorf("the parent is %v, by %v", id, relation)
	}
}

func TestANoteIsFoundByItsOwnLookUpsAndIsNoHistory(t *testing.T) {
	s := archivetest.New(t)
	s.Say("s", "said")
	s.Commit(func(w *archive.Writer) {
		note := w.Note(&record.Session{Provider: record.NotesProvider, Native: "n", Cwd: "/work", Path: "/work/a.go"})
		note.PutChunk(record.NewID("1"), &record.Event{Type: record.Note, Sequence: 1, Cwd: "/work", Text: "old", Heading: "Wait group", Defines: "sync.WaitGroup"})
		note.PutChunk(record.NewID("2"), &record.Event{Type: record.Note, Sequence: 2, Cwd: "/work", Text: "new"})
		note.Events, note.Stamp, note.Outline = 2, 7, record.NewOutline([]record.Slot{{Number: 2}, {Number: 1}})
	})
	g := s.Latest()
	note := g.Notes.OfFiles("/work/a.go").Minimum()
	expectTexts(t, "in the outline's order", g, g.Timeline(g.Key(note)), "new old")
	expectTexts(t, "history", g, g.History().ToArray(), "said")
	defining := g.Notes.Defining("sync.WaitGroup").ToArray()
	expectTexts(t, "defining", g, defining, "old")
	if words := g.Notes.HeadingWords(defining[0]); words != 2 {
		t.Errorf("the heading has %d words", words)
	}
	if !g.Notes.HasStamp(note, 7) || g.Notes.HasStamp(note, 8) {
		t.Error("the note is not known by its stamp alone")
	}
}
