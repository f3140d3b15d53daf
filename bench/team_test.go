package bench

import (
	"path/filepath"
	"slices"
	"testing"

	"ctx/bench/relevance"
	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/testenv"
)

// BenchmarkTeam shares the public archive with the cluster in CTX_TEST_OPENSEARCH,
// and asks BenchmarkQuestions' questions of the store and of the team, by keyword.
func BenchmarkTeam(b *testing.B) {
	index := testenv.OpenSearch(b)
	h := enginetest.Over(b, testenv.Unpack(b, "data", "public-histories.tar.zst"))
	s := store{ctx: filepath.Join(b.TempDir(), "ctx.exe"), root: h.Root(), home: b.TempDir()}
	noError(b, compile(s.ctx, "../cmd/ctx"))
	h.Refresh()
	_, err := h.SetUpTeam(b.Context(), engine.TeamSetupRequest{Address: index, Person: "bench"})
	h.Check(err)
	shareAll(b, h)
	for _, set := range []string{"questions", "held-out"} {
		questions, err := relevance.LoadQuestions(filepath.Join("testdata", set+".tsv"))
		h.Check(err)
		for _, from := range []string{"local", "team"} {
			b.Run(set+"/"+from, func(b *testing.B) {
				var cpu []float64
				program := func(args ...string) (string, error) {
					if args[0] == "search" && from == "team" {
						args = slices.Insert(args, 1, "--team")
					}
					cmd := s.command(args...)
					printed, err := cmd.Output()
					if args[0] == "search" && err == nil {
						cpu = append(cpu, 1000*(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds())
					}
					return string(printed), err
				}
				var out relevance.Outcome
				for b.Loop() {
					out, err = relevance.Ask(program, engine.Lexical, questions)
					noError(b, err)
				}
				reportOutcome(b, out)
				slices.Sort(cpu)
				b.ReportMetric(cpu[len(cpu)/2], "search-cpu-ms")
				b.ReportMetric(cpu[len(cpu)*95/100], "search-cpu-ms-p95")
			})
		}
	}
}

// shareAll shares each project that a remote or a folder names alone.
func shareAll(b *testing.B, h *enginetest.Home) {
	list, err := h.Projects(b.Context())
	h.Check(err)
	for _, p := range list.Projects {
		for _, name := range slices.Concat(p.Remotes, p.Folders) {
			if plan, err := h.PlanShare(b.Context(), engine.ShareRequest{Workspace: name}); err == nil {
				h.Check(h.Share(b.Context(), plan))
				break
			}
		}
	}
}
