package segment

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	"pgregory.net/rapid"

	"ctx/segment/analysis"
)

// randomWord favours a few words heavily, as real text does.
func randomWord(r *rand.Rand) string {
	common := [...]string{"the", "push", "of", "retryCount", "fails", "cart.go", "retry", "東京", "failed", "max_retry_count"}
	n := int(math.Pow(300, r.Float64()*r.Float64())) - 1
	if n < len(common) {
		return common[n]
	}
	return fmt.Sprintf("w%cx%c", 'a'+n%26, 'a'+n/26)
}

func randomText(r *rand.Rand, words int) string {
	var text strings.Builder
	for range words {
		text.WriteString(randomWord(r) + string("    /"[r.IntN(5)]))
	}
	return text.String()
}

func randomDocs(r *rand.Rand, n int, longest float64) []Doc {
	docs := make([]Doc, n)
	for i := range docs {
		docs[i] = Doc{
			Text:   []byte(randomText(r, int(math.Pow(longest, r.Float64()))-1)),
			Tags:   []string{fmt.Sprint("run:", i/40), "word:" + randomWord(r), "word:" + randomWord(r)},
			Values: []uint64{r.Uint64N(50), r.Uint64N(256), r.Uint64()},
		}
		if i > 0 && r.IntN(4) == 0 {
			docs[i].Text = docs[r.IntN(i)].Text // for ties
		}
	}
	return docs
}

func randomCuts(r *rand.Rand, docs int) []int {
	cuts := make([]int, r.IntN(5))
	for i := range cuts {
		cuts[i] = r.IntN(docs + 1)
	}
	slices.Sort(cuts)
	return cuts
}

func randomQuery(r *rand.Rand) analysis.Query {
	if r.IntN(6) == 0 {
		return analysis.Parse(randomWord(r))
	}
	text := randomText(r, r.IntN(7))
	for range r.IntN(3) {
		text += `"` + randomText(r, 1+r.IntN(3)) + `"`
	}
	return analysis.Parse(text).WithWholePhrase()
}

func randomFilter(r *rand.Rand, docs int) (f Filter) {
	some := func() *roaring.Bitmap {
		set := roaring.New()
		for range r.IntN(8) {
			from := r.Uint64N(uint64(docs + 1))
			set.AddRange(from, from+r.Uint64N(uint64(docs/4+2)))
		}
		return set
	}
	if r.IntN(3) == 0 {
		f.Allow = some()
		if r.IntN(2) == 0 {
			for range docs / 8 {
				f.Allow.Add(r.Uint32N(uint32(docs)))
			}
		}
	}
	if r.IntN(3) == 0 {
		f.Deny = some()
	}
	if r.IntN(3) == 0 {
		f.Accept = func(doc uint32) bool { return doc%3 != 0 }
	}
	return f
}

func seeded(t *rapid.T) *rand.Rand { return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)) }
