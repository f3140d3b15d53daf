package bench

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ctx/bench/relevance"
	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/testenv"
	"ctx/vector/modeltest"
)

var (
	beir    = flag.String("beir", "", "folders in BEIR's layout, separated by commas (default: the shared sets)")
	meaning = flag.Bool("meaning", false, "also rank by vectors, which takes minutes of embedding for each set")
)

// prepare imports a home, and returns the backends to measure.
func prepare(b *testing.B, h *enginetest.Home) []string {
	h.Refresh()
	if !*meaning {
		return []string{engine.Lexical}
	}
	h.Check(h.InstallModel(b.Context(), modeltest.Dir(b)))
	h.Check(h.Complete(b.Context()))
	return []string{engine.Lexical, engine.Semantic, engine.Hybrid}
}

func relevanceSets(b *testing.B) (dirs []string) {
	if *beir != "" {
		return strings.Split(*beir, ",")
	}
	archives, err := os.ReadDir(testenv.Shared(b, "data", "relevance"))
	if err != nil {
		b.Fatal(err)
	}
	for _, archive := range archives {
		dirs = append(dirs, filepath.Join(testenv.Unpack(b, "data", "relevance", archive.Name()), strings.TrimSuffix(archive.Name(), ".tar.zst")))
	}
	return dirs
}

// BenchmarkRelevance reports nDCG@10 and recall through the engine, beside SQLite FTS5.
func BenchmarkRelevance(b *testing.B) {
	least := map[string]float64{engine.Lexical: 0.98, engine.Hybrid: 1.05} // of the baseline, on each shared set
	dirs, mean := relevanceSets(b), map[string]float64{}
	for _, dir := range dirs {
		b.Run(filepath.Base(dir), func(b *testing.B) {
			h := enginetest.New(b)
			set, err := relevance.Load(dir)
			h.Check(err)
			baseline, err := set.FTS5()
			h.Check(cmp.Or(err, set.WriteHistory(h.Dir)))
			for _, backend := range prepare(b, h) {
				b.Run(backend, func(b *testing.B) {
					var score relevance.Score
					for b.Loop() {
						if score, err = set.Search(b.Context(), h.Engine, backend); err != nil {
							b.Fatal(err)
						}
					}
					ratio := score.NDCG10 / baseline.NDCG10
					mean[backend] += ratio / float64(len(dirs))
					if *beir == "" && ratio < least[backend] {
						b.Errorf("nDCG@10 is %.3f of the baseline's", ratio)
					}
					b.ReportMetric(score.NDCG10, "nDCG@10")
					b.ReportMetric(score.Recall100, "recall@100")
					b.ReportMetric(ratio, "×FTS5")
				})
			}
		})
	}
	for backend, ratio := range mean {
		b.Run("mean/"+backend, func(b *testing.B) { b.ReportMetric(ratio, "×FTS5") })
	}
}

// BenchmarkQuestions asks model-labelled questions of the public archive.
func BenchmarkQuestions(b *testing.B) {
	h := enginetest.Over(b, testenv.Unpack(b, "data", "public-histories.tar.zst"))
	s := store{ctx: filepath.Join(b.TempDir(), "ctx.exe"), root: h.Root(), home: b.TempDir()}
	noError(b, compile(s.ctx, "../cmd/ctx"))
	program := func(args ...string) (string, error) {
		printed, err := s.command(args...).Output()
		return string(printed), err
	}
	backends := prepare(b, h)
	for _, set := range []string{"questions", "held-out"} {
		questions, err := relevance.LoadQuestions(filepath.Join("testdata", set+".tsv"))
		h.Check(err)
		for _, backend := range backends {
			b.Run(set+"/"+backend, func(b *testing.B) {
				var out relevance.Outcome
				for b.Loop() {
					out, err = relevance.Ask(program, backend, questions)
					if err != nil || out.First < 0.5 {
						b.Fatalf("%+v, %v", out, err)
					}
				}
				reportOutcome(b, out)
			})
		}
	}
}

func reportOutcome(b *testing.B, out relevance.Outcome) {
	b.ReportMetric(100*out.First, "%first")
	b.ReportMetric(100*out.TopFive, "%top5")
	b.ReportMetric(100*out.Reached, "%reached")
	b.ReportMetric(float64(out.Commands), "commands")
	b.ReportMetric(float64(out.Characters), "characters")
	b.ReportMetric(100*out.WronglyWeak, "%answerable-weak")
	b.ReportMetric(100*out.RightlyWeak, "%unanswerable-weak")
	b.ReportMetric(100*out.ForeignTopFive, "%foreign-top5")
	b.ReportMetric(100*out.ForeignWeak, "%foreign-weak")
}
