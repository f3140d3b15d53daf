package attribution

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"ctx/attribution/internal/git"
)

// wantCommitted checks that each line of a file has a commit, and that HEAD adds lines by session 1.
func (w *world) wantCommitted(file string) {
	w.Helper()
	for _, m := range w.blame(file).Matches {
		if m.Commit == "" {
			w.Errorf("lines %d to %d have no commit", m.From, m.To)
		}
	}
	if m := w.wantCommitter("HEAD", "", Proven); names(m.WrittenBy) != "1" {
		w.Errorf("HEAD was written by %+v", m.WrittenBy)
	}
}

func TestGitSettingsChangeNoAnswer(t *testing.T) {
	for _, c := range []struct{ attributes, settings string }{
		{attributes: "-diff"},
		{attributes: "binary"},
		{attributes: "text eol=crlf", settings: "core.safecrlf=false"},
		{attributes: "ident"},
		{attributes: "diff=x", settings: "diff.x.binary=true"},
		{attributes: "filter=x", settings: "filter.x.clean=expand filter.x.required=true filter.x.smudge=cat"},
		{settings: "core.autocrlf=true core.safecrlf=false"},
		{settings: "i18n.logOutputEncoding=UTF-16"},
		{settings: "color.ui=always core.abbrev=4 core.bigFileThreshold=1 format.pretty=oneline grep.patternType=perl"},
		{settings: "diff.noprefix=true diff.mnemonicPrefix=true diff.renames=false diff.context=9 diff.interHunkContext=9"},
		{settings: "blame.showRoot=true blame.blankBoundary=true blame.date=relative blame.showEmail=true log.showRoot=false"},
	} {
		t.Run(c.attributes+" "+c.settings, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.save(".gitattributes", "*.go "+c.attributes+"\n")
			for setting := range strings.FieldsSeq(c.settings) {
				name, value, _ := strings.Cut(setting, "=")
				w.git("config", name, value)
			}
			w.save("a.go", voucher)
			w.commit("By hand")
			w.edit(1, "", coupon)
			w.save("logo.png", "\x00"+strings.Repeat("x", 1<<16)+"\n@@ -1 +1 @@\n")
			w.commit("Add the café")
			if strings.Contains(c.attributes+c.settings, "crlf") {
				w.must(os.Remove(filepath.Join(w.dir, "a.go")))
				w.git("checkout", "a.go")
			}
			w.wantWriters("a.go", "1111....")
			w.wantCommitted("a.go")
			if got := w.blame("a.go").Matches[0].Subject; got != "Add the café" {
				t.Errorf("the subject is %q", got)
			}
		})
	}
}

func TestCleanFilters(t *testing.T) {
	for name, c := range map[string]struct {
		clean                string
		committed, afterEdit string // for each line, "c" if it has a commit and "." if not
	}{
		"white space":   {"expand", "cccc", "cccc."},
		"a word":        {"sed s/percent/share/", "cccc", "...c."},
		"every line":    {"tr a-z n-za-m", "cccc", "...c."},
		"dropped lines": {"grep -v //", ".ccc", ".ccc."},
		"moved lines":   {"sed -n '1h;1!p;$g;$p'", ".ccc", ".ccc."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			mark := filepath.Join(t.TempDir(), "ran")
			w.save(".gitattributes", "*.go filter=x\n")
			w.git("config", "filter.x.clean", "touch '"+mark+"'; "+c.clean)
			w.write(1, "a.go", coupon)
			w.commit("Add")
			w.must(os.Remove(mark))
			check := func(want string, wantCaveat bool) {
				t.Helper()
				a, got := w.blame("a.go"), ""
				for _, m := range a.Matches {
					got += strings.Repeat(map[bool]string{true: "c", false: "."}[m.Commit != ""], len(m.Text))
				}
				if got != want || strings.Contains(a.Reason, `filter "x"`) != wantCaveat {
					t.Errorf("got %s, not %s: %q", got, want, a.Reason)
				}
			}
			check(c.committed, c.committed != "cccc")
			if c.committed == "cccc" {
				w.wantWriters("a.go", "1111")
			}
			w.save("a.go", coupon+"const byHand = 1\n")
			check(c.afterEdit, true)
			if _, err := os.Stat(mark); err == nil {
				t.Error("the filter ran")
			}
		})
	}
}

