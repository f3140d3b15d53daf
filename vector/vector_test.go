package vector_test

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
	"ctx/vector"
)

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// embeddings draws unit vectors that, like real ones, share a mean and cluster
// by topic. Calls with the same dim share their topics.
func embeddings(seed uint64, n, dim int) [][]float32 {
	random, vectors := rand.New(rand.NewPCG(seed, 1)), make([][]float32, n)
	for i := range vectors {
		mean, topic := rand.New(rand.NewPCG(0, 2)), rand.New(rand.NewPCG(random.Uint64N(100), 3))
		v, squares := make([]float32, dim), 0.0
		for d := range v {
			v[d] = float32(mean.NormFloat64() + topic.NormFloat64() + random.NormFloat64())
			squares += float64(v[d] * v[d])
		}
		for d := range v {
			v[d] /= float32(math.Sqrt(squares))
		}
		vectors[i] = v
	}
	return vectors
}

func oneRowEach(n int) []vector.Row {
	rows := make([]vector.Row, n)
	for i := range rows {
		rows[i] = vector.Row{Doc: uint32(i), Hash: uint64(i)}
	}
	return rows
}

type tester interface {
	rapid.TB
	Cleanup(func())
}

func open(t tester, path string) *vector.File {
	f, err := vector.Open(path)
	check(t, err)
	t.Cleanup(f.Close)
	return f
}

func write(t rapid.TB, dir string, rows []vector.Row, vectors [][]float32) string {
	draft, err := vector.Write(vfs.OS{}, dir, vector.Mean(vectors), rows, vectors)
	check(t, err)
	return draft.Path
}

// store is a few files whose documents interleave, and what went into them.
type store struct {
	files   []*vector.File
	rows    []vector.Row
	vectors [][]float32
	query   []float32
}

func drawStore(t *rapid.T, dir string) (s store) {
	dim, seed, n := rapid.IntRange(8, 70).Draw(t, "dim"), rapid.Uint64().Draw(t, "seed"), rapid.IntRange(0, 600).Draw(t, "rows")
	random, texts := rand.New(rand.NewPCG(seed, 0)), embeddings(seed, n+1, dim)
	s.query = texts[n]
	for i := range uint32(n) {
		text := random.IntN(n) // some repeat, and so tie
		s.rows = append(s.rows, vector.Row{Doc: random.Uint32N(200), Start: i, End: i + 1, Hash: uint64(text)})
		s.vectors = append(s.vectors, texts[text])
	}
	cut := rapid.IntRange(0, n).Draw(t, "cut")
	s.files = []*vector.File{open(t, write(t, dir, s.rows[:cut], s.vectors[:cut])), open(t, write(t, dir, s.rows[cut:], s.vectors[cut:]))}
	return s
}

func TestSearchAgreesWithScoringEverything(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		s, k, every := drawStore(t, dir), rapid.IntRange(0, 250).Draw(t, "k"), rapid.Uint32Range(1, 50).Draw(t, "every")
		best, docs := map[uint32]float64{}, []uint32{1000}
		for i, row := range s.rows {
			score := 0.0
			for d, v := range s.vectors[i] {
				score += float64(v * s.query[d])
			}
			if old, seen := best[row.Doc]; row.Doc%every == 0 && (!seen || score > old) {
				best[row.Doc], docs = score, append(docs, row.Doc)
			}
		}
		scores := vector.Scores(s.files, s.query, docs)
		var want []vector.Hit
		for doc, score := range best {
			want = append(want, scores[doc])
			if math.Abs(float64(scores[doc].Score)-score) > 1e-5 || len(scores) != len(best) {
				t.Fatalf("document %d scores %v, want %v", doc, scores[doc], score)
			}
		}
		slices.SortFunc(want, func(a, b vector.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Doc, a.Doc)) })
		accept := func(doc uint32) bool { return doc%every == 0 }
		if got := vector.Search(s.files, s.query, k, vector.Options{Accept: accept, Exact: true}); !slices.Equal(got, want[:min(k, len(want))]) {
			t.Fatalf("got %v, want %v", got, want)
		}
		// The prefilter may miss a row, but a filter never leaves it short.
		got := vector.Search(s.files, s.query, k, vector.Options{Accept: accept})
		for _, hit := range got {
			if exact, ok := scores[hit.Doc]; !ok || hit.Score > exact.Score || hit.Row != s.rows[hit.Start] {
				t.Fatalf("got %v, where the best is %v", hit, exact)
			}
			delete(scores, hit.Doc)
		}
		if len(got) != min(k, len(want)) {
			t.Fatalf("got %d hits of %d", len(got), len(want))
		}
	})
}

