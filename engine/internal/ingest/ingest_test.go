package ingest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"ctx/engine/internal/archive/archivetest"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/provider"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
)

// claudeFolder is a folder of Claude Code transcripts, and the store that they are imported into.
type claudeFolder struct {
	*archivetest.Store
	t   *testing.T
	dir string
}

func newClaudeFolder(t *testing.T) claudeFolder {
	return claudeFolder{archivetest.New(t), t, t.TempDir()}
}

// say appends requests to a session's file.
func (f claudeFolder) say(session string, texts ...string) {
	file, err := os.OpenFile(filepath.Join(f.dir, session+".jsonl"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	f.Check(err)
	defer file.Close()
	for _, text := range texts {
		_, err := fmt.Fprintf(file, `{"type":"user","uuid":%q,"sessionId":%q,"cwd":"/work/%[2]s","timestamp":"2026-03-01T12:00:00Z","message":{"role":"user","content":%[1]q}}`+"\n", text, session)
		f.Check(err)
	}
}

// run does a job on the folder, and checks how many sources it read and events it added.
func (f claudeFolder) run(job Job, read, added int) Report {
	f.t.Helper()
	job.Progress = func(_, _ int64) {}
	job.Find = func([]record.Root) ([]provider.Source, []record.Root, error) {
		sources, err := agents.Named("claude").Find(f.dir)
		return sources, nil, err
	}
	report, err := Run(f.t.Context(), f.Store.Store, job)
	f.Check(err)
	if report.Read != read || report.Added != added {
		f.t.Errorf("got %+v; want %d read and %d added", report, read, added)
	}
	return report
}

func (f claudeFolder) expectStored(want string) {
	f.t.Helper()
	g := f.Latest()
	if got := archivetest.Texts(g, g.Events().ToArray()); got != want {
		f.t.Errorf("the store has %q, want %q", got, want)
	}
}

func TestOnlyTheNewBytesOfChangedSourcesAreRead(t *testing.T) {
	f := newClaudeFolder(t)
	f.say("a", "a1", "a2")
	f.say("b", "b1")
	first := f.run(Job{Complete: true}, 2, 3)
	f.run(Job{Complete: true}, 0, 0)
	f.say("a", "a3")
	if second := f.run(Job{}, 1, 1); second.Bytes != first.Bytes/3 {
		t.Errorf("one line took %d bytes, and three took %d", second.Bytes, first.Bytes)
	}
	f.expectStored("a1 a2 b1 a3")
}

func TestOnlyACompleteJobMarksASourceAsGone(t *testing.T) {
	f := newClaudeFolder(t)
	f.say("a", "a1")
	f.run(Job{}, 1, 1)
	f.Check(os.Remove(filepath.Join(f.dir, "a.jsonl")))
	for _, complete := range []bool{false, true} {
		f.run(Job{Complete: complete}, 0, 0)
		if gone := !f.Latest().Where(schema.Class.IsGone).IsEmpty(); gone != complete {
			t.Errorf("complete is %v, and gone is %v", complete, gone)
		}
	}
	f.expectStored("a1")
}

func TestAJobThatRunsOutOfTimePublishesWhatItReadAndTheNextGoesOn(t *testing.T) {
	f := newClaudeFolder(t)
	f.say("a", "a1", "a2")
	f.say("b", "b1")
	if report := f.run(Job{Until: time.Unix(1, 0)}, 1, 2); !report.Behind {
		t.Error("the report does not say that it is behind")
	}
	f.run(Job{}, 1, 1)
	f.expectStored("a1 a2 b1")
}

func TestLiftingAnExclusionBringsInWhatItKeptOut(t *testing.T) {
	f := newClaudeFolder(t)
	f.say("open", "shown")
	f.say("private", "hidden")
	f.Check(f.Exclude(t.Context(), []string{"/work/private"}))
	f.run(Job{}, 2, 1)
	f.expectStored("shown")
	f.Check(f.ExcludeOnly(t.Context(), nil))
	f.run(Job{}, 2, 1)
	f.expectStored("shown hidden")
}
