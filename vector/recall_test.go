package vector_test

import (
	"runtime"
	"slices"
	"testing"

	"ctx/segment/storage/vfs"
	"ctx/vector"
	"ctx/vector/modeltest"
)

// corpus is a file, queries for it, and their exact answers.
type corpus struct {
	path    string
	files   []*vector.File
	queries [][]float32
	exact   [][]vector.Hit
}

func newCorpus(t testing.TB, vectors, queries [][]float32) corpus {
	c := corpus{path: write(t, t.TempDir(), oneRowEach(len(vectors)), vectors), queries: queries}
	c.files = []*vector.File{open(t, c.path)}
	for _, query := range queries {
		c.exact = append(c.exact, vector.Search(c.files, query, 100, vector.Options{Exact: true}))
	}
	return c
}

func generatedCorpus(t testing.TB) corpus {
	return newCorpus(t, embeddings(1, 20_000, modeltest.Dim), embeddings(2, 50, modeltest.Dim))
}

// recall is the share of the exact top k that the prefilter finds.
func (c corpus) recall(k int) float64 {
	found := 0
	for i, query := range c.queries {
		for _, hit := range vector.Search(c.files, query, k, vector.Options{}) {
			if slices.Contains(c.exact[i][:k], hit) {
				found++
			}
		}
	}
	return float64(found) / float64(k*len(c.queries))
}

func TestPrefilterRecall(t *testing.T) {
	c := generatedCorpus(t)
	if head, tail := c.recall(10), c.recall(100); head < 0.99 || tail < 0.95 {
		t.Errorf("recall is %.3f at 10 and %.3f at 100", head, tail)
	}
}

// BenchmarkSearch runs on one core, and with CTX_PEER_DATA on the same vectors
// as bench/peers/scan_faiss.py. A cold search maps and checks the file afresh,
// as a new process does.
func BenchmarkSearch(b *testing.B) {
	var c corpus
	if rows := modeltest.PeerVectors(b, "rows.f32"); rows != nil {
		c = newCorpus(b, rows, modeltest.PeerVectors(b, "queries.f32"))
	} else {
		c = generatedCorpus(b)
	}
	for _, run := range []struct {
		name        string
		k           int
		exact, cold bool
	}{{"exact", 10, true, false}, {"top10", 10, false, false}, {"top100", 100, false, false}, {"cold10", 10, false, true}, {"cold100", 100, false, true}} {
		b.Run(run.name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				f := c.files[0]
				if run.cold {
					var err error
					f, err = vector.Open(c.path)
					check(b, err)
				}
				if hits := vector.Search([]*vector.File{f}, c.queries[i%len(c.queries)], run.k, vector.Options{Exact: run.exact}); len(hits) != run.k {
					b.Fatalf("got %d hits", len(hits))
				}
				if run.cold {
					f.Close()
				}
			}
			if run.exact || run.cold {
				return
			}
			recall := c.recall(run.k)
			b.ReportMetric(recall, "recall")
			if run.k == 10 && recall < 0.99 {
				b.Errorf("recall is %.4f", recall)
			}
		})
	}
}

// Workers share a scan of this many rows.
func TestHitsDoNotDependOnWorkersOrFiles(t *testing.T) {
	const count, dim, split = 70_000, 32, 9_000
	rows, vectors := oneRowEach(count), embeddings(3, count, dim)
	copy(vectors[count/2:], vectors[:count/4]) // copies of a text have equal scores
	centre, dir := vector.Mean(vectors), t.TempDir()
	fileOf := func(from, to int) *vector.File {
		draft, err := vector.Write(vfs.OS{}, dir, centre, rows[from:to], vectors[from:to])
		check(t, err)
		return open(t, draft.Path)
	}
	one, two := []*vector.File{fileOf(0, count)}, []*vector.File{fileOf(0, split), fileOf(split, count)}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, query := range embeddings(4, 10, dim) {
		runtime.GOMAXPROCS(1)
		want := vector.Search(one, query, 100, vector.Options{})
		runtime.GOMAXPROCS(4)
		if got := vector.Search(two, query, 100, vector.Options{}); len(want) != 100 || !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
