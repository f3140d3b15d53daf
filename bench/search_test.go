package bench

import (
	"testing"

	"ctx/engine"
	"ctx/vector/modeltest"
)

// BenchmarkSearch times keyword search.
func BenchmarkSearch(b *testing.B) { searchBenchmarks(b, imported(b), engine.Lexical) }

// BenchmarkHybrid times search by keywords and meaning together.
func BenchmarkHybrid(b *testing.B) {
	s := imported(b)
	s.output(b, "setup", "--semantic", "--model", modeltest.Dir(b), "--wait")
	searchBenchmarks(b, s, engine.Hybrid)
}

func searchBenchmarks(b *testing.B, s store, backend string) {
	list := queries(b)
	b.Run("process", func(b *testing.B) {
		byClass(b, list, func(b *testing.B, list []query) { compare(b, s.emptyProcess(b), s.searches(b, list, backend)...) })
	})
	b.Run("cold", func(b *testing.B) {
		jobs := s.searches(b, list, backend)
		for i := range jobs {
			jobs[i] = s.cold(b, jobs[i])
		}
		compare(b, s.emptyProcess(b), jobs...)
	})
	b.Run("engine", func(b *testing.B) {
		e := s.open(b)
		byClass(b, list, func(b *testing.B, list []query) {
			var jobs []job
			for _, q := range list {
				q.req.Backend, q.req.Refresh = backend, "off"
				search := call(q.String(), func() {
					resp, err := e.Search(b.Context(), q.req)
					noError(b, err)
					q.verify(b, backend, resp)
				})
				search.run() // warms the map
				jobs = append(jobs, search)
			}
			measure(b, jobs...)
		})
	})
}

// searches checks each query's answer, and returns the jobs of running it as a process.
func (s store) searches(b *testing.B, list []query, backend string) (jobs []job) {
	b.Helper()
	for _, q := range list {
		q.verify(b, backend, decoded[engine.SearchResponse](b, s, q.args(backend)...))
		jobs = append(jobs, s.process(b, q.String(), q.args(backend)...))
	}
	return jobs
}
