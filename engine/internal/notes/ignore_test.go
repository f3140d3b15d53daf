package notes

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The twin of the walk is Git itself.
func TestGitignoreAgreesWithGit(t *testing.T) {
	root := resolved(t.TempDir())
	git := func(args ...string) (string, error) {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = root, []string{"HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		return string(out), err
	}
	if _, err := git("init"); err != nil {
		t.Skip(err)
	}
	write := func(name, text string) {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	for _, dir := range []string{"", "x/", "x/y/", "y/", "y/x/x/"} {
		for _, name := range []string{"a.md", "b.md", "{a}.md", "#c.md"} {
			write(dir+name, "")
		}
	}
	patterns := strings.Split(`*.md,!a.md,/a.md,x,x/,/x,!x/,**/x,x/**,x/*,x/**/a.md,[ab].md,[!a].md,?.md,{a}.md,\#c.md,#c.md,b.md  ,y/x,*,!*/,**/y/*.md,a**,!/y`, ",")
	rapid.Check(t, func(t *rapid.T) {
		for _, file := range []string{".gitignore", "x/.gitignore"} {
			write(file, strings.Join(rapid.SliceOfN(rapid.SampledFrom(patterns), 0, 3).Draw(t, file), "\r\n"))
		}
		listed, err := git("ls-files", "--others", "--exclude-standard", "*.md")
		var got []string
		for _, f := range (Walk{MaxDepth: 9, MaxFiles: 99, Gitignore: true}).walk(t.Context(), root, root, new(Report)) {
			got = append(got, f.name)
		}
		slices.Sort(got)
		if err != nil || !slices.Equal(got, strings.Fields(listed)) {
			t.Fatalf("kept %q; Git keeps %q (%v)", got, listed, err)
		}
	})
}
