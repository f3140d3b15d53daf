package ledger

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ctx/engine/record"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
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
	if err != nil || strings.Contains(string(file), "hunt") || loaded.Len() != 4 || loaded.Redact("a hunter22!") != "a "+Mark+"!" {
		t.Errorf("%v: %q", err, file)
	}
}

func FuzzLedger(f *testing.F) {
	seed, _ := json.Marshal(append(TextEntries("a \"b\"\nc"), Entry{Session: record.NewID("s")}, Entry{Folder: folderID("/a"), Before: 9}))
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

func TestTheFoldIsThatOfItsUnits(t *testing.T) {
	pieces := []string{"a", "Q", " ", "\n", `\`, "n", `\u00c9`, `\u001b`, "\x1b", "[1m", "É", "ß", "한", "\x00", "\xff", "\u200b", "ﷺ"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "text"), "")
		var want []byte
		for u := range units(text) {
			want = append(want, u.folded...)
		}
		if got := fold(text); got != string(want) {
			t.Fatalf("%q folds to %q, want %q", text, got, want)
		}
	})
}

func TestOtherFormsOfAText(t *testing.T) {
	const key = "k3y-0123456789abcdefghijklmnop"
	for _, c := range []struct{ forgotten, text, want string }{
		{"Jane Roe", "to JANE\n\t roe.", "to [forgotten]."},
		{"Jane Roe", "to \x1b[1mJane\x1b[0m Roe", "to \x1b[1m[forgotten]"},
		{"Jane Roe", `{"a":"\u001b[1mJ\u0061ne\u001b[0m\\nRoe\n"}`, `{"a":"\u001b[1m[forgotten]\n"}`},
		{"Jane Roe", "Ｊａｎｅ\u00a0R\u200boe", "[forgotten]"},
		{"Jane Roe", "janeroe, jane roebuck, Mary-Jane Rose", "janeroe, jane roebuck, Mary-Jane Rose"},
		{"Zoë Weiß", "ZOE\u0308 WEISS, Zoe Weiß", "[forgotten], Zoe Weiß"},
		{"Mark", "benchmark MARK reMark", "benchmark [forgotten] re[forgotten]"},
		{"Jose", "JOSE\u0301", "JOSE\u0301"},
		{"FORGOTTEN", "FORGOTTEN [forgotten]", "[forgotten] [forgotten]"},
		{"pa$$ word", `echo pa\$\$\ word`, "echo [forgotten]"},
		{key, "x " + key[:9] + "\n  " + key[9:], "x [forgotten]"},
		{"…the vault code is 4471…", "so the vault\ncode is 4471 now", "so [forgotten] now"},
		{"$ login --as quokka", "login --as quokka", "[forgotten]"},
		{"```text\nthe vault code is 4471\n```", "the vault code is 4471", "[forgotten]"},
		{"Wait…", "Wait here", "Wait here"},
	} {
		if got := New(TextEntries(c.forgotten)...).Redact(c.text); got != c.want {
			t.Errorf("without %q, %q became %q, want %q", c.forgotten, c.text, got, c.want)
		}
	}
}

func TestAnEntryThatIsNotFoldedStaysExact(t *testing.T) {
	l := New(exactEntries("Jane Roe")...)
	if got := l.Redact("Jane Roe, JANE ROE, Jane  Roe"); got != Mark+", JANE ROE, Jane  Roe" || l.NewSections() != nil {
		t.Errorf("got %q", got)
	}
}

// Ledgers outlive the program, so the fold of a text must stay what it is.
func TestTheFoldIsFrozen(t *testing.T) {
	if got, want := fold("A\tb\\n\\\"É\x1b[31mß\u200d①한\x07"), "ab\"e\u0301ss1\u1112\u1161\u11ab"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATextThatRunsOverACallsArguments(t *testing.T) {
	call := &record.Event{Tool: "Login", Arguments: `{"password":"open sesame","n":1,"path":"/srv/vault","note":"for quokka only"}`}
	New(TextEntries("/srv/vault password=\"open sesame\" for quokka")...).Clean(call)
	if want := `{"password":"[forgotten]","n":1,"path":"[forgotten]","note":"[forgotten] only"}`; call.Arguments != want {
		t.Errorf("got %s", call.Arguments)
	}
	call = &record.Event{Tool: "Read", Arguments: `{"file_path":"/srv/jane.txt"}`}
	New(TextEntries("Read /srv/jane.txt")...).Clean(call)
	if call.Arguments != `{"file_path":"[forgotten]"}` {
		t.Errorf("got %s", call.Arguments)
	}
}
