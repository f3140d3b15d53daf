package git

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func TestReadsARealRepository(t *testing.T) {
	dir := t.TempDir()
	run := func(arguments ...string) {
		cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=t", "-c", "user.email=t@example.com"}, arguments...)...)
		cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %s", arguments, out)
		}
	}
	commit := func(name, content, subject string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		run("add", "-A")
		run("commit", "-m", subject)
	}
	const oldName, name, text = "old name", "café", "one\ntwo\nthree\nfour\n"
	run("init")
	commit(oldName, text, "Start")
	run("mv", oldName, name)
	commit(name, text+"++ 5\n", "Rename\nand add")

	r, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	head := r.Commit("HEAD")
	if head.Subject != "Rename and add" || r.Commit("--all") != nil {
		t.Errorf("HEAD is %+v", head)
	}
	changes, err := r.Changes(head)
	want := []*Change{{Origin{Commit: head, Path: name, Parent: head.Parents[0], ParentPath: oldName}, [][2]int{{5, 1}}}}
	if err != nil || !reflect.DeepEqual(changes, want) {
		t.Errorf("the changes are %+v, %v", changes, err)
	}
	if got := r.FormerNames(name); !slices.Equal(got, []string{oldName}) {
		t.Errorf("the former names are %q", got)
	}
	blame := r.Blame(name, 5, WorkingFile)
	newer, older := <-blame.Ranges, <-blame.Ranges
	if blame.Wait() != nil || newer.First != 5 || newer.Origin.Commit.ID != head.ID || older.Count != 4 || older.Origin.Path != oldName {
		t.Errorf("the ranges are %+v and %+v", newer, older)
	}
}

func TestOpenOutsideARepository(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	if _, err := Open(t.Context(), dir); !errors.Is(err, ErrNoRepository) {
		t.Errorf("got %v", err)
	}
}
