package segment

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"pgregory.net/rapid"

	"ctx/segment/analysis"
)

func TestRanking(t *testing.T) {
	const uuid, hash = "123e4567-e89b-12d3-a456-426614174000", "9fceb02d0ae598e95dc970b74767f19372d61af8"
	// Each query must find all its texts but those after "", in this order.
	for query, texts := range map[string][]string{
		"retryCount":       {"set retryCount here", "set max_retry_count here", "", "tries"},
		"retrycount":       {"retryCount", "", "retry"},
		"sync.WaitGroup":   {"var wg sync.WaitGroup", "WaitGroup to sync", "wait"},
		"cart/cart.go":     {"edit src/cart/cart.go", "edit src/cart/cart_test.go"},
		`"github actions"`: {"we like GitHub Actions", "actions github"},
		`"to be"`:          {"it is hard to be sure of anything at all", "be be, to to"},
		"the":              {"the", "", "then"},
		"what is a test":   {"tests", "", "what is a run"},
		"grosse":           {"Größe"},
		"京都":               {"東京都に行く", "", "東京"},
		"都":                {"東京都に行く"},
		hash[:7]:           {"commit " + hash},
		hash:               {hash, hash[:7]},
		uuid:               {"id=" + uuid, "", "e89b 12d3 a456"},
	} {
		var got []string
		for _, hit := range indexOf(t, texts...).Prepare(analysis.Parse(query)).Top(10, Filter{}, nil) {
			got = append(got, texts[hit.Doc])
		}
		if want := texts[:slices.Index(append(texts, ""), "")]; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestScoreIsBM25(t *testing.T) {
	hits := indexOf(t, "fox fox dog", "", "dog", "cat dog").Prepare(analysis.Parse("fox")).Top(1, Filter{}, nil)
	// One of three texts has the word. It has it twice in 3 words, and the average is 2.
	want := math.Log(1+2.5/1.5) * 2 * (bm25K1 + 1) / (2 + bm25K1*(1-bm25B+bm25B*3/2))
	if len(hits) != 1 || math.Abs(float64(hits[0].Score)-want) > 1e-4 {
		t.Errorf("got %v, want %v", hits, want)
	}
}

func TestTopSkipsMostOfACommonWord(t *testing.T) {
	ix := NewIndex(build(t, t.TempDir(), randomDocs(rand.New(rand.NewPCG(3, 3)), 30_000, 30)))
	p, work := ix.Prepare(analysis.Parse("push wzxc")), Stats{}
	p.Top(5, Filter{}, &work)
	if work.BlocksSkipped == 0 || work.Scored > p.Terms[0].Docs/2 {
		t.Errorf("%+v for %+v", work, p.Terms)
	}
}

func TestSuggest(t *testing.T) {
	ix := indexOf(t, "Connection refused useEffect", "MAX_RETRY_COUNT checkpoints", "commit commit comet", "useEffectEvent useEffect привет")
	for typed, want := range map[string]string{
		"connecion": "connection", "connetcion": "connection", "conecton": "connection", "refusde": "refused",
		"useEff": "useEffect", "max_retry_cont": "MAX_RETRY_COUNT", "comit": "commit", "xommit": "commit",
		"ommit": "commit", "привед": "привет", "cmt": "", "zebra": "", "commit1": "", "": "",
	} {
		if got := append(ix.Suggest(typed), "")[0]; got != want {
			t.Errorf("Suggest(%q) = %q, want %q", typed, got, want)
		}
	}
}

func docsWhere(docs []Doc, keep func(Doc) bool) (found []uint32) {
	for i, doc := range docs {
		if keep(doc) {
			found = append(found, uint32(i))
		}
	}
	return found
}

// Values are spread evenly, bunched and repeated, over several fences.
func TestBetweenEqualsAScan(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		docs, spread := make([]Doc, r.IntN(5)*fenceStep+r.IntN(3)), r.UintN(64)
		random := func() uint64 { return r.Uint64() >> spread >> r.UintN(1+spread) }
		for i := range docs {
			docs[i].Values = []uint64{0, 0, random()}
		}
		ix := NewIndex(build(t, dir, docs, randomCuts(r, len(docs))...))
		for range 30 {
			lo := random()
			if len(docs) > 0 && r.IntN(3) > 0 {
				lo = docs[r.IntN(len(docs))].Values[2] + r.Uint64N(3) - 1
			}
			hi := max(lo, lo+r.Uint64N(2)*random())
			want := docsWhere(docs, func(d Doc) bool { return d.Values[2] >= max(1, lo) && d.Values[2] <= hi })
			if got := slices.Sorted(ix.Between(2, lo, hi)); !slices.Equal(got, want) || ix.CountBetween(2, lo, hi) != len(want) {
				t.Fatalf("from %d to %d: got %d documents, want %d", lo, hi, len(got), len(want))
			}
		}
	})
}

