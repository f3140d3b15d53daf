package notes_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/notes/chunk"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// kind is a kind of note, made of items that an edit may add, change, move or drop.
type kind struct {
	name, open, between, end string
	item                     func(word string) string
}

func kinds() []kind {
	return []kind{
		{"sections.md", "# Log\n\n", "\n\n", "\n", func(w string) string { return "## " + w + "\n\n" + strings.Repeat(w+" is so.\n", 5) }},
		{"paragraphs.md", "", "\n\n", "\n", func(w string) string { return strings.Repeat(w+" is so. ", 8) }},
		{"small.go", "package p\n\n", "\n\n", "\n", func(w string) string { return "func " + w + "() {\n\treturn\n}" }},
		{"array.json", "{\"items\": [\n", ",\n", "\n]}\n", func(w string) string { return `{"name": "` + w + `", "state": "quite as usual"}` }},
		{"object.json", "{", ",", "}", func(w string) string { return `"` + w + `":{"state":"quite as usual"}` }},
		{"even.log", "", "\n", "\n", func(w string) string { return "INFO " + w + " has nothing further to report" }},
		{"one-line.txt", "", " ", "", func(w string) string { return w + " and so on and so forth" }},
	}
}

// file is a note's file and the home that it is added to.
type file struct {
	kind
	*enginetest.Home
	items  []string
	random *rand.Rand
}

func newFile(t *testing.T, k kind, items int) *file {
	f := &file{kind: k, Home: enginetest.New(t), random: rand.New(rand.NewPCG(1, 2))}
	for range items {
		f.items = append(f.items, f.newItem())
	}
	return f
}

func (f *file) newItem() string { return f.item(fmt.Sprintf("w%08x", f.random.Uint32())) }

func (f *file) text() string { return f.open + strings.Join(f.items, f.between) + f.end }

func (f *file) addTo(t *testing.T, e *engine.Engine) {
	path := filepath.Join(f.Dir, f.name)
	f.Check(os.WriteFile(path, []byte(f.text()), 0o600))
	_, err := e.AddNotes(t.Context(), engine.NoteRequest{Path: path})
	f.Check(err)
}

func (f *file) edit(step int) {
	at := f.random.IntN(len(f.items))
	switch step % 5 {
	case 0:
		f.items = slices.Insert(f.items, 0, f.newItem())
	case 1:
		f.items = slices.Insert(f.items, at, f.newItem())
	case 2:
		f.items[at] = f.newItem()
	case 3:
		f.items = slices.Delete(f.items, at, at+1)
	default:
		f.items = append(f.items[1:], f.items[0])
	}
}

// check compares the note in a root with a fresh cut of the file, and returns the root's count of records.
func (f *file) check(t *testing.T, root string) (records int) {
	t.Helper()
	store := archive.Open(vfs.OS{}, root)
	defer store.Close()
	f.Check(store.View(func(g *archive.Generation) error {
		note := g.OfProvider(record.NotesProvider).Minimum()
		timeline, want := g.Timeline(g.Key(note)), chunk.File(f.name, f.text())
		if len(timeline) != len(want) || g.EventCount(note) != uint64(len(want)) {
			t.Fatalf("%d chunks, counted as %d, want %d", len(timeline), g.EventCount(note), len(want))
		}
		for i, doc := range timeline {
			_, e := g.Event(doc)
			if c := want[i]; e.Text != c.Text || e.Heading != c.Heading || e.Line != uint64(c.Line) || e.Sequence != uint64(i+1) {
				t.Fatalf("chunk %d is #%d %q at line %d, want %q at line %d", i+1, e.Sequence, e.Heading, e.Line, c.Heading, c.Line)
			}
		}
		if later := slices.Collect(g.Walk(timeline[0], history.Later)); !slices.Equal(later, timeline[1:]) {
			t.Fatal("a walk from the first chunk does not give the others in order")
		}
		records = int(g.Records())
		return nil
	}))
	return records
}

func TestAnEditStoresLittleAndReadsAsAFreshNote(t *testing.T) {
	const edits, perEdit = 15, 5 // records, the note's own among them
	for _, k := range kinds() {
		t.Run(k.name, func(t *testing.T) {
			f := newFile(t, k, 2000)
			f.addTo(t, f.Engine)
			first, last := f.check(t, f.Root()), 0
			for step := range edits {
				f.edit(step)
				f.addTo(t, f.Engine)
				last = f.check(t, f.Root())
			}
			t.Logf("%d records, and %.1f more for each edit", first, float64(last-first)/edits)
			if last-first > edits*perEdit {
				t.Errorf("%d edits added %d records to %d", edits, last-first, first)
			}
		})
	}
}

func TestAMovedSectionKeepsItsIDAndAChangedOneItsRevisions(t *testing.T) {
	f := newFile(t, kinds()[0], 3)
	f.items = append(f.items, "## Quokka\n\nfirst wording", "## Wombat\n\nstays")
	f.addTo(t, f.Engine)
	hit := func(query string) engine.Result { return f.Find(engine.SearchRequest{Query: query}).Results[0] }
	quokka, wombat := hit("quokka"), hit("wombat")
	f.items[3] = "## Quokka\n\nsecond wording"
	f.items = slices.Insert(f.items, 1, "## New\n\nabove")
	f.addTo(t, f.Engine)
	if moved := hit("wombat"); moved.EventID != wombat.EventID || moved.Line != wombat.Line+4 {
		t.Errorf("%+v became %+v", wombat, moved)
	}
	shown, err := f.ShowEvent(t.Context(), engine.ShowRequest{ID: quokka.EventID.String(), Revisions: true})
	f.Check(err)
	if len(shown.Events) != 2 || !strings.Contains(shown.Events[0].Text, "first") || !strings.Contains(shown.Events[1].Text, "second") {
		t.Errorf("the revisions are %+v", shown.Events)
	}
}

func TestAMergeTakesTheLaterFormOfAnEditedNote(t *testing.T) {
	f := newFile(t, kinds()[3], 500)
	other := f.Open(engine.Options{DataRoot: filepath.Join(t.TempDir(), "root")})
	_, err := other.Init(t.Context())
	f.Check(err)
	for _, e := range []*engine.Engine{f.Engine, other} {
		for step := range 6 {
			f.edit(step)
			f.addTo(t, e)
		}
	}
	backup, err := other.Backup(t.Context(), filepath.Join(t.TempDir(), "backup"))
	f.Check(err)
	_, err = f.ImportBackup(t.Context(), backup)
	f.Check(err)
	f.check(t, f.Root())
	f.edit(0)
	f.addTo(t, f.Engine)
	f.check(t, f.Root())
}
