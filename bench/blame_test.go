package bench

import (
	"cmp"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var repoFlag = flag.String("repo", "", "the absolute `path` of a checkout that sessions in -home worked on, for BenchmarkBlame")

// BenchmarkBlame times the files that most commits changed, and gives what they take beyond git blame.
func BenchmarkBlame(b *testing.B) {
	if *repoFlag == "" {
		b.Skip("there is no -repo")
	}
	s := imported(b)
	s.output(b, "import", "--all")
	git := func(args ...string) *exec.Cmd {
		return exec.Command("git", append([]string{"-C", *repoFlag}, args...)...)
	}
	listing, err := git("log", "--name-only", "--format=").Output()
	noError(b, err)
	var gits, ours []job
	for _, file := range commonestFiles(strings.Fields(string(listing)), 10) {
		gits = append(gits, job{"git", func() time.Duration { return timeProcess(b, git("blame", file)) }})
		ours = append(ours, s.process(b, file, "blame", "file", filepath.Join(*repoFlag, file)))
	}
	ms, base := compareEach(b, "git", gits, ours)
	for i := range ms {
		ms[i] -= base[i]
	}
	report(b, "ms-beyond-git", ms)
}

// commonestFiles returns up to n of the names that are still files in -repo.
func commonestFiles(names []string, n int) []string {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(counts)), func(name string) bool {
		info, err := os.Stat(filepath.Join(*repoFlag, name))
		return err != nil || !info.Mode().IsRegular()
	})
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	return files[:min(n, len(files))]
}
