package ledger_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
)

func addNote(t *testing.T, h *enginetest.Home, e *engine.Engine, name, text string) {
	t.Helper()
	path := filepath.Join(h.Dir, name)
	h.Check(os.WriteFile(path, []byte(text), 0o600))
	_, err := e.AddNotes(t.Context(), engine.NoteRequest{Path: path})
	h.Check(err)
}

func numbered(format string, n int) (text string) {
	for i := range n {
		text += fmt.Sprintf(format, i)
	}
	return text
}

func TestATextGoesFromAllTheSectionsOfANote(t *testing.T) {
	longHeading := strings.Repeat("long ", 22) + "qzjane qzroe of qzleeds"
	for _, c := range []struct{ name, before, text, after string }{
		{"sections.md", "# Notes\n\nkept above\n\n", "## Patient qzjane\n\nHas qzitis.\n\n## Treatment\n\nTakes qzol.", "\n\n### Child\n\nkept\n"},
		{"trail.md", "kept above\n\n## Patient ", "qzjane\n\nHas qzitis.", "\n\n### Child\n\nkept\n"},
		{"cut-heading.md", "kept above\n\n## " + longHeading[:110], longHeading[110:], "\n\nmore\n\n### Child\n\nkept\n"},
		{"source.go", "package p\n\nfunc Above() {}\n\n", "func qzFirst() {\n}\n\nfunc qzSecond() {", "\n}\n\nfunc Kept() {}\n"},
		{"keys.json", `{"above": {"a": 1},` + "\n", `"qzjane": {"b": "qzitis"},` + "\n" + `"qzroe": {"c": 2}`, ",\n" + `"kept": {"d": 3}}`},
		{"lines.log", numbered("line %d\n", 300), numbered("qz entry %d\n", 500) + "qzend", "\nkept\n"},
		{"one-word.txt", strings.Repeat("x", 700), numbered("qz%d", 600), strings.Repeat("y", 700) + "\nkept\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := enginetest.New(t)
			whole := c.before + c.text + c.after
			addNote(t, h, h.Engine, c.name, whole)
			var export bytes.Buffer
			_, err := h.Export(t.Context(), engine.ExportRequest{Refresh: engine.RefreshOff}, &export)
			h.Check(err)
			addNote(t, h, h.Engine, c.name, "\n\n"+strings.Replace(whole, "kept", "kept again", 1))
			outside := everywhere(t, h)
			if len(h.Holding(h.Root(), "qz")) == 0 {
				t.Fatal("the test does not see the text")
			}
			check := func(h *enginetest.Home) {
				t.Helper()
				if found := h.Find(engine.SearchRequest{Query: "kept", Events: true}).Results; len(found) == 0 {
					t.Error("the rest should stay")
				}
				expectGone(t, h, "qzjane", "qzroe", "qzitis", "qzol", "qzFirst", "qzSecond", "qz entry", "qzend", "qz1qz2", "qz300", "qz599")
			}
			h.Check(h.Erase(h.Engine, engine.ForgetRequest{Text: c.text}))
			check(h)
			addNote(t, h, h.Engine, c.name, whole+"\n")
			check(h)
			h.Check(os.RemoveAll(filepath.Join(h.Root(), "search")))
			h.Check(h.BringBack(h.Engine, outside))
			check(h)

			merged, imported := enginetest.New(t), enginetest.New(t)
			merged.Check(merged.Erase(merged.Engine, engine.ForgetRequest{Text: c.text}))
			_, err = merged.ImportBackup(t.Context(), outside)
			h.Check(err)
			check(merged)
			file := filepath.Join(t.TempDir(), "export.jsonl")
			h.Check(os.WriteFile(file, export.Bytes(), 0o600))
			imported.Check(imported.Erase(imported.Engine, engine.ForgetRequest{Text: c.text}))
			_, err = imported.Import(t.Context(), engine.ImportRequest{Path: file})
			h.Check(err)
			check(imported)
		})
	}
}

func TestATextGoesFromOldRevisionsOfSeveralSections(t *testing.T) {
	const text = "has qzitis\n\n## Treatment\n\ntakes qzol"
	h := enginetest.New(t)
	addNote(t, h, h.Engine, "a.md", "## Patient\n\n"+text+"\n\n## End\n\nkept\n")
	addNote(t, h, h.Engine, "a.md", "## New\n\nabove\n\n## Patient\n\nis well\n\n## Treatment\n\ntakes qzol\n\n## End\n\nkept\n")
	addNote(t, h, h.Engine, "a.md", "## Patient\n\nis well\n\n## Treatment\n\nnone\n\n## End\n\nkept\n")
	merged := enginetest.New(t)
	_, err := merged.ImportBackup(t.Context(), everywhere(t, h))
	h.Check(err)
	for _, home := range []*enginetest.Home{h, merged} {
		plan, err := home.PlanForget(t.Context(), engine.ForgetRequest{Text: text})
		h.Check(err)
		h.Check(home.Forget(t.Context(), plan))
		expectGone(t, home, "qzitis", "qzol")
		if plan.Events != 2 {
			t.Errorf("the plan has %d events", plan.Events)
		}
	}
}

func TestLinesAfterAForgottenTextKeepTheirNumbers(t *testing.T) {
	const text = "qzone\nqztwo\nqzthree"
	h := enginetest.New(t)
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Text: text}))
	addNote(t, h, h.Engine, "a.md", "# A\n"+text+"\n# B\nkept\n")
	if hit := h.Find(engine.SearchRequest{Query: "kept"}).Results[0]; hit.Line != 5 {
		t.Errorf("line %d", hit.Line)
	}
}
