package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"ctx/cmd/ctx/sample"
	"ctx/engine/enginetest"

	"github.com/rogpeppe/go-internal/testscript"
)

// programs are the commands that this binary stands in for, on the tests' PATH.
var programs = map[string]func(){"ctx": ctxProgram, "stall": stall}

func TestMain(m *testing.M) { testscript.Main(emulated{m}, programs) }

// TestScripts runs each file of testdata/script as a person at a shell would, in a fresh home.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			env.Setenv("TZ", "UTC")
			// A script that wants a daemon started for it empties this.
			env.Setenv("CTX_NO_DAEMON", "1")
			env.Defer(func() { enginetest.StopDaemons(env.WorkDir) })
			return os.MkdirAll(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"sample":     copySample,
			"capture":    capture,
			"status":     expectStatus,
			"eventually": eventually,
			"append":     appendFile,
		},
	})
}

// copySample puts the demo's history where the agents would keep it.
func copySample(ts *testscript.TestScript, _ bool, _ []string) {
	for from, to := range map[string]string{"projects": ".claude/projects", "sessions": ".codex/sessions"} {
		dir, err := fs.Sub(sample.Files, from)
		ts.Check(err)
		ts.Check(os.CopyFS(filepath.Join(ts.Getenv("HOME"), to), dir))
	}
}

// capture NAME REGEXP sets a variable to the first group that matches in stdout.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s in stdout", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// status CODE PROGRAM ARGS… runs a program and expects that exit status.
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], err)
	}
}

// append FROM TO adds one file to the end of another.
func appendFile(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(ts.ReadFile(args[1])+ts.ReadFile(args[0])), 0o600))
}