func TestWorkingTreeEncoding(t *testing.T) {
	const text = "// Le café est à moitié prix.\n" + coupon
	for encoding, encode := range map[string]func(rune) []byte{
		"UTF-16LE":   func(r rune) []byte { return []byte{byte(r), 0} },
		"ISO-8859-1": func(r rune) []byte { return []byte{byte(r)} },
	} {
		w := newWorld(t)
		w.save(".gitattributes", "*.go working-tree-encoding="+encoding+"\n")
		w.write(1, "a.go", text)
		var encoded []byte
		for _, r := range text {
			encoded = append(encoded, encode(r)...)
		}
		w.save("a.go", string(encoded))
		w.wantWriters("a.go", "11111")
		w.commit("Add")
		w.wantWriters("a.go", "11111")
		w.wantCommitted("a.go")
		if got := w.blame("a.go").Content; got != text {
			t.Errorf("%s was read as %q", encoding, got)
		}
	}
}

func TestCommitMessageInAnotherEncoding(t *testing.T) {
	w := newWorld(t)
	w.git("config", "i18n.commitEncoding", "ISO-8859-1")
	w.save("message", "Caf\xe9\n")
	w.git("commit", "--allow-empty", "-F", "message")
	w.run(1, "git commit -qm Café", "")
	if m := w.wantCommitter("HEAD", "1", Proven); m.Subject != "Café" {
		t.Errorf("the subject is %q", m.Subject)
	}
}

func TestRemoteWrittenAsAnAlias(t *testing.T) {
	w := newWorld(t)
	w.git("config", "url.https://example.com/.insteadOf", "ex:")
	w.git("remote", "add", "origin", "ex:a/shop")
	w.folder = "/another/clone"
	w.write(1, "a.go", coupon)
	w.run(1, "git push", "To https://example.com/a/shop\n")
	w.wantWriters("a.go", "1111")
}

func TestPartialCloneIsExplainedAndNeverFetches(t *testing.T) {
	w := newWorld(t)
	w.git("config", "uploadpack.allowFilter", "true")
	w.write(1, "a.go", coupon)
	w.commit("Add")
	w.edit(2, "", voucher)
	w.run(2, "git commit -m More", w.commit("More"))
	w.clone("--filter=blob:none")
	objects := w.git("count-objects", "-v")

	q := w.index.Query(t.Context(), w.dir, w)
	_, err := q.File(filepath.Join(w.dir, "a.go"), 0, 0)
	_ = q.Close() // it may have the same failure
	if !errors.Is(err, git.ErrPartialClone) {
		t.Fatalf("blaming a file gave %v", err)
	}
	a := w.ask(func(q *Query) (*Answer, error) { return q.Commit("HEAD") })
	if names(a.Matches[0].CommittedBy) != "2" || !strings.Contains(a.Reason, "partial clone") {
		t.Errorf("blaming a commit gave %+v", a)
	}
	if w.git("count-objects", "-v") != objects {
		t.Error("objects were fetched")
	}

	advice := strings.Split(err.Error(), "`")[1]
	w.git(strings.Fields(advice)[1:]...)
	w.wantWriters("a.go", "22221111")
}

func TestRepositoryOfAnotherUserGetsGitsAdvice(t *testing.T) {
	program, err := exec.LookPath("git")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("it needs a shell script in front of Git")
	}
	w, bin := newWorld(t), t.TempDir()
	id := strings.TrimSpace(w.git("rev-parse", "HEAD"))
	script := "#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 exec '" + program + "' \"$@\"\n"
	w.must(os.WriteFile(filepath.Join(bin, "git"), []byte(script), 0o700))
	t.Setenv("PATH", bin)
	for _, a := range []*Answer{w.blame("README.md"), w.ask(func(q *Query) (*Answer, error) { return q.Commit(id) })} {
		if !strings.Contains(a.Reason, "git config --global --add safe.directory "+w.dir) || strings.Contains(a.Reason, "not in a Git") {
			t.Errorf("the reason is %q", a.Reason)
		}
	}
}

// Past a few commits of other repositories, Git's files rule out the rest. They must never rule out one of ours.
func TestOurCommitIsFoundAmongManyOthers(t *testing.T) {
	for name, store := range map[string]func(w *world){
		"loose":  func(*world) {},
		"packed": func(w *world) { w.git("gc", "-q") },
		"shared": func(w *world) {
			clone := filepath.Join(w.TempDir(), "clone")
			w.git("clone", "-q", "--shared", ".", clone)
			w.dir, _ = filepath.EvalSymlinks(clone)
		},
		"worktree": func(w *world) {
			tree := filepath.Join(w.TempDir(), "tree")
			w.git("worktree", "add", "-q", tree)
			w.dir, _ = filepath.EvalSymlinks(tree)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.folder = "/another/clone"
			w.write(1, "a.go", coupon)
			w.run(1, "git commit -am Coupons", w.commit("Coupons"))
			for i := range 60 {
				w.run(1, "git commit -am Other", fmt.Sprintf("[main %07x] Other\n", 0xa000000+i))
			}
			store(w)
			w.wantWriters("a.go", "1111")
		})
	}
}
