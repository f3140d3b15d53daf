package javascript

import (
	"strings"
	"testing"
)

var programs = []struct {
	source, want string
	doesMore     bool
}{
	{`const r = await tools.run({cmd: "a \"b\"\n", 'dir': '/w', ms: 10_000}); text(r.output)`, `run {"cmd":"a \"b\"\n","dir":"/w","ms":10000}`, false},
	{"const patch = \"*** A\\n\" + 'b\\u{e9}';\ntext(await tools.patch(patch));", "patch *** A\nbé", false},
	{"const d = '/w', cmd = `ls ${d}/\\`x\\``\nawait tools.run({cmd})", "run {\"cmd\":\"ls /w/`x`\"}", false},
	{"await tools.patch(String.raw`a\\n`); await tools.patch(['a', 'b'].join('\\n'))", "patch a\\n|patch a\nb", false},
	{`const [a, b] = await Promise.all([tools.run({cmd: "a"}), tools.run({cmd: "b"})])`, `run {"cmd":"a"}|run {"cmd":"b"}`, false},
	{`const all = ["a", "b"]; await Promise.all(all.map(async (cmd, i) => { return tools.run({cmd}) })); tools.end()`, `run {"cmd":"a"}|run {"cmd":"b"}|end {}`, false},
	{`for (const [n, c] of [["x", "a"], ["y", "b"]]) { const r = await tools.run({cmd: c}); text(n) }`, `run {"cmd":"a"}|run {"cmd":"b"}`, false},
	{`for (const c of [{cmd: "a"}, {cmd: "b"}]) text(await tools.run({cmd: c.cmd}));`, `run {"cmd":"a"}|run {"cmd":"b"}`, false},
	{"// tools.no({})\nconst s = 'tools.no({})', q = /['\"]/; /* tools.no() */ tools.run({cmd: 'a'})", `run {"cmd":"a"}`, false},
	{`tools.run({cmd: make(1, 2), dir: ok ? "a" : "b", ms: 5})`, `run {"cmd":null,"dir":null,"ms":5}`, true},
	{"tools.run({cmd: `git show ${r.output.trim()}`})", `run {"cmd":"git show ${r.output.trim()}"}`, true},
	{`tools.patch("a".replace("a", "b"))`, `patch `, true},
	{`tools.run("a " + JSON.stringify("b\n") + " " + f(1) + " c")`, `run a "b\n" ${unknown} c`, true},
	{`text(ALL_TOOLS.length)`, ``, true},
}

func TestCallsOf(t *testing.T) {
	for _, c := range programs {
		program := CallsOf("tools", c.source)
		var calls []string
		for _, call := range program.Calls {
			calls = append(calls, call.Name+" "+call.Arguments)
		}
		if got := strings.Join(calls, "|"); got != c.want || program.DoesMore != c.doesMore {
			t.Errorf("%s\n gives %s (does more: %v)\n  want %s", c.source, got, program.DoesMore, c.want)
		}
	}
}

func TestAProgramThatDescribesTooMuchIsCutShort(t *testing.T) {
	for _, source := range []string{
		`a = "xx";` + strings.Repeat(`a = a + a;`, 100),
		`a = [1, 2];` + strings.Repeat(`a = [a, a];`, 100),
		`a = [1, 2, 3, 4];` + strings.Repeat(`for (const b of a) {`, 30),
		strings.Repeat("[{a:", 100_000),
		strings.Repeat("`${", 100_000),
	} {
		program := CallsOf("tools", source+" tools.run(a)")
		if !program.DoesMore || len(program.Calls) > 1<<20 {
			t.Errorf("%.40s gives %d calls", source, len(program.Calls))
		}
	}
}

func FuzzCallsOf(f *testing.F) {
	for _, c := range programs {
		for end := range len(c.source) + 1 {
			if end%7 == 0 {
				f.Add(c.source[:end])
			}
		}
	}
	f.Fuzz(func(_ *testing.T, source string) { CallsOf("tools", source) })
}
