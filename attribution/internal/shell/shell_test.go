package shell

import (
	"fmt"
	"strings"
	"testing"
)

// describe gives each step as "program@folder", with "?" if it may not have run, and then its writes.
func describe(steps []Step) string {
	var words []string
	for _, s := range steps {
		word := s.Program() + "@" + s.Folder
		if !s.Ran {
			word += "?"
		}
		for _, w := range s.Writes {
			word += fmt.Sprintf(">%s=%q", w.File, w.Text)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestRead(t *testing.T) {
	for script, want := range map[string]string{
		"ls -l":                            "",
		"git commit -m 'never closed":      "",
		"cd docs && git add .":             "cd@/a git add@/a/docs",
		"(cd docs); git add .":             "cd@/a git add@/a",
		"cd $X; git add .":                 "cd@/a git add@",
		"sudo env A=1 git -c x=y -C b log": "git log@/a/b",
		"make && git push; ls":             "make@/a git push@/a? ls@/a",
		"if x; then git push; fi":          "x@/a? git push@/a?",
		"F=b; echo hi >$F":                 `@/a echo@/a>b="hi\n"`,
		"cat <<'E' | tee b\n$X\nE":         `cat@/a tee@/a>b="$X\n"`,
		"cat <<E >b\n$X\nE":                `cat@/a>b="\x00\n"`,
		`printf '%s\n' x y >b`:             `printf@/a>b="x\ny\n"`,
		"sh -c 'git push'":                 "git push@/a sh@/a",
	} {
		if got := describe(Read(script, "/a", true)); got != want {
			t.Errorf("%q gave %s, not %s", script, got, want)
		}
	}
}

func TestOption(t *testing.T) {
	for _, options := range []string{"-m Add", "-am Add", "-mAdd", "--message=Add", "--message Add", "-m \"$(cat <<'E'\nAdd\nE\n)\""} {
		if got := Read("git commit "+options, "/a", true)[0].Option("m", "--message"); got != "Add" {
			t.Errorf("%s gave %q", options, got)
		}
	}
}

func TestResolve(t *testing.T) {
	for _, c := range [][3]string{{"/a", "../b", "/b"}, {"/a", `c:\x\y`, "C:/x/y"}, {"", "b", ""}, {"/a", "b" + Unknown, ""}} {
		if got := Resolve(c[0], c[1]); got != c[2] {
			t.Errorf("%q in %q is %q", c[1], c[0], got)
		}
	}
}
