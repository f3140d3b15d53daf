package segment

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"pgregory.net/rapid"

	"ctx/segment/analysis"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

var testColumns = []Column{{"time", 4, true}, {"kind", 1, false}, {"id", 8, true}}

// tester is what testing.T, testing.B and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// quickFS does not sync, which would take most of these tests' time.
type quickFS struct{ vfs.OS }

type quickFile struct{ vfs.File }

func (fs quickFS) Create(path string) (vfs.File, error) {
	file, err := fs.OS.Create(path)
	return quickFile{file}, err
}

func (quickFile) Sync() error { return nil }

func openDraft(t tester, draft blob.Draft, err error) *Segment {
	t.Helper()
	if err != nil {
		t.Fatalf("write: %v", err)
	}
	s, err := Open(draft.Path, testColumns)
	if err != nil {
		t.Fatalf("open: %v", err)
	}
	t.Cleanup(s.Close)
	return s
}

// build writes docs as segments that end at cuts, with one reused builder.
func build(t tester, dir string, docs []Doc, cuts ...int) []*Segment {
	t.Helper()
	var segments []*Segment
	b, from := NewBuilder(testColumns), 0
	for _, cut := range append(cuts, len(docs)) {
		b.Reset()
		for _, doc := range docs[from:cut] {
			b.Add(doc)
		}
		draft, err := b.Write(quickFS{}, dir)
		segments, from = append(segments, openDraft(t, draft, err)), cut
	}
	return segments
}

func indexOf(t *testing.T, texts ...string) *Index {
	t.Helper()
	var docs []Doc
	for _, text := range texts {
		docs = append(docs, Doc{Text: []byte(text), Values: make([]uint64, len(testColumns))})
	}
	return NewIndex(build(t, t.TempDir(), docs, len(docs)/2))
}

// plainDoc is a document analysed without the index: each term's positions.
type plainDoc struct {
	positions map[string][]uint32
	length    uint32
}

func analysePlainly(docs []Doc) []plainDoc {
	var splitter analysis.Splitter
	plain, terms := make([]plainDoc, len(docs)), map[string][]string{}
	for i, doc := range docs {
		d, text := plainDoc{positions: map[string][]uint32{}}, doc.Text
		for start, end, next := analysis.NextWord(text, 0); start < len(text); start, end, next = analysis.NextWord(text, next) {
			word := string(text[start:end])
			if terms[word] == nil {
				for _, token := range splitter.Split(text[start:end]) {
					terms[word] = append(terms[word], analysis.Stem(token.Text))
				}
			}
			for _, term := range terms[word] {
				if old := d.positions[term]; len(old) == 0 || old[len(old)-1] != d.length {
					d.positions[term] = append(old, d.length)
				}
			}
			d.length++
		}
		plain[i] = d
	}
	return plain
}

func (d plainDoc) has(phrase analysis.Phrase) bool {
	return slices.ContainsFunc(d.positions[phrase.Words[0]], func(start uint32) bool {
		for i, term := range phrase.Words {
			if !slices.Contains(d.positions[term], start+uint32(i)) {
				return false
			}
		}
		return true
	})
}

func passes(f Filter, doc uint32) bool {
	return (f.Allow == nil || f.Allow.Contains(doc)) && (f.Deny == nil || !f.Deny.Contains(doc)) && (f.Accept == nil || f.Accept(doc))
}

