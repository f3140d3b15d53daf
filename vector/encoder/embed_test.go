package encoder_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"ctx/segment/storage/vfs"
	"ctx/vector/encoder"
	"ctx/vector/hub"
	"ctx/vector/modeltest"
)

func texts() *rapid.Generator[string] {
	part := rapid.OneOf(rapid.String(), rapid.StringMatching(`([a-z]{1,9}[ .,\n]{1,2}){0,60}`),
		rapid.SampledFrom([]string{"\xff", "é", "e\u0301", "漢字", "[SEP]", strings.Repeat("q", 100), strings.Repeat("z", 500)}))
	return rapid.Map(rapid.SliceOfN(part, 0, 8), func(parts []string) string { return strings.Join(parts, "") })
}

func TestVectorsDependOnTheirTextAlone(t *testing.T) {
	m := modeltest.Open(t, encoder.Spec{Model: modeltest.Tiny(t, 1)})
	rapid.Check(t, func(t *rapid.T) {
		batch := rapid.SliceOfN(texts(), 0, 6).Draw(t, "texts")
		together, err := m.Passages(batch)
		if err != nil || len(together) != len(batch) {
			t.Fatalf("got %d vectors and the error %v", len(together), err)
		}
		var group sync.WaitGroup
		alone := make([][]float32, len(batch))
		for i, text := range batch {
			group.Go(func() { alone[i], _ = m.Query(text) })
		}
		group.Wait()
		for i, vector := range together {
			squares := 0.0
			for _, v := range vector {
				squares += float64(v * v)
			}
			if !slices.Equal(vector, alone[i]) || len(vector) != m.Dim() || !(math.Abs(squares-1) < 1e-4) {
				t.Fatalf("text %d gives %v in a batch and %v alone", i, vector, alone[i])
			}
		}
	})
}

func TestPoolingAndPrefixes(t *testing.T) {
	folder := modeltest.Tiny(t, 1)
	plain := modeltest.Open(t, encoder.Spec{Model: folder})
	prefixed := modeltest.Open(t, encoder.Spec{Model: folder, QueryPrefix: "ask: ", PassagePrefix: "tell: "})
	want := passages(t, plain, "ask: hello", "tell: hello", "hello")
	query, err := prefixed.Query("hello")
	check(t, err)
	if !slices.Equal(query, want[0]) || !slices.Equal(passages(t, prefixed, "hello")[0], want[1]) {
		t.Error("a prefix differs from text in front")
	}
	// The tiny model's first token barely sees the others, and the greatest of many numbers is positive.
	first := passages(t, modeltest.Open(t, encoder.Spec{Model: folder, Pooling: "cls"}), "one thing", "quite another")
	greatest := passages(t, modeltest.Open(t, encoder.Spec{Model: folder, Pooling: "max"}), "the quick brown fox jumps over the lazy dog")
	if cosine(first[0], first[1]) < 0.98 || slices.Min(greatest[0]) <= 0 || slices.Min(want[2]) > 0 {
		t.Errorf("cls gives %v and max %v", first, greatest)
	}
}

func TestFirstTokenPoolingIsTheSameInABatch(t *testing.T) {
	m := modeltest.Open(t, encoder.Spec{Model: modeltest.Tiny(t, 1), Pooling: "cls"})
	batch := []string{"", "a", "the quick brown fox jumps over the lazy dog", "b c"}
	for i, vector := range passages(t, m, batch...) {
		if !slices.Equal(vector, passages(t, m, batch[i])[0]) {
			t.Errorf("%q has another vector alone", batch[i])
		}
	}
}

func TestTextWithoutSpacesIsCutBetweenSentences(t *testing.T) {
	m := modeltest.Open(t, encoder.Spec{Model: modeltest.Dir(t)})
	text, end := strings.Repeat("数据库迁移失败了，请检查连接之后再重试。", 400), 0
	for _, span := range m.Windows(text) {
		window := text[span.Start:span.End]
		if span.Start != end || !strings.HasSuffix(window, "。") || len(m.AllTokens(window))+2 != len(m.Tokens(window)) {
			t.Fatalf("after byte %d comes %v: %q", end, span, window)
		}
		end = span.End
	}
	if end != len(text) {
		t.Errorf("the windows end at byte %d of %d", end, len(text))
	}
}

