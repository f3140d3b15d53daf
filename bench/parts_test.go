package bench

import (
	"bufio"
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/segment"
	"ctx/segment/analysis"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
	"ctx/vector"
	"ctx/vector/encoder"
	"ctx/vector/modeltest"
)

// BenchmarkScan times the search of 100 random vectors for each -mb, on one
// core, beside one pass over as many bytes.
func BenchmarkScan(b *testing.B) {
	count, r := min(500_000, 100*int(*mbFlag)), rand.New(rand.NewPCG(*seedFlag, 0))
	rows, numbers := make([]vector.Row, count), make([]float32, count*modeltest.Dim)
	for i := range numbers {
		numbers[i] = float32(r.NormFloat64()) / 20
	}
	for i := range rows {
		rows[i] = vector.Row{Doc: uint32(i), Hash: uint64(i)}
	}
	vectors := slices.Collect(slices.Chunk(numbers, modeltest.Dim))
	draft, err := vector.Write(vfs.OS{}, b.TempDir(), vector.Mean(vectors), rows, vectors)
	noError(b, err)
	file, err := vector.Open(draft.Path)
	noError(b, err)
	defer file.Close()
	read := call("read", func() { _ = bytes.Count(blob.AsBytes(numbers), []byte{0}) })
	for _, name := range []string{"exact", "prefiltered"} {
		b.Run(name, func(b *testing.B) {
			ms := compare(b, read, call(name, func() {
				doc := r.IntN(count)
				if hits := vector.Search([]*vector.File{file}, vectors[doc], 10, vector.Options{Exact: name == "exact"}); int(hits[0].Doc) != doc {
					b.Fatalf("vector %d found %+v", doc, hits)
				}
			}))
			b.ReportMetric(float64(count)/ms[0]/1e3, "Mrows/s")
		})
	}
}

// BenchmarkEmbed times the encoder on the store's latest messages, on one core.
func BenchmarkEmbed(b *testing.B) {
	model := modeltest.Open(b, encoder.Spec{Model: modeltest.Dir(b)})
	var texts []string
	for _, text := range imported(b).newest(b, "transcript") {
		for _, w := range model.Windows(text) {
			texts = append(texts, text[w.Start:w.End])
		}
	}
	texts = texts[:min(100, len(texts))]
	var vectors [][]float32
	ms := measure(b, call("passages", func() {
		var err error
		vectors, err = model.Passages(texts)
		noError(b, err)
	}))
	if alone, err := model.Query(texts[0]); !slices.Equal(alone, vectors[0]) || slices.Equal(alone, vectors[len(vectors)-1]) {
		b.Fatalf("a text's vector is not its own, and the error is %v", err)
	}
	b.ReportMetric(float64(len(strings.Fields(strings.Join(texts, " "))))/ms[0]*1e3, "words/s")
}

// BenchmarkTop times the first stage of ranking, the ten best events by BM25.
// With -python it then times tantivy on the same texts and words.
func BenchmarkTop(b *testing.B) {
	s := imported(b)
	dir := folder(b)
	index := indexTexts(b, s, dir)
	var jobs []job
	var asked []string
	for _, q := range queries(b) {
		if !slices.Contains([]string{"rare", "common", "phrase", "question"}, q.class) {
			continue // tantivy has no like analysis of identifiers and paths
		}
		text := q.req.Query
		if q.class == "question" { // it would keep the stop words
			var words []string
			for _, term := range analysis.Parse(text).Terms {
				words = append(words, term.Word)
			}
			text = strings.Join(words, " ")
		}
		asked = append(asked, text)
		parsed := analysis.Parse(text)
		jobs = append(jobs, call(text, func() {
			if len(index.Prepare(parsed).Top(10, segment.Filter{}, nil)) == 0 {
				b.Fatalf("%s has no hits", text)
			}
		}))
		jobs[len(jobs)-1].run() // warms the map
	}
	ours := measure(b, jobs...)
	if *pythonFlag == "" {
		return
	}
	cmd := exec.Command(*pythonFlag, append([]string{"peers/top_tantivy.py", dir}, asked...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	noError(b, err)
	var theirs []float64
	noError(b, json.Unmarshal(out, &theirs))
	logEach(b, jobs, theirs)
	reportPairs(b, "tantivy", ours, theirs)
}

// indexTexts indexes every event's text, and leaves the texts in dir for a peer.
func indexTexts(b *testing.B, s store, dir string) *segment.Index {
	const segmentBytes = 1 << 30
	f, err := os.Create(filepath.Join(dir, "texts.jsonl"))
	noError(b, err)
	defer f.Close()
	texts, builder := bufio.NewWriter(f), segment.NewBuilder(nil)
	var segments []*segment.Segment
	flush := func() {
		draft, err := builder.Write(vfs.OS{}, dir)
		noError(b, err)
		opened, err := segment.Open(draft.Path, nil)
		noError(b, err)
		b.Cleanup(opened.Close)
		segments = append(segments, opened)
		builder.Reset()
	}
	_, err = s.open(b).ExportViews(b.Context(), engine.ExportRequest{Refresh: "off"}, func(engine.Session) error { return nil }, func(event engine.Event) error {
		if builder.Size() > segmentBytes {
			flush()
		}
		builder.Add(segment.Doc{Text: []byte(event.Text)})
		return json.NewEncoder(texts).Encode(event.Text)
	})
	noError(b, err)
	noError(b, texts.Flush())
	flush()
	return segment.NewIndex(segments)
}
