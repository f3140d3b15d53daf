package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ctx/bench/corpus"
	"ctx/engine"
)

// withRemote returns a clone of s that syncs with a new folder, and a file with its key. It has sent nothing yet.
func (s store) withRemote(b *testing.B) (twin store, remote, key string) {
	twin, remote, key = s.clone(b), folder(b), filepath.Join(folder(b), "key")
	twin.output(b, "sync", "setup", remote, "--yes")
	noError(b, os.WriteFile(key, twin.output(b, "sync", "key"), 0o600))
	return twin, remote, key
}

// joining returns a new machine, with no history of its own, that syncs with a remote.
func (s store) joining(b *testing.B, remote, key string) store {
	fresh := s.at(folder(b))
	fresh.home = folder(b)
	fresh.output(b, "sync", "setup", remote, "--key-file", key, "--yes")
	return fresh
}

func (s store) firstImport(b *testing.B) job {
	return job{"import", func() time.Duration {
		fresh := s.at(folder(b))
		defer os.RemoveAll(fresh.root)
		return timeProcess(b, fresh.command("setup"))
	}}
}

// BenchmarkSyncPush times a first push to a folder, beside a first import and beside restic on the agents' files.
func BenchmarkSyncPush(b *testing.B) {
	s := imported(b)
	var peak, ofPacks float64
	push := job{"push", func() time.Duration {
		twin, remote, _ := s.withRemote(b)
		defer os.RemoveAll(remote)
		defer os.RemoveAll(twin.root)
		took := twin.watched(b, &peak, "sync")
		packs, err := filepath.Glob(filepath.Join(twin.lexical(), "*.pack"))
		noError(b, err)
		ofPacks = float64(sizeOf(b, filesIn(b, remote))) / float64(sizeOf(b, packs))
		return took
	}}
	b.Run("import", func(b *testing.B) {
		compare(b, s.firstImport(b), push)
		b.ReportMetric(peak, "peak-MB")
		b.ReportMetric(ofPacks, "x-packs")
	})
	b.Run("restic", func(b *testing.B) {
		if _, err := exec.LookPath("restic"); err != nil {
			b.Skip(err)
		}
		list := filepath.Join(folder(b), "sources")
		noError(b, os.WriteFile(list, []byte(strings.Join(s.sources(b), "\n")+"\n"), 0o600))
		compare(b, job{"restic", func() time.Duration {
			repository := folder(b)
			defer os.RemoveAll(repository)
			restic := func(args ...string) time.Duration {
				cmd := exec.Command("restic", append([]string{"--no-cache", "--repo", repository}, args...)...)
				cmd.Env = []string{"RESTIC_PASSWORD=bench"}
				return timeProcess(b, cmd)
			}
			restic("init")
			return restic("backup", "--files-from-verbatim", list)
		}}, push)
	})
}

// BenchmarkSyncFetch times a new machine until it is searchable, beside a first import.
func BenchmarkSyncFetch(b *testing.B) {
	s := imported(b)
	twin, remote, key := s.withRemote(b)
	twin.output(b, "sync")
	var peak float64
	compare(b, s.firstImport(b), job{"fetch", func() time.Duration {
		fresh := s.joining(b, remote, key)
		defer os.RemoveAll(fresh.root)
		took := fresh.watched(b, &peak, "sync")
		fresh.holdsAllOf(b, s)
		return took
	}})
	b.ReportMetric(peak, "peak-MB")
}

// BenchmarkSyncMessage takes one new message to another machine, and gives the most bytes that one cost.
func BenchmarkSyncMessage(b *testing.B) {
	twin, remote, key := imported(b).withRemote(b)
	live, dir := corpus.NewLive(0), folder(b)
	twin.output(b, "import", "--path", appendLine(b, dir, live, "first"))
	twin.output(b, "sync", "--wait")
	other := twin.joining(b, remote, key)
	other.output(b, "sync")
	var lines int
	var most int64
	measure(b, call("message", func() {
		lines++
		appendLine(b, dir, live, fmt.Sprintf("appended%dq", lines))
		most = max(most, decoded[engine.SyncReport](b, twin, "sync").Remotes[0].Sent.Bytes)
		if got := decoded[engine.SyncReport](b, other, "sync").Remotes[0]; got.Added != 1 {
			b.Fatalf("the other machine got %+v", got)
		}
	}))
	b.ReportMetric(float64(most)/1000, "KB")
}
