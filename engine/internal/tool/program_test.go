package tool

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestAProgramIsReadAsItsCalls(t *testing.T) {
	const source = `const patch = "*** Begin Patch\n*** Add File: a.py\n+boil()\n*** End Patch";
await tools.apply_patch(patch);
const r = await tools.exec_command({cmd: "git commit -m \"Boil\"", workdir: "/w"}); text(r.output)`
	want := Call{Commands: []Command{{`git commit -m "Boil"`, "/w"}}, Edits: []Edit{{Kind: Write, Path: "a.py", New: "boil()\n", Hunk: Hunk{WholeLines: true}}}}
	if got := Parse("exec", source); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := Done("exec", source, `{"reported_apart":["apply_patch"]}`); !reflect.DeepEqual(got, Call{Commands: want.Commands}) {
		t.Errorf("less what was reported apart, it is %+v", got)
	}
	if got := Paths("exec", source); !slices.Equal(got, []string{"a.py"}) {
		t.Errorf("the paths are %q", got)
	}
	if got := Summary("exec", source); got != `apply_patch a.py; git commit -m "Boil"` {
		t.Errorf("the summary is %q", got)
	}
	if got := string(AppendText(nil, "exec", source)); !strings.Contains(got, "\n+boil()\n") || strings.Contains(got, "await") {
		t.Errorf("the text is %q", got)
	}
}

func TestAProgramMayRunCtx(t *testing.T) {
	const search = `text(await tools.mcp__ctx__search({query: "kettle"}));`
	const both = search + `text(await tools.exec_command({cmd: "make"}))`
	if Recalls("exec", search) != WholeRecall || Recalls("exec", both) != SomeRecall || WithoutRecalls("exec", both) != "make\n" {
		t.Errorf("got %v, %v and %q", Recalls("exec", search), Recalls("exec", both), WithoutRecalls("exec", both))
	}
}
