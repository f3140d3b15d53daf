package secret

import (
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func escapeJSON(text string) string {
	escaped, _ := json.Marshal(text)
	return string(escaped)
}

func TestMasksExactlyTheValueAtEveryDepthOfEscaping(t *testing.T) {
	for _, c := range leaks() {
		text, want := c.text(), strings.Replace(c.form, "§", Marker, 1)
		buffer := []byte(text)
		MaskInPlace(buffer)
		if string(buffer) != strings.Replace(c.form, "§", strings.Repeat("*", len(c.value)), 1) {
			t.Errorf("MaskInPlace(%q) = %q", text, buffer)
			continue
		}
		for range 3 {
			if got := Mask(text); got != want {
				t.Errorf("Mask(%s) = %s", text, got)
				break
			}
			text, want = escapeJSON(text), escapeJSON(want)
		}
	}
}

func TestLeavesOrdinaryText(t *testing.T) {
	for _, text := range ordinary {
		for range 2 {
			if got := Mask(text); got != text {
				t.Errorf("Mask(%s) = %s", text, got)
				break
			}
			text = escapeJSON(text)
		}
	}
}

func TestCleanTextIsNotCopied(t *testing.T) {
	text := escapeJSON(strings.Join(ordinary[:10], "\n"))
	if n := testing.AllocsPerRun(100, func() { Mask(text) }); n != 0 {
		t.Errorf("%v allocations for clean text", n)
	}
}

func TestKinds(t *testing.T) {
	text := "GH_TOKEN=gh" + "p_" + noise[:36] + "\npassword: hunter2\nAPI_KEY=" + noise[:20]
	var kinds []string
	for _, m := range Find([]byte(text)) {
		kinds = append(kinds, m.Kind)
	}
	if want := []string{"github token", "password", "api key"}; !slices.Equal(kinds, want) {
		t.Errorf("found %q, want %q", kinds, want)
	}
}

// A labelled text holds a secret, or else something to keep. The files part long
// values with "¦", so that scanners do not take them for leaks.
type labelled struct{ Form, Text, Secret, Keep string }

func readLabelled(t testing.TB) (set []labelled) {
	data, err := os.ReadFile("testdata/model-labelled.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(data), "¦", "")) {
		var l labelled
		if err := json.Unmarshal([]byte(line), &l); err != nil {
			t.Fatal(err)
		}
		set = append(set, l)
	}
	return set
}

// asToolsShowIt returns a text as it is, in JSON, with line numbers, in a diff and in grep's output.
func asToolsShowIt(text string) []string {
	views := []string{text, escapeJSON(text), escapeJSON(escapeJSON(text))}
	for _, gutter := range []string{"    12\t", "    12→", "+", "conf/app.yml:12:"} {
		views = append(views, "\n"+gutter+strings.ReplaceAll(text, "\n", "\n"+gutter)+"\n")
	}
	return views
}

func TestModelLabelledSet(t *testing.T) {
	for _, l := range readLabelled(t) {
		for i, text := range asToolsShowIt(l.Text) {
			masked := Mask(text)
			if l.Secret == "" && masked != text {
				t.Errorf("%s, view %d: ordinary text became %s", l.Form, i, masked)
			}
			if l.Secret != "" && (masked == text || showsPartOf(masked, l)) {
				t.Errorf("%s, view %d: %q is left in %s", l.Form, i, l.Secret, masked)
			}
			if again := Mask(masked); again != masked {
				t.Errorf("%s, view %d: masking again gives %s", l.Form, i, again)
			}
		}
	}
}

// showsPartOf reports whether five bytes in a row are left that only the secret held.
func showsPartOf(masked string, l labelled) bool {
	rest := strings.ReplaceAll(l.Text, l.Secret, "")
	for i := 0; i+5 <= len(l.Secret); i++ {
		if part := l.Secret[i : i+5]; strings.Contains(masked, part) && !strings.Contains(rest, part) {
			return true
		}
	}
	return false
}

// mixtures draws texts made of pieces of every form, cut anywhere.
func mixtures(t testing.TB) *rapid.Generator[string] {
	signs := []string{`"`, `\`, "'", "`", "\n", " ", "\t", "=", ":", ",", "@", "<", ">", "|", "(", ")", "[", "]", "{", "-", "é", "b", "1", noise[:9], noise}
	var cues []string
	for _, c := range allCues() {
		cues = append(cues, c.text)
	}
	forms := slices.Clone(ordinary)
	for _, c := range leaks() {
		forms = append(forms, c.text())
	}
	for _, l := range readLabelled(t) {
		forms = append(forms, l.Text)
	}
	cut := rapid.Custom(func(t *rapid.T) string {
		form := []rune(rapid.SampledFrom(forms).Draw(t, "form"))
		return string(form[:rapid.IntRange(0, len(form)).Draw(t, "end")])
	})
	piece := rapid.OneOf(rapid.SampledFrom(signs), rapid.SampledFrom(cues), rapid.SampledFrom(forms), cut)
	return rapid.Map(rapid.SliceOfN(piece, 0, 6), func(parts []string) string { return strings.Join(parts, "") })
}

func TestJSONStaysValid(t *testing.T) {
	texts := mixtures(t)
	rapid.Check(t, func(t *rapid.T) {
		a, b := escapeJSON(texts.Draw(t, "a")), escapeJSON(texts.Draw(t, "b"))
		layout := rapid.SampledFrom([]string{"{A:[B,1e12345678]}", "{A:B}", "{A: 12345678, B: null}", "[A,B,true]", "{\n  A: [\n    B,\n    12345678\n  ]\n}", "[A, 1234567, {B:false}]"}).Draw(t, "layout")
		checkMasks(t, strings.NewReplacer("A", a, "B", b).Replace(layout))
	})
}

// checkMasks checks what holds for any text: matches are in order, and JSON stays valid.
func checkMasks(t rapid.TB, text string) {
	done := 0
	for _, m := range Find([]byte(text)) {
		if m.From < done || m.To <= m.From || m.To > len(text) || m.Kind == "" {
			t.Fatalf("bad match %v in %q", m, text)
		}
		done = m.To
	}
	inPlace := []byte(text)
	MaskInPlace(inPlace)
	if masked := Mask(text); json.Valid([]byte(text)) && (!json.Valid([]byte(masked)) || !json.Valid(inPlace)) {
		t.Fatalf("%s is no longer JSON: %s", text, masked)
	}
}

func FuzzMask(f *testing.F) {
	for _, c := range leaks() {
		f.Add(c.text())
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkMasks(t, text)
		checkMasks(t, "["+escapeJSON(text)+",1]")
	})
}

// The sieve must try exactly the cues that a look at every byte finds.
func TestSieveAgreesWithPlainSearch(t *testing.T) {
	type hit struct{ cue, at int }
	var got []hit
	cues := allCues()
	for i := range cues {
		cues[i].rule = func(_ *scan, at, _ int) { got = append(got, hit{i, at}) }
	}
	v, texts := newSieve(cues), mixtures(t)
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		got = nil
		v.run(&scan{unescaped: unescaped{text: text}})
		count := 0
		for i := range cues {
			for at := range len(text) {
				if !cues[i].standsAt(text, at) {
					continue
				}
				count++
				if !slices.Contains(got, hit{i, at}) {
					t.Fatalf("missed %q at %d", cues[i].text, at)
				}
			}
		}
		if count != len(got) {
			t.Fatalf("%d hits, want %d", len(got), count)
		}
	})
}

func TestNextDigitAgreesWithPlainSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := string(rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(t, "text")) + "0"
		if got, want := nextDigit(text, 0), strings.IndexAny(text, "0123456789"); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func BenchmarkMask(b *testing.B) {
	source, err := os.ReadFile("../../record/codec.go")
	if err != nil {
		b.Fatal(err)
	}
	text := strings.Repeat(string(source), 100)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Mask(text)
	}
}

// BenchmarkFirstUse is what a process pays once, when it first masks.
func BenchmarkFirstUse(b *testing.B) {
	for b.Loop() {
		newSieve(allCues())
	}
}

// BenchmarkRepetitive repeats each cue with each of some endings. Its speed must not fall as the texts grow.
func BenchmarkRepetitive(b *testing.B) {
	for _, size := range []int{2 << 10, 16 << 10} {
		var texts []string
		for _, c := range allCues() {
			for _, ending := range []string{"", "=", " ", "\n", `="`} {
				texts = append(texts, strings.Repeat(c.text+ending, size/len(c.text+ending)))
			}
		}
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			b.SetBytes(int64(size * len(texts)))
			for b.Loop() {
				for _, text := range texts {
					Mask(text)
				}
			}
		})
	}
}
