package bench

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"
)

// job does something once, and returns how long the part that counts took.
type job struct {
	name string
	run  func() time.Duration
}

// call returns the job of timing all of f.
func call(name string, f func()) job {
	return job{name, func() time.Duration {
		began := time.Now()
		f()
		return time.Since(began)
	}}
}

// timeProcess runs cmd from exec to exit, discarding its results. It uses no
// pipe, whose cost would hide the difference between two short programs.
func timeProcess(b *testing.B, cmd *exec.Cmd) time.Duration {
	b.Helper()
	began := time.Now()
	err := cmd.Run()
	took := time.Since(began)
	if err != nil {
		again := exec.Command(cmd.Path, cmd.Args[1:]...)
		again.Env, again.Dir = cmd.Env, cmd.Dir
		out, _ := again.CombinedOutput() // only to learn why
		b.Fatalf("%s: %v\n%.2000s", cmd, err, out)
	}
	return took
}

// process returns the job of running ctx.
func (s store) process(b *testing.B, name string, args ...string) job {
	return job{name, func() time.Duration { return timeProcess(b, s.command(args...)) }}
}

func (s store) emptyProcess(b *testing.B) job {
	s.ctx = s.empty
	return s.process(b, "empty")
}

// output runs ctx untimed, and returns what it printed.
func (s store) output(b *testing.B, args ...string) []byte {
	b.Helper()
	var stderr bytes.Buffer
	cmd := s.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		b.Fatalf("ctx %q: %v\n%s%s", args, err, out, &stderr)
	}
	return out
}

// decoded is output for a command's JSON.
func decoded[T any](b *testing.B, s store, args ...string) (result T) {
	b.Helper()
	noError(b, json.Unmarshal(s.output(b, append([]string{"--json"}, args...)...), &result))
	return result
}

// cold returns j with the store's files dropped from the page cache before each run.
func (s store) cold(b *testing.B, j job) job {
	paths := filesIn(b, s.root)
	return job{j.name, func() time.Duration {
		for _, path := range paths {
			if f, err := os.Open(path); err == nil {
				evict(b, f)
				f.Close()
			}
		}
		return j.run()
	}}
}

// timeEach is the benchmark's loop. It runs the jobs in turn, and returns the
// median of each one's times in milliseconds.
func timeEach(b *testing.B, jobs []job) (ms []float64) {
	times := make([][]float64, len(jobs))
	for b.Loop() {
		for i, j := range jobs {
			times[i] = append(times[i], j.run().Seconds()*1000)
		}
	}
	b.ReportMetric(0, "ns/op") // hides it, as it includes baselines and checks
	for _, each := range times {
		ms = append(ms, median(each))
	}
	return ms
}

// measure times jobs that have no baseline, and returns their times.
func measure(b *testing.B, jobs ...job) []float64 {
	ms := timeEach(b, jobs)
	logEach(b, jobs, ms)
	report(b, "ms", ms)
	return ms
}

// compare times each job after a run of the baseline, and returns the jobs' times.
func compare(b *testing.B, baseline job, jobs ...job) (ms []float64) {
	ms, base := timePairs(b, slices.Repeat([]job{baseline}, len(jobs)), jobs)
	reportPairs(b, baseline.name, ms, slices.Repeat([]float64{median(base)}, len(ms)))
	return ms
}

// compareEach is compare with a baseline for each job.
func compareEach(b *testing.B, name string, baselines, jobs []job) (ms, base []float64) {
	ms, base = timePairs(b, baselines, jobs)
	reportPairs(b, name, ms, base)
	return ms, base
}

func timePairs(b *testing.B, baselines, jobs []job) (ms, base []float64) {
	var turns []job
	for i, j := range jobs {
		turns = append(turns, baselines[i], j)
	}
	for pair := range slices.Chunk(timeEach(b, turns), 2) {
		base, ms = append(base, pair[0]), append(ms, pair[1])
	}
	logEach(b, jobs, ms)
	return ms, base
}

// reportPairs reports times, and their ratios to the baseline's for the same jobs.
func reportPairs(b *testing.B, baseline string, ms, base []float64) {
	ratios := make([]float64, len(ms))
	for i := range ms {
		ratios[i] = ms[i] / base[i]
	}
	report(b, "ms", ms)
	report(b, "x-"+baseline, ratios)
	b.ReportMetric(median(base), baseline+"-ms")
}

func report(b *testing.B, unit string, values []float64) {
	b.ReportMetric(median(values), unit)
	if len(values) > 1 {
		b.ReportMetric(slices.Max(values), "worst-"+unit)
	}
}

// logEach names each job beside its time, under -v.
func logEach(b *testing.B, jobs []job, ms []float64) {
	for i := 0; i < len(jobs) && testing.Verbose(); i++ {
		b.Logf("%9.3f ms  %s", ms[i], jobs[i].name)
	}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
