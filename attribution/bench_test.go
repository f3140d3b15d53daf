package attribution

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// BenchmarkFile blames 1,000 lines that came in 50 commits, of which a person
// wrote every tenth. It reports the time that it takes beyond git blame.
func BenchmarkFile(b *testing.B) {
	w := newWorld(b)
	var want string
	for i := range 50 {
		var block strings.Builder
		for j := range 20 {
			fmt.Fprintf(&block, "total%d = addPrices(basket%d, rate%d)\n", i, j, i*j)
		}
		session := uint64(i % 10)
		want += strings.Repeat(".123456789"[session:session+1], 20)
		if session == 0 {
			w.save("a.go", w.read("a.go")+block.String())
			w.commit("By hand")
			continue
		}
		w.edit(session, "\x00", block.String())
		w.save("a.go", w.read("a.go")+block.String())
		w.run(session, "git commit -am Add", w.commit("Add"))
	}
	var ours, gits time.Duration
	for b.Loop() {
		start := time.Now()
		w.wantWriters("a.go", want)
		ours += time.Since(start)
		start = time.Now()
		w.git("blame", "a.go")
		gits += time.Since(start)
	}
	b.ReportMetric((ours-gits).Seconds()*1000/float64(b.N), "ms-beyond-git")
}
