package analysis

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// checkCases runs each "input => result" line of a file through show.
func checkCases(t *testing.T, path string, show func(string) string) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(data), "\r", "")), "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "# ") {
			continue
		}
		input, _, _ := strings.Cut(line, " =>")
		lines[i] = strings.TrimSpace(input + " => " + show(input))
		if lines[i] != line && !*update {
			t.Errorf("%s:%d\n got %s\nwant %s", path, i+1, lines[i], line)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func eachWord(text []byte, visit func(start int, tokens []Token)) {
	var splitter Splitter
	for start, end, next := NextWord(text, 0); start < len(text); start, end, next = NextWord(text, next) {
		visit(start, splitter.Split(text[start:end]))
	}
}

func showTerms(text string) string {
	var words []string
	eachWord([]byte(text), func(_ int, tokens []Token) {
		var terms []string
		for _, token := range tokens {
			terms = append(terms, Stem(token.Text))
		}
		words = append(words, strings.Join(terms, "|"))
	})
	return strings.Join(words, " ")
}

func showQuery(q Query) string {
	var parts []string
	for _, t := range q.Terms {
		parts = append(parts, fmt.Sprintf(map[bool]string{false: "%s@%d", true: "(%s)@%d"}[t.Part], t.Text, t.Position))
	}
	for _, p := range q.Phrases {
		parts = append(parts, fmt.Sprintf([]string{Quoted: `"%s"`, Joined: "<%s>", Whole: "[%s]"}[p.Kind], strings.Join(p.Words, " ")))
	}
	return strings.Join(parts, " ")
}

func TestTerms(t *testing.T) {
	checkCases(t, "testdata/terms.txt", func(text string) string {
		terms := showTerms(text)
		if decomposed := showTerms(norm.NFD.String(text)); decomposed != terms {
			t.Errorf("decomposed, %q gives %s", text, decomposed)
		}
		return terms
	})
}

func TestQueries(t *testing.T) {
	checkCases(t, "testdata/queries.txt", func(text string) string { return showQuery(Parse(text)) })
}

func TestCorrectionReachesPhrasesAndLeavesTheOriginal(t *testing.T) {
	typed := Parse("the connecion/pool")
	if got, want := showQuery(typed.WithCorrection(1, "connection").WithWholePhrase()),
		"connecion@1 pool@2 connect@1 <connect pool> [the connect pool]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := showQuery(typed), "connecion@1 pool@2 <connecion pool>"; got != want {
		t.Errorf("the original became %s", got)
	}
}

func TestLongQueryIsCutAndSaysSo(t *testing.T) {
	if q := Parse(strings.Repeat("word ", MaxQueryWords) + "last"); !q.Truncated || len(q.Terms) != 1 {
		t.Errorf("got %v, truncated %v", q.Terms, q.Truncated)
	}
}

// findPlainly is the plain twin of Find: it analyses every word.
func findPlainly(q Query, text []byte) (matches []Match) {
	eachWord(text, func(start int, tokens []Token) {
		for _, token := range tokens {
			if i := slices.IndexFunc(q.Terms, func(t Term) bool { return t.Text == Stem(token.Text) }); i >= 0 {
				matches = append(matches, Match{i, start + token.Start, start + token.End})
			}
		}
	})
	slices.SortStableFunc(matches, func(a, b Match) int { return a.Start - b.Start })
	return matches
}

func TestFindEqualsAnalysingEveryWord(t *testing.T) {
	words := strings.Fields(`a i x is_ok isok die dying sky skies hope hoping happy happiness possible possibility use using
		retryCount max_retry_count retry retries cart.go go C# c café CAFE école Größe grosse Привет подписка ПОДПИСКОЙ подписки الكتاب كتاب والكتاب πρόβλημα προβλήματα 東京 東 京都 데이터
		9fceb02 9fceb02d0ae598e95d 123e4567-e89b-12d3-a456-426614174000 agency agencies tie tying eye eyed ape aping`)
	text := rapid.Custom(func(t *rapid.T) (text string) {
		for _, word := range rapid.SliceOfN(rapid.SampledFrom(words), 0, 12).Draw(t, "words") {
			text += word + rapid.SampledFrom([]string{" ", " ", ".", "/", "-", "_", "→", "\n", ""}).Draw(t, "gap")
		}
		return text
	})
	rapid.Check(t, func(t *rapid.T) {
		q := Parse(text.Draw(t, "query"))
		for range 10 {
			text := []byte(text.Draw(t, "text"))
			if got, want := q.Finder().Find(text), findPlainly(q, text); !slices.Equal(got, want) {
				t.Fatalf("%s in %q\n got %v\nwant %v", showQuery(q), text, got, want)
			}
		}
	})
}

func checkWords(fail func(string, ...any), text []byte) {
	var got, want []Span
	for start, end, next := NextWord(text, 0); start < len(text); start, end, next = NextWord(text, next) {
		want = append(want, Span{uint32(start), uint32(end)})
	}
	for at := 0; at < len(text); {
		var words []Span
		words, at = Words(make([]Span, window+3), text, at)
		got = append(got, words...)
	}
	if !slices.Equal(got, want) {
		fail("%q\n got %v\nwant %v", text, got, want)
	}
}

func TestWordsEqualsNextWord(t *testing.T) {
	pieces := append(strings.Fields(`a z Z 0 9 _ __ . .go - + ++ c # @ [ `+"`"+` { / : é é 東 京 → ─ word UPPER_CASE 123e4567-e89b-12d3-a456-426614174000`),
		" ", " ", "\n", "\xff", "\x00", strings.Repeat("x", 19), strings.Repeat("aB", 90), strings.Repeat(" ", 60))
	rapid.Check(t, func(t *rapid.T) {
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(pieces), 20, 150), 20, 20).Draw(t, "texts") {
			checkWords(t.Fatalf, []byte(strings.Join(parts, "")))
		}
	})
}

func FuzzWords(f *testing.F) {
	f.Add([]byte("c++x cart.go _a 東京a" + strings.Repeat("ab ", 30)))
	f.Fuzz(func(t *testing.T, text []byte) { checkWords(t.Fatalf, text) })
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", `a "b c`, "\xff\xe3\x81", "東京 C++ a.go", "é́́_", "ﾞ゙ー", "ͺ ﱞ"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		q := Parse(text).WithWholePhrase()
		for _, m := range q.Finder().Find([]byte(text)) {
			if m.Start < 0 || m.Start >= m.End || m.End > len(text) {
				t.Fatalf("match %v in %q", m, text)
			}
		}
		if slices.ContainsFunc(q.Phrases, func(p Phrase) bool { return len(p.Words) == 0 }) {
			t.Fatalf("%q gives an empty phrase", text)
		}
	})
}

func BenchmarkFind(b *testing.B) {
	text, err := os.ReadFile("scan.go")
	if err != nil {
		b.Fatal(err)
	}
	q := Parse("why is the extension missing")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if len(q.Finder().Find(text)) == 0 {
			b.Fatal("no match")
		}
	}
}
