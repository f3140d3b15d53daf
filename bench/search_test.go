package bench

import (
	"testing"
	"time"

	"ctx/engine"
	"ctx/vector/modeltest"
)

// BenchmarkSearch times keyword search.
func BenchmarkSearch(b *testing.B) { searchBenchmarks(b, imported(b), engine.Lexical) }

// BenchmarkHybrid times search by keywords and meaning together.
func BenchmarkHybrid(b *testing.B) {
	s := imported(b)
	s.embedWith(b, modeltest.Dir(b))
	searchBenchmarks(b, s, engine.Hybrid)
}

// embedWith sets the store up with the model in a folder, and waits for its vectors.
func (s store) embedWith(b *testing.B, modelFolder string) {
	s.output(b, "setup", "--semantic", "--model", modelFolder, "--wait")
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

// BenchmarkRefresh times a search as users call it, which first catches up, beside one that does not.
func BenchmarkRefresh(b *testing.B) {
	s := imported(b).clone(b)
	s.output(b, "import", "--all") // so that a daemon has nothing left to do
	run := func(b *testing.B) {
		compareEach(b, "off", s.refreshedSearches(b, engine.RefreshOff), s.refreshedSearches(b, engine.RefreshBackground))
	}
	b.Run("alone", run)
	s.output(b, "daemon", "start")
	defer s.output(b, "daemon", "stop")
	for began := time.Now(); decoded[engine.SearchResponse](b, s, "search", "the").Freshness.State != engine.Watched; time.Sleep(100 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			b.Fatal("the daemon does not watch the sources")
		}
	}
	b.Run("daemon", run)
}

// refreshedSearches returns the jobs of the keyword searches in a mode of refresh.
func (s store) refreshedSearches(b *testing.B, refresh string) (jobs []job) {
	for _, q := range queries(b) {
		jobs = append(jobs, s.process(b, q.String(), append(q.args(engine.Lexical), "--refresh", refresh)...))
	}
	return jobs
}

// BenchmarkSlowest times the reads that no index can answer directly, and so grow with the store.
func BenchmarkSlowest(b *testing.B) {
	s := imported(b)
	sessions := decoded[engine.SessionList](b, s, "list", "sessions", "--limit", "100000").Sessions
	b.Run("phrase-by-time", func(b *testing.B) {
		var jobs []job
		for _, phrase := range []string{`"the test is not"`, `"to be or not to be"`, `"in the of"`, `"of the file and the"`} {
			jobs = append(jobs, s.process(b, phrase, "search", phrase, "--sort", "time", "--refresh", "off"))
		}
		compare(b, s.emptyProcess(b), jobs...)
	})
	b.Run("sessions-until", func(b *testing.B) {
		var jobs []job
		for _, session := range spread(sessions, 8) {
			day := session.UpdatedAt.Format(time.DateOnly)
			jobs = append(jobs, s.process(b, day, "list", "sessions", "--until", day))
		}
		compare(b, s.emptyProcess(b), jobs...)
	})
}
