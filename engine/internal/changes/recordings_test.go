package changes_test

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/testenv"
)

// recording is a real agent's history beside a clone of the repository that it worked in.
type recording struct {
	*enginetest.Home
	t        *testing.T
	clone    string
	commits  []string // oldest first
	Sessions []struct {
		ID      string   `json:"provider_session_id"`
		Parent  string   `json:"parent"`
		Kind    string   `json:"kind"`
		Edited  []string `json:"files_edited"`
		ByShell []string `json:"files_edited_by_shell"`
		Commits []string `json:"commits_made"`
		PRs     []string `json:"prs"`
	}
}

func eachRecording(t *testing.T, check func(*recording)) {
	truths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "histories"), "*", "truth.json")) // the pattern is valid
	for _, truth := range truths {
		dir := filepath.Dir(truth)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			home := t.TempDir()
			r := &recording{Home: enginetest.Over(t, home), t: t, clone: t.TempDir()}
			r.Check(os.CopyFS(home, os.DirFS(filepath.Join(dir, "home"))))
			_, err := r.Import(t.Context(), engine.ImportRequest{Path: home})
			r.Check(err)
			text, err := os.ReadFile(truth)
			r.Check(err)
			r.Check(json.Unmarshal(text, r))
			r.Git(r.clone, "clone", "-q", filepath.Join(dir, "shop.bundle"), ".")
			r.commits = strings.Fields(r.Git(r.clone, "rev-list", "--all", "--reverse", "--topo-order"))
			check(r)
		})
	}
}

// versions returns every text that a file has in Git.
func (r *recording) versions(file string) (texts []string) {
	for _, commit := range strings.Fields(r.Git(r.clone, "log", "--all", "--format=%H", "--no-renames", "--diff-filter=AM", "--", file)) {
		texts = append(texts, r.Git(r.clone, "show", commit+":"+file))
	}
	return texts
}

// appliesToSome reports whether a commit takes a patch, and then has only complete files that were committed so.
// A person added to some files before committing them.
func (r *recording) appliesToSome(changes engine.Changes) bool {
	isWrong := func(f engine.ChangedFile) bool {
		if !f.Complete || f.Status == "deleted" {
			return false
		}
		text, versions := r.Git(r.clone, "show", ":"+f.Path), r.versions(f.Path)
		return len(versions) > 0 && !slices.ContainsFunc(versions, func(version string) bool { return strings.HasPrefix(version, text) })
	}
	return slices.ContainsFunc(r.commits, func(commit string) bool {
		r.Git(r.clone, "read-tree", commit)
		apply := exec.Command("git", "apply", "--cached", "-")
		apply.Dir, apply.Stdin = r.clone, strings.NewReader(changes.Patch)
		return apply.Run() == nil && !slices.ContainsFunc(changes.Files, isWrong)
	})
}

func TestRecordedPatchesApplyAndGiveWhatWasCommitted(t *testing.T) {
	eachRecording(t, func(r *recording) {
		applied := 0
		for _, s := range r.Sessions {
			changes, err := r.Changes(r.t.Context(), engine.ChangesRequest{Session: s.ID, Patch: true, Refresh: "off"})
			if errors.Is(err, engine.ErrNotFound) && len(s.Edited) == 0 { // a sub-agent that is stored within its parent
				continue
			}
			r.Check(err)
			want := slices.Concat(s.Edited, s.ByShell)
			for _, child := range r.Sessions {
				if child.Parent == s.ID && child.Kind == "subagent" {
					want = slices.Concat(want, child.Edited, child.ByShell)
				}
			}
			var got []string
			for _, f := range changes.Files {
				got = append(got, strings.Fields(f.Path+" "+f.OldPath)...)
			}
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Compact(slices.Sorted(slices.Values(want)))) {
				r.t.Errorf("%s changed %v, not %v", s.ID, want, got)
			}
			if len(changes.Commits) < len(s.Commits) || len(changes.PullRequests) != len(s.PRs) {
				r.t.Errorf("%s made %v and %v, not %v and %v", s.ID, s.Commits, s.PRs, changes.Commits, changes.PullRequests)
			}
			if len(got) == 0 {
				continue
			}
			applied++
			if !r.appliesToSome(changes) {
				r.t.Errorf("the patch of %s fits no commit:\n%s", s.ID, changes.Patch)
			}
		}
		if applied == 0 {
			r.t.Error("no patch was tried")
		}
	})
}

func TestRecoveredFilesEqualThoseInGit(t *testing.T) {
	eachRecording(t, func(r *recording) {
		inClone, compared := r.Open(engine.Options{Dir: r.clone}), 0
		for _, file := range strings.Fields(r.Git(r.clone, "ls-files")) {
			found, err := inClone.Recover(r.t.Context(), engine.RecoverRequest{Path: file, Refresh: "off"})
			if errors.Is(err, engine.ErrNotFound) {
				continue
			}
			r.Check(err)
			r.t.Logf("%s: %v %v", file, found.Complete, found.Doubts)
			if found.Complete {
				compared++
				if found.Text != r.Git(r.clone, "show", "HEAD:"+file) {
					r.t.Errorf("%s is complete, and differs from Git's:\n%s", file, found.Text)
				}
			}
		}
		if compared < 2 {
			r.t.Errorf("only %d files are complete", compared)
		}
	})
}
