package bench

import (
	"os"
	"testing"
	"time"
)

// BenchmarkOriginals times keeping the agents' files after a first import, beside that import, and measures what they add to Core.
func BenchmarkOriginals(b *testing.B) {
	s := imported(b)
	raw := float64(sizeOf(b, s.sources(b)))
	first := job{"import", func() time.Duration {
		fresh := s.at(folder(b))
		defer os.RemoveAll(fresh.root)
		return timeProcess(b, fresh.command("setup"))
	}}
	var peak float64
	var added int64
	compare(b, first, job{"originals", func() time.Duration {
		fresh := s.at(folder(b))
		defer os.RemoveAll(fresh.root)
		timeProcess(b, fresh.command("setup"))
		before := sizeOf(b, filesIn(b, fresh.lexical()))
		took := fresh.watched(b, &peak, "import", "--all") // with attribution
		added = sizeOf(b, filesIn(b, fresh.lexical())) - before
		return took
	}})
	b.ReportMetric(peak, "peak-MB")
	b.ReportMetric(100*float64(added)/raw, "%-of-raw")
}
