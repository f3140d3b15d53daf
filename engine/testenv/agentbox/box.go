// Package agentbox runs real coding agents for a test, against a scripted model,
// in a scratch home with no network. It drives the program tools/agents/box of the
// shared test data, which needs Linux and root. The agents come from PATH.
//
//	box := agentbox.New(t, agentbox.BuildCtx(t))
//	agent := agentbox.Claude()
//	box.Ask(agent, "fix the test", agent.Shell("go test ./..."))
//	found := box.Ctx("search", "--init", "fix")
package agentbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"ctx/engine/testenv"
)

// runLimit ends an agent that hangs.
const runLimit = 3 * time.Minute

// Box is one home folder with one Git repository. It keeps its files between runs.
type Box struct {
	Home    string
	Project string // where commands start

	t       testing.TB
	dir     string
	program string // tools/agents/box
	bin     string // holds ctx
	path    string // PATH inside it
	scripts map[string][]Step
}

// BuildCtx compiles ctx and returns the folder that holds it.
func BuildCtx(t testing.TB) (bin string) {
	t.Helper()
	bin = t.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin, "ctx/cmd/ctx").CombinedOutput(); err != nil {
		t.Fatalf("building ctx: %v\n%s", err, out)
	}
	return bin
}

// Require ends a test that lacks an agent or the box. In CI that is a failure, and elsewhere a skip.
func Require(t testing.TB, agents ...Agent) {
	t.Helper()
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		testenv.Missing(t, errors.New("the agents' box needs Linux and root"))
	}
	testenv.Shared(t, "tools", "agents", "box")
	for _, agent := range agents {
		if _, err := exec.LookPath(agent.Program); err != nil {
			testenv.Missing(t, err)
		}
	}
}

// New returns an empty box, whose ctx is in the folder bin.
func New(t testing.TB, bin string) *Box {
	t.Helper()
	Require(t)
	dir := t.TempDir()
	b := &Box{
		Home: filepath.Join(dir, "home"), Project: filepath.Join(dir, "project"),
		t: t, dir: dir, program: testenv.Shared(t, "tools", "agents", "box"),
		bin: bin, path: bin + ":" + os.Getenv("PATH"), scripts: map[string][]Step{},
	}
	if err := os.Mkdir(b.Project, 0o700); err != nil {
		t.Fatal(err)
	}
	// Codex runs commands in a login shell, which sets a PATH of its own.
	b.WriteFile(filepath.Join(b.Home, ".bash_profile"), "export PATH="+Quote(b.path)+"\n")
	b.Run(":") // makes the repository, and the agents' settings for the model
	return b
}

// WriteFile creates a file and the folders above it.
func (b *Box) WriteFile(path, text string) {
	b.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		b.t.Fatal(err)
	}
}

// Output is what a run printed.
type Output struct{ Stdout, Stderr string }

// Run runs shell commands in the box. All that they start ends with them. A failure ends the test.
func (b *Box) Run(commands string) Output {
	b.t.Helper()
	return b.run(append(os.Environ(), "PATH="+b.path), b.program, b.dir, commands)
}

// Ctx runs ctx on the box's files. It is much quicker than Run, since it starts no model.
func (b *Box) Ctx(args ...string) Output {
	b.t.Helper()
	return b.run([]string{"HOME=" + b.Home, "PATH=" + b.path, "CTX_NO_DAEMON=1"}, filepath.Join(b.bin, "ctx"), args...)
}

func (b *Box) run(env []string, program string, args ...string) Output {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.t.Context(), runLimit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = env, b.Project, &stdout, &stderr
	if err := cmd.Run(); err != nil {
		b.t.Fatalf("%s: %v\n%s%s", cmd, err, &stdout, &stderr)
	}
	return Output{stdout.String(), stderr.String()}
}

// Script has the model answer with some tool calls, one after another, and then
// with "answerword" and the name. It returns the trigger, which a prompt must hold.
// Each turn of a session needs a name of its own. The model follows the last trigger
// that it sees, even one that a tool's result quotes from another session.
func (b *Box) Script(name string, steps ...Step) (trigger string) {
	b.t.Helper()
	b.scripts[name] = append([]Step{}, steps...)
	text, err := json.Marshal(b.scripts)
	if err != nil {
		b.t.Fatal(err)
	}
	b.WriteFile(filepath.Join(b.dir, "steps.json"), string(text))
	return "SCRIPT:" + name
}

// Answer is a word in the model's answer to Ask.
const Answer = "answerwordask"

// Ask runs a new session of one turn, in which the model makes those tool calls.
func (b *Box) Ask(agent Agent, prompt string, steps ...Step) Output {
	b.t.Helper()
	return b.Run(agent.Command(prompt + " " + b.Script("ask", steps...)))
}

// LastRequest returns the JSON that an agent last sent to the model with its
// tools. It holds the conversation as the model saw it, tool results included.
func (b *Box) LastRequest() string {
	b.t.Helper()
	log, err := os.ReadFile(filepath.Join(b.dir, "requests.jsonl"))
	if err != nil {
		b.t.Fatal(err)
	}
	var last []byte
	for line := range bytes.Lines(log) {
		if bytes.Contains(line, []byte(`"tools": [{`)) { // a request for a title has none
			last = line
		}
	}
	return string(last)
}

// Quote makes a text one word for the shell.
func Quote(text string) string {
	quoted, _ := syntax.Quote(text, syntax.LangBash) // fails only on a NUL
	return quoted
}
