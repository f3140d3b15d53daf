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

// applyToSome applies a patch to the index of the first commit that takes it.
func (r *recording) applyToSome(patch string) bool {
	return slices.ContainsFunc(r.commits, func(commit string) bool {
		r.Git(r.clone, "read-tree", commit)
		apply := exec.Command("git", "apply", "--cached", "-")
		apply.Dir, apply.Stdin = r.clone, strings.NewReader(patch)
		return apply.Run() == nil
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
			if !r.applyToSome(changes.Patch) {
				r.t.Errorf("the patch of %s applies to no commit:\n%s", s.ID, changes.Patch)
				continue
			}
			applied++
			for _, f := range changes.Files {
				if versions := r.versions(f.Path); f.Complete && f.Status != "deleted" && len(versions) > 0 {
					if text := r.Git(r.clone, "show", ":"+f.Path); !slices.Contains(versions, text) {
						r.t.Errorf("the patch of %s gives a %s that was never committed:\n%s", s.ID, f.Path, text)
					}
				}
			}
		}
		if applied == 0 {
			r.t.Error("no patch was tried")
		}
	})
}

func TestRecoveredFilesEqualThoseInGit(t *testing.T) {
	eachRecording(t, func(r *recording) {
		compared := 0
		files := strings.Fields(r.Git(r.clone, "log", "--all", "--format=", "--name-only", "--no-renames"))
		for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
			found, err := r.Recover(r.t.Context(), engine.RecoverRequest{Path: "/home/dev/shop/" + file, Refresh: "off"})
			if errors.Is(err, engine.ErrNotFound) {
				continue
			}
			r.Check(err)
			versions := r.versions(file)
			r.t.Logf("%s: version %d of %d, %v", file, slices.Index(versions, found.Text), len(versions), found.Doubts)
			if !found.Complete {
				continue
			}
			compared++
			if !slices.Contains(versions, found.Text) {
				r.t.Errorf("%s is complete, and not in Git:\n%s", file, found.Text)
			}
		}
		if compared < 2 {
			r.t.Errorf("only %d files are complete", compared)
		}
	})
}
