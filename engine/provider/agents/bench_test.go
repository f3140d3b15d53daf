package agents

import (
	"testing"

	"ctx/engine/provider"
	"ctx/engine/record"
	"ctx/engine/testenv"
)

// tally is a sink that only counts.
type tally struct{ events, text int }

func (*tally) Session(*record.Session)        {}
func (*tally) Raw(*record.Raw)                {}
func (*tally) Checkpoint(record.Cursor) error { return nil }

func (t *tally) Event(_, _ string, e *record.Event) {
	t.events++
	t.text += len(e.Text) + len(e.Arguments)
}

// BenchmarkRead reads each agent's files in the public archive. Its MB/s are of
// raw bytes.
func BenchmarkRead(b *testing.B) {
	sources, err := Detect(testenv.Unpack(b, "data", "public-histories.tar.zst"))
	if err != nil {
		b.Fatal(err)
	}
	own := map[*provider.Provider][]provider.Source{}
	for _, source := range sources {
		own[source.Provider] = append(own[source.Provider], source)
	}
	for _, p := range All() {
		if own[p] != nil {
			b.Run(p.Name, func(b *testing.B) { benchmarkRead(b, own[p]) })
		}
	}
}

func benchmarkRead(b *testing.B, sources []provider.Source) {
	var size int64
	for _, source := range sources {
		size += source.Size
	}
	b.SetBytes(size)
	b.ReportAllocs()
	var sink tally
	for b.Loop() {
		for _, source := range sources {
			if _, err := provider.Read(b.Context(), source, record.Cursor{}, &sink); err != nil {
				b.Fatal(err)
			}
		}
	}
	if sink.events == 0 {
		b.Fatal("no events")
	}
	b.ReportMetric(float64(sink.text)/1e6/b.Elapsed().Seconds(), "text-MB/s")
}