// exhaustive is the plain twin of Top: it scores every document.
func exhaustive(p *Plan, docs []plainDoc, f Filter) []Hit {
	var hits []Hit
	for doc, d := range docs {
		var points uint32
		for i, t := range p.Query.Terms {
			if n := len(d.positions[t.Text]); n > 0 {
				points += p.scorer.score(p.weights[i], uint32(n), encodeLength(d.length))
			}
		}
		for i, phrase := range p.Query.Phrases {
			if d.has(phrase) {
				points += p.bonuses[i]
			}
		}
		if points > 0 && passes(f, uint32(doc)) {
			hits = append(hits, Hit{uint32(doc), float32(points) * p.unit})
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int {
		order := cmp.Compare(b.Score, a.Score)
		if ix := p.index; ix.ties != nil {
			order = cmp.Or(order, cmp.Compare(ix.Value(1, b.Doc), ix.Value(1, a.Doc)), cmp.Compare(ix.Value(0, a.Doc), ix.Value(0, b.Doc)))
		}
		return cmp.Or(order, cmp.Compare(b.Doc, a.Doc))
	})
	return hits
}

func checkSearch(t tester, r *rand.Rand, ix *Index, plain []plainDoc) {
	t.Helper()
	p, f, k := ix.Prepare(randomQuery(r)), randomFilter(r, len(plain)), int(math.Pow(300, r.Float64()))
	all := exhaustive(p, plain, f)
	want := all[:min(k, len(all))]
	if got := p.Top(k, f, nil); !slices.Equal(got, want) {
		t.Fatalf("Top(%d) of %+v\n got %v\nwant %v", k, p.Query, got, want)
	}
	matches, scores := roaring.New(), map[uint32]float32{}
	for _, hit := range all {
		matches.Add(hit.Doc)
	}
	if got := p.Matches(f); !got.Equals(matches) {
		t.Fatalf("Matches of %+v: got %d documents, want %d", p.Query, got.GetCardinality(), len(all))
	}
	var docs []uint32
	for _, hit := range want {
		docs, scores[hit.Doc] = append(docs, hit.Doc, r.Uint32N(uint32(len(plain)))), hit.Score
	}
	slices.Sort(docs)
	var visited []uint32
	p.Inspect(docs, func(e Evidence) {
		visited = append(visited, e.Doc)
		if score, ok := scores[e.Doc]; ok && score != e.Score {
			t.Fatalf("document %d: Inspect scores %v and Top %v", e.Doc, e.Score, score)
		}
		checkEvidence(t, p.Query, e, plain[e.Doc])
	})
	if !slices.Equal(visited, docs) {
		t.Fatalf("Inspect visited %v, want %v", visited, docs)
	}
	quoted := slices.DeleteFunc(slices.Compact(visited), func(doc uint32) bool {
		return slices.ContainsFunc(p.Query.Phrases, func(phrase analysis.Phrase) bool {
			return phrase.Kind == analysis.Quoted && !plain[doc].has(phrase)
		})
	})
	if got := p.WithQuoted(roaring.BitmapOf(docs...)).ToArray(); !slices.Equal(got, quoted) {
		t.Fatalf("WithQuoted kept %v, want %v", got, quoted)
	}
}

func checkEvidence(t tester, q analysis.Query, e Evidence, d plainDoc) {
	t.Helper()
	for i, term := range q.Terms {
		if !slices.Equal(e.Positions[i], d.positions[term.Text]) {
			t.Fatalf("document %d has %q at %v, want %v", e.Doc, term.Text, e.Positions[i], d.positions[term.Text])
		}
	}
	for i, phrase := range q.Phrases {
		if e.Phrases[i] != d.has(phrase) {
			t.Fatalf("document %d, phrase %v: got %v", e.Doc, phrase, e.Phrases[i])
		}
	}
}

func TestTopEqualsExhaustiveScoring(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		n := 1 + r.IntN(1<<r.IntN(14))
		docs := randomDocs(r, n, 2+60_000*r.Float64()/float64(n+10))
		ix, plain := NewIndex(build(t, dir, docs, randomCuts(r, n)...)), analysePlainly(docs)
		for i := range 10 {
			if i == 4 {
				ix.BreakTies(1, 0)
			}
			checkSearch(t, r, ix, plain)
		}
	})
}

func TestDeadDocumentsCountInNoScore(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	docs, dead := randomDocs(r, 3000, 40), roaring.New()
	var alive []Doc
	for i, doc := range docs {
		if r.IntN(3) == 0 {
			dead.AddInt(i)
		} else {
			alive = append(alive, doc)
		}
	}
	with, without := NewIndex(build(t, t.TempDir(), docs, 40, 1000)), NewIndex(build(t, t.TempDir(), alive))
	with.SetDead(dead)
	for range 100 {
		q := randomQuery(r)
		got, want := with.Prepare(q).Top(20, Filter{Deny: dead}, nil), without.Prepare(q).Top(20, Filter{}, nil)
		if !slices.EqualFunc(got, want, func(a, b Hit) bool { return a.Score == b.Score }) {
			t.Fatalf("%+v\n got %v\nwant %v", q, got, want)
		}
	}
}