func TestControlTokensInTextStayText(t *testing.T) {
	m := modeltest.Open(t, encoder.Spec{Model: modeltest.Tiny(t, 1)})
	if got, want := m.Tokens("a[SEP]b"), m.Tokens("a [ sep ] b"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWindowsHoldEveryToken(t *testing.T) {
	folder := modeltest.Tiny(t, 1)
	m := modeltest.Open(t, encoder.Spec{Model: folder, PassagePrefix: "p: "})
	prefix := len(m.Tokens("")) - 1
	rapid.Check(t, func(t *rapid.T) {
		text, end := texts().Draw(t, "text"), 0
		var got []uint32
		for _, span := range m.Windows(text) {
			if span.Start < end || span.End <= span.Start {
				t.Fatalf("%v follows byte %d", span, end)
			}
			ids := m.Tokens(text[span.Start:span.End])
			got, end = append(got, ids[prefix:len(ids)-1]...), span.End
		}
		if want := m.AllTokens(text); !slices.Equal(got, want) {
			t.Fatalf("the windows hold %v of %v", got, want)
		}
	})
}

func TestWindowsEndAtTheStrongestBreak(t *testing.T) {
	m, sentence := modeltest.Open(t, encoder.Spec{Model: modeltest.Tiny(t, 1)}), strings.Repeat("cat ", 9)+"dog."
	paragraph := strings.Repeat(sentence+"\n", 6) + "the end"
	for _, c := range []struct{ unit, gap string }{{paragraph, "\r\n\r\n"}, {sentence, " "}, {"a.b/c-d", " "}} {
		text := strings.Repeat(c.unit+c.gap, 40)
		spans := m.Windows(text)
		for _, span := range spans {
			if window := text[span.Start:span.End]; len(spans) < 2 || !strings.HasSuffix(window, c.unit) || len(m.Tokens(window)) < 25 {
				t.Fatalf("one of %d windows is %q", len(spans), window)
			}
		}
	}
}

// BenchmarkPassages embeds on one core, and with CTX_PEER_DATA the same texts
// as bench/peers/embed_onnx.py, which runs MiniLM.
func BenchmarkPassages(b *testing.B) {
	b.Run("english", func(b *testing.B) { benchmarkPassages(b, hub.MiniLM, modeltest.PeerVectors(b, "reference.f32")) })
	b.Run("multilingual", func(b *testing.B) { benchmarkPassages(b, hub.Granite, nil) })
}

func benchmarkPassages(b *testing.B, name string, reference [][]float32) {
	m := modeltest.Open(b, encoder.Spec{Model: modeltest.Named(b, name)})
	var batch []string
	for line := range bytes.Lines(modeltest.PeerFile(b, "texts.jsonl")) {
		var record struct{ Text string }
		check(b, json.Unmarshal(line, &record))
		batch = append(batch, record.Text)
	}
	if batch == nil {
		for i := range 16 {
			batch = append(batch, strings.Repeat(fmt.Sprintf("Job %d timed out, so the worker retries it. ", i), i+1))
		}
	}
	if len(reference) == 0 {
		for _, text := range batch {
			reference = append(reference, passages(b, m, text)...)
		}
	}
	var vectors [][]float32
	for b.Loop() {
		vectors = passages(b, m, batch...)
	}
	tokens, mean := 0, 0.0
	for i, text := range batch {
		tokens, mean = tokens+len(m.Tokens(text)), mean+cosine(vectors[i], reference[i])/float64(len(batch))
	}
	if !(mean >= 0.99) {
		b.Errorf("the mean cosine is %v", mean)
	}
	b.ReportMetric(float64(b.N*tokens)/b.Elapsed().Seconds(), "tokens/s")
	b.ReportMetric(mean, "cosine")
}

// BenchmarkColdQuery maps and checks the model afresh each time, as a search does.
func BenchmarkColdQuery(b *testing.B) {
	const question = "why did the push to the release branch get rejected last week"
	models, spec := b.TempDir(), encoder.Spec{Model: modeltest.Dir(b)}
	check(b, encoder.Install(b.Context(), vfs.OS{}, models, spec, nil))
	want := passages(b, modeltest.Open(b, spec), question)[0]
	for b.Loop() {
		m, err := encoder.Open(models, spec)
		check(b, err)
		if got, err := m.Query(question); !slices.Equal(got, want) {
			b.Fatalf("got another vector, and the error %v", err)
		}
		m.Close()
	}
}
