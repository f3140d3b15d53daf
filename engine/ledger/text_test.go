package ledger

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ctx/engine/record"
	"ctx/segment/shelf"
	"ctx/segment/vfs"
)

func TestRedactAgreesWithReplaceThroughJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		around := rapid.StringOf(rapid.RuneFrom([]rune("ab \n\"\\é<")))
		secret := "Q" + rapid.StringOfN(rapid.RuneFrom([]rune("xy \"\\/\n<é😀")), 2, 20, -1).Draw(t, "secret") + "Z"
		l := New(TextEntries(secret)...)
		text := around.Draw(t, "before") + secret + around.Draw(t, "after")
		want := strings.ReplaceAll(text, secret, Mark)
		for range escapeDepth {
			if got := l.Redact(text); got != want {
				t.Fatalf("%q became %q, want %q", text, got, want)
			}
			a, _ := json.Marshal(text)
			b, _ := json.Marshal(want)
			text, want = string(a), string(b)
		}
	})
}

func TestLedgerHoldsNoTextAndSaltsEachEntry(t *testing.T) {
	dir, l := t.TempDir(), New(append(TextEntries("hunter22"), TextEntries("hunter22")...)...)
	if err := l.Save(vfs.OS{}, dir); err != nil {
		t.Fatal(err)
	}
	file, _ := os.ReadFile(Path(dir))
	loaded, err := Load(dir)
	if err != nil || strings.Contains(string(file), "hunt") || loaded.Len() != 2 || loaded.Redact("a hunter22!") != "a "+Mark+"!" {
		t.Errorf("%v: %q", err, file)
	}
}

func FuzzLedger(f *testing.F) {
	seed, _ := json.Marshal(append(TextEntries("a \"b\"\nc"), Entry{Session: record.NewID("s")}, Entry{Folder: FolderID("/a"), Before: 9}))
	f.Add(seed, `x a \"b\"\nc \ud83d\ude00 \u12 \`)
	f.Add([]byte(`[{"text":{"length":4,"at":9}}]`), "text")
	f.Fuzz(func(t *testing.T, entries []byte, text string) {
		decode(entries)
		if l, ok := decode(shelf.Manifest{Meta: entries}.Encode()); ok {
			e := &record.Event{Text: text, Flags: record.Recalled, Type: record.ToolOutput}
			if changed := l.Clean(e); changed != (e.Text != text) || changed && !strings.Contains(e.Text, Mark) {
				t.Errorf("%q became %q, and changed is %t", text, e.Text, changed)
			}
			l.Takes(&record.Session{Cwd: text, Started: 1})
		}
	})
}

func BenchmarkRedact(b *testing.B) {
	source, _ := os.ReadFile("text.go")
	l, text := New(TextEntries("a-key-0123456789abcdef")...), string(source)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		l.Redact(text)
	}
}