func TestSearchAcrossContainers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	docs := randomDocs(r, 140_000, 8)
	ix, plain := NewIndex(build(t, t.TempDir(), docs, 100)), analysePlainly(docs)
	for range 15 {
		checkSearch(t, r, ix, plain)
	}
	tags := []string{"run:2", "run:3000", "word:the"} // sparse ones and a dense one
	want := docsWhere(docs, func(d Doc) bool {
		return slices.ContainsFunc(d.Tags, func(tag string) bool { return slices.Contains(tags, tag) })
	})
	if got := ix.Tagged(tags...).ToArray(); !slices.Equal(got, want) {
		t.Errorf("Tagged gave %d documents, want %d", len(got), len(want))
	}
}

// In even text all blocks have much the same bound, and none is passed over.
func TestSearchOfUnevenBlocks(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	docs := randomDocs(r, 20_000, 10)
	for part := range slices.Chunk(docs, 500) {
		padding := strings.Repeat(" pad", r.IntN(3)*r.IntN(20))
		for i := range part {
			part[i].Text = fmt.Append(nil, string(part[i].Text), padding)
		}
	}
	ix, plain := NewIndex(build(t, t.TempDir(), docs, 7001)), analysePlainly(docs)
	for range 100 {
		checkSearch(t, r, ix, plain)
	}
}

// Enough words for several rounds of the builder, and enough postings for Top to share its work.
func TestSearchOfLongListsInManySegments(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	docs := randomDocs(r, 40_000, 200)
	ix, plain := NewIndex(build(t, t.TempDir(), docs, 2000, 4000, 6000, 8000)), analysePlainly(docs)
	if words := ix.segments[4].totals.words; words <= roundWords {
		t.Fatalf("only %d words", words)
	}
	for range 15 {
		checkSearch(t, r, ix, plain)
	}
}

func TestMergeWritesWhatOneBuilderWould(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		docs := randomDocs(r, r.IntN(1<<r.IntN(11)), 100)
		draft, err := Merge(quickFS{}, dir, build(t, dir, docs, randomCuts(r, len(docs))...))
		merged, _ := os.ReadFile(openDraft(t, draft, err).file.Path())
		whole, _ := os.ReadFile(build(t, dir, docs)[0].file.Path())
		if len(whole) == 0 || !slices.Equal(merged, whole) {
			t.Fatalf("the merge has %d bytes and differs from the %d of one build", len(merged), len(whole))
		}
	})
}

func TestSpillingChangesNoByte(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		docs := randomDocs(r, r.IntN(1<<r.IntN(8)), 5000)
		docs = append(docs, Doc{Text: []byte(randomText(r, 3000)), Values: make([]uint64, len(testColumns))})
		r.Shuffle(len(docs), func(i, j int) { docs[i], docs[j] = docs[j], docs[i] })
		b := NewBuilder(testColumns)
		b.spillBytes = r.IntN(20_000)
		for _, doc := range docs {
			b.Add(doc)
		}
		if len(b.spills) == 0 {
			t.Fatalf("nothing was spilled")
		}
		draft, err := b.Write(quickFS{}, dir)
		spilled, _ := os.ReadFile(openDraft(t, draft, err).file.Path())
		whole, _ := os.ReadFile(build(t, dir, docs)[0].file.Path())
		if len(whole) == 0 || !slices.Equal(spilled, whole) {
			t.Fatalf("the segment has %d bytes and differs from the %d without spills", len(spilled), len(whole))
		}
	})
}

// FuzzAnyText wants every text to be found by itself, with the right positions.
func FuzzAnyText(f *testing.F) {
	for _, seed := range []string{"", "tests_test a.go", "東京 \xff C++", "ͺ ﱞ ﾞ゙", strings.Repeat("aB_", 200)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		q := analysis.Parse(text).WithWholePhrase()
		indexOf(t, "", text).Prepare(q).Inspect([]uint32{1}, func(e Evidence) {
			checkEvidence(t, q, e, analysePlainly([]Doc{{Text: []byte(text)}})[0])
			if len(q.Terms) > 0 && e.Score == 0 {
				t.Errorf("%q does not find itself", text)
			}
		})
	})
}