func TestColumnsAndTags(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		docs := randomDocs(r, r.IntN(600), 2)
		ix, lo, hi := NewIndex(build(t, dir, docs, randomCuts(r, len(docs))...)), r.Uint64N(50), r.Uint64N(55)
		same := func(name string, got, want []uint32) {
			if !slices.Equal(got, want) {
				t.Fatalf("%s: got %v, want %v", name, got, want)
			}
		}
		words := map[string]bool{}
		for i, doc := range docs {
			words[doc.Tags[1]], words[doc.Tags[2]] = true, true
			for column, want := range doc.Values {
				if got := ix.Value(column, uint32(i)); got != want {
					t.Fatalf("document %d, column %d: got %d, want %d", i, column, got, want)
				}
			}
		}
		same("Between", slices.Sorted(ix.Between(0, lo, hi)), docsWhere(docs, func(d Doc) bool { return d.Values[0] >= max(1, lo) && d.Values[0] <= hi }))
		equal := docsWhere(docs, func(d Doc) bool { return d.Values[0] == lo && lo > 0 })
		if doc, ok := ix.Last(0, lo); ok != (len(equal) > 0) || ok && doc != slices.Max(equal) {
			t.Fatalf("Last: got %d, %v among %v", doc, ok, equal)
		}
		newest := docsWhere(docs, func(d Doc) bool { return d.Values[0] > 0 && d.Values[0] <= hi })
		slices.SortFunc(newest, func(a, b uint32) int {
			return cmp.Or(cmp.Compare(docs[b].Values[0], docs[a].Values[0]), cmp.Compare(b, a))
		})
		same("Descending", slices.Collect(ix.Descending(0, hi)), newest)
		tag := "word:" + randomWord(r)
		same("Tagged", ix.Tagged(tag, "run:2", "absent").ToArray(), docsWhere(docs, func(d Doc) bool { return slices.Contains(d.Tags, tag) || d.Tags[0] == "run:2" }))
		want := slices.DeleteFunc(slices.Sorted(maps.Keys(words)), func(tag string) bool { return !strings.HasPrefix(tag, "word:w") })
		if got := slices.Collect(ix.Tags("word:w")); !slices.Equal(got, want) {
			t.Fatalf("Tags: got %v, want %v", got, want)
		}
	})
}

func benchmarkDocs() []Doc { return randomDocs(rand.New(rand.NewPCG(4, 4)), 20_000, 500) }

func BenchmarkBuild(b *testing.B) {
	docs, builder, size := benchmarkDocs(), NewBuilder(testColumns), 0
	for _, doc := range docs {
		size += len(doc.Text)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		builder.Reset()
		for _, doc := range docs {
			builder.Add(doc)
		}
		if _, err := builder.Write(quickFS{}, b.TempDir()); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkTop(b *testing.B) {
	ix := NewIndex(build(b, b.TempDir(), benchmarkDocs(), 5000, 10_000))
	for _, query := range []string{"the", "wzxc", "why did the push fail on retry", `"of the"`} {
		b.Run(query, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if len(ix.Prepare(analysis.Parse(query)).Top(10, Filter{}, nil)) != 10 {
					b.Fatal("too few hits")
				}
			}
		})
	}
}

func TestLastAfterEqualsLast(t *testing.T) {
	const column = 0
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		docs := randomDocs(r, 1+r.IntN(200), 2)
		ix := NewIndex(build(t, dir, docs, randomCuts(r, len(docs))...))
		dead := roaring.New()
		for doc := range docs {
			if last, _ := ix.Last(column, docs[doc].Values[column]); last != uint32(doc) {
				dead.Add(uint32(doc))
			}
		}
		ix.SetDead(dead)
		for value := range uint64(52) {
			want, found := ix.Last(column, value)
			if got, ok := ix.LastAfter(r.Uint32N(uint32(len(docs))), column, value); got != want || ok != found {
				t.Fatalf("value %d: got %d, %t; want %d, %t", value, got, ok, want, found)
			}
		}
	})
}
