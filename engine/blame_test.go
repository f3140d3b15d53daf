package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ctx/engine/testenv"
)

// blameTruth is what a recording says of who wrote and committed what.
type blameTruth struct {
	Sessions []struct {
		ID      string   `json:"provider_session_id"`
		Commits []string `json:"commits_made"`
		PRs     []string
	}
	Lines []struct {
		Rev, File, How, Commit string
		From, To               int
		Writer                 string `json:"provider_session_id"`
	}
}

// recording is a real agent's history, imported, beside a clone of its repository in another place.
type recording struct {
	*Engine
	blameTruth
	t           testing.TB
	home, clone string
}

func gitIn(t testing.TB, dir string, arguments ...string) string {
	t.Helper()
	out, err := exec.Command("git", append([]string{"-C", dir}, arguments...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %s", arguments, out)
	}
	return string(out)
}

func newRecording(t testing.TB, history, repository string) *recording {
	home := t.TempDir()
	r := &recording{t: t, home: home, clone: t.TempDir()}
	truth, err := os.ReadFile(testenv.Shared(t, "histories", repository, "truth.json"))
	r.must(err)
	r.must(json.Unmarshal(truth, &r.blameTruth))
	r.must(os.CopyFS(home, os.DirFS(testenv.Shared(t, "histories", history, "home"))))
	gitIn(t, r.clone, "clone", "-q", testenv.Shared(t, "histories", repository, "shop.bundle"), ".")
	r.open()
	return r
}

func (r *recording) open() {
	t, home := r.t, r.home
	var err error
	r.Engine, err = Open(Options{DataRoot: filepath.Join(t.TempDir(), "root"), Dir: r.clone, Getenv: func(name string) string {
		return map[string]string{"HOME": home}[name]
	}})
	r.must(err)
	t.Cleanup(r.Close)
	_, err = r.Init(t.Context())
	r.must(err)
}

func openRecording(t testing.TB, history, repository string) *recording {
	r := newRecording(t, history, repository)
	r.catchUp()
	return r
}

func (r *recording) catchUp() {
	_, err := r.Import(r.t.Context(), ImportRequest{Path: r.home})
	r.must(err)
	r.must(r.Complete(r.t.Context()))
}

func (r *recording) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *recording) blame(req BlameRequest) Blame {
	r.t.Helper()
	blame, err := r.Blame(r.t.Context(), req)
	r.must(err)
	return blame
}

func nativeIDs(credits []Credit) string {
	var ids []string
	for _, c := range credits {
		ids = append(ids, c.ProviderSessionID)
	}
	return strings.Join(ids, " ")
}

func (r *recording) makers() map[string]string {
	makers := map[string]string{}
	for _, id := range strings.Fields(gitIn(r.t, r.clone, "rev-list", "--all")) {
		makers[id] = ""
	}
	for _, s := range r.Sessions {
		for _, id := range s.Commits {
			makers[id] = s.ID
		}
	}
	return makers
}

func TestBlameAgainstRecordings(t *testing.T) {
	truths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "histories"), "*", "truth.json"))
	for _, truth := range truths {
		name := filepath.Base(filepath.Dir(truth))
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := openRecording(t, name, name)
			makers := r.makers()
			r.checkLines(makers)
			for id, maker := range makers {
				if m := r.blame(BlameRequest{Commit: id}).Matches[0]; nativeIDs(m.CommittedBy) != maker {
					t.Errorf("%.7s was made by %q, not %q: %s", id, nativeIDs(m.CommittedBy), maker, m.Reason)
				}
			}
			for _, s := range r.Sessions {
				for _, url := range s.PRs {
					if b := r.blame(BlameRequest{PR: url}); nativeIDs(b.PullRequest.CreatedBy) != s.ID || len(b.Matches) != len(s.Commits)+1 {
						t.Errorf("%s: %+v", url, b)
					}
				}
			}
		})
	}
}

func (r *recording) checkLines(makers map[string]string) {
	files := map[string]Blame{}
	for _, want := range r.Lines {
		if _, done := files[want.File]; !done {
			files[want.File] = r.blame(BlameRequest{File: want.File})
		}
		for _, m := range files[want.File].Matches {
			if m.To < want.From || m.From > want.To {
				continue
			}
			blank := strings.TrimSpace(strings.Join(m.Lines[max(0, want.From-m.From):min(want.To, m.To)-m.From+1], "")) == ""
			if got := nativeIDs(m.WrittenBy); got != want.Writer && (got != "" || !blank) {
				r.t.Errorf("%s:%d-%d (%s) was written by %q, not %q: %s", want.File, m.From, m.To, want.How, got, want.Writer, m.Reason)
			}
			if got := nativeIDs(m.CommittedBy); got != makers[m.Commit] {
				r.t.Errorf("%s:%d was committed by %q", want.File, m.From, got)
			}
			if slices.ContainsFunc(m.WrittenBy, func(c Credit) bool { return c.Citations[0].Request == "" }) {
				r.t.Errorf("%s:%d has no request", want.File, m.From)
			}
		}
	}
}

// The recordings tell one story in repositories with the same paths and text, but other commits.
func TestBlameNamesNobodyInAnotherRepository(t *testing.T) {
	for _, pair := range [][2]string{{"claude", "codex"}, {"codex", "claude"}} {
		r := openRecording(t, pair[0], pair[1])
		for _, file := range strings.Fields(gitIn(t, r.clone, "ls-files")) {
			for _, m := range r.blame(BlameRequest{File: file}).Matches {
				if len(m.WrittenBy)+len(m.CommittedBy) > 0 {
					t.Errorf("%s in %s: %s:%d has a name", pair[0], pair[1], file, m.From)
				}
			}
		}
	}
}

// A recording is imported as it grew: each call arrives before its result, and forks before their parents.
func TestBlameFollowsNewRecords(t *testing.T) {
	r := newRecording(t, "claude", "claude")
	files, _ := filepath.Glob(filepath.Join(r.home, ".claude", "projects", "*", "*.jsonl"))
	whole := map[string][]byte{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		r.must(err)
		whole[file] = data
		cut := bytes.LastIndex(data, []byte(`"name":"Edit"`)) + 1
		if strings.Contains(file, r.Sessions[1].ID) { // the parent of a fork
			cut = 0
		}
		r.must(os.WriteFile(file, data[:cut+bytes.IndexByte(data[cut:], '\n')+1], 0o600))
	}
	r.catchUp()
	for file, data := range whole {
		r.must(os.WriteFile(file, data, 0o600))
	}
	r.catchUp()
	r.checkLines(r.makers())
}

func TestBlameReportsDamageAndARebuildRepairsIt(t *testing.T) {
	r := openRecording(t, "pi", "pi")
	files, _ := filepath.Glob(filepath.Join(r.Root(), "search", "attribution", "*.fact"))
	data, err := os.ReadFile(files[0])
	r.must(err)
	data[0]++
	r.must(errors.Join(os.Remove(files[0]), os.WriteFile(files[0], data, 0o600)))
	if _, err := r.Blame(t.Context(), BlameRequest{File: r.Lines[0].File}); !errors.Is(err, ErrFacts) {
		t.Errorf("blame on a damaged index: %v", err)
	}
	r.must(r.Rebuild(t.Context(), Attribution))
	r.checkLines(r.makers())
}