func TestMergeEqualsWritingWhatIsKept(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		s, every := drawStore(t, dir), rapid.Uint64Range(1, 5).Draw(t, "every")
		keep := func(row vector.Row) bool { return row.Hash%every != 0 }
		draft, err := vector.Merge(vfs.OS{}, dir, s.query, s.files, keep)
		check(t, err)
		merged := open(t, draft.Path)
		var kept store
		for i, row := range s.rows {
			var want []float32
			if keep(row) {
				want = s.vectors[i]
				kept.rows, kept.vectors = append(kept.rows, row), append(kept.vectors, want)
			}
			if got := merged.Lookup(row.Hash); !slices.Equal(got, want) {
				t.Fatalf("hash %d gives %v, want %v", row.Hash, got, want)
			}
		}
		direct, err := vector.Write(vfs.OS{}, dir, s.query, kept.rows, kept.vectors)
		check(t, err)
		if direct.Name != draft.Name || merged.Len() != len(kept.rows) || merged.Size() != direct.Size {
			t.Fatalf("merged %v, wrote %v", draft, direct)
		}
	})
}

func TestBytes(t *testing.T) {
	rows := []vector.Row{{Doc: 9, Start: 3, End: 4, Hash: 5}, {Doc: 7, Start: 1, End: 2, Hash: 6}}
	f, err := blob.Open(write(t, t.TempDir(), rows, [][]float32{{1, 0}, {0, -1}}), vector.Format)
	check(t, err)
	defer f.Close()
	for name, want := range map[string][]byte{
		"vectors": blob.AsBytes([]float32{0, -1, 1, 0}),
		"centre":  blob.AsBytes([]float32{0.5, -0.5}),
		"signs":   append([]byte{0b00, 0b11}, make([]byte, 4*32-2)...),
		"factors": blob.AsBytes([]float32{0.5, 0, 0.5, 0}),
		"docs":    {7, 0, 0, 0, 9, 0, 0, 0},
		"spans":   blob.AsBytes([]uint32{1, 2, 3, 4}),
		"hashes":  blob.AsBytes([]uint64{6, 5}),
		"byHash":  blob.AsBytes([]uint32{1, 0}),
	} {
		if got := f.Section(name).All(); !bytes.Equal(got, want) {
			t.Errorf("%s is %x, want %x", name, got, want)
		}
	}
}

func TestBadInputAndDamageAreErrors(t *testing.T) {
	dir, vectors := t.TempDir(), embeddings(1, 100, 64)
	if _, err := vector.Write(vfs.OS{}, dir, []float32{0}, oneRowEach(2), [][]float32{{1}, {1, 0}}); err == nil {
		t.Error("vectors of two lengths were written")
	}
	path := write(t, dir, oneRowEach(100), vectors)
	data, err := os.ReadFile(path)
	check(t, err)
	data[10] ^= 1
	check(t, os.WriteFile(path, data, 0o600))
	files := []*vector.File{open(t, path)}
	search := func(query []float32) error {
		return blob.Guard(func() error { vector.Search(files, query, 1, vector.Options{}); return nil })
	}
	if err := search([]float32{1}); err == nil || !strings.Contains(err.Error(), "64 dimensions") {
		t.Errorf("a query of another length gave %v", err)
	}
	_, merging := vector.Merge(vfs.OS{}, dir, vectors[0], files, nil)
	if left, _ := os.ReadDir(dir); !errors.Is(search(vectors[0]), blob.ErrCorrupt) || !errors.Is(merging, blob.ErrCorrupt) || len(left) != 1 {
		t.Errorf("damage gave %v and %v, and left %v", search(vectors[0]), merging, left)
	}
}
