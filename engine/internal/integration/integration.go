// Package integration connects coding agents to ctx: it adds the MCP server and hooks to
// their settings, and a skill to their skills. It changes only its own entry,
// and leaves every other byte of a file as it was.
package integration

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"ctx/engine/internal/fault"
	"ctx/engine/provider"
	"ctx/segment/storage/vfs"
)

// The kinds of integration.
const (
	MCP    = "mcp"
	Skills = "skills"
	Hooks  = "hooks" // installed only when asked for by name
)

// Verb is what to do.
type Verb string

// The verbs.
const (
	Install Verb = "install"
	Status  Verb = "status"
	Remove  Verb = "remove"
)

// State is how an integration stands.
type State string

// The states.
const (
	Absent    State = "not installed"
	Installed State = "installed"
	Outdated  State = "outdated" // it is ours, and Install would change it
	Unknown   State = "unknown"  // see the problem
)

// Request is one run over the agents.
type Request struct {
	Verb    Verb
	Kinds   []string // none for the server and the skill
	Agents  []string // names, or "all"; none for those that are found
	Command []string // that starts the server
	DryRun  bool
}

// Result is one integration of one agent.
type Result struct {
	Agent   string `json:"agent"`
	Name    string `json:"name"`
	Kind    string `json:"kind"`
	Path    string `json:"path"`
	State   State  `json:"state"`            // afterwards
	Changed bool   `json:"changed"`          // or would be, in a dry run
	Shared  bool   `json:"shared,omitempty"` // other agents read this file too
	Problem string `json:"problem,omitempty"`
}

// Agents returns the names that a Request takes, but for "all".
func Agents() (names []string) {
	for _, a := range agentsIn(provider.Env{}) {
		names = append(names, a.name)
	}
	return names
}

// Validate checks the request without touching a file.
func (r Request) Validate() error {
	names := append([]string{"all"}, Agents()...)
	for _, name := range r.Agents {
		if !slices.Contains(names, name) {
			return fault.New(fault.ErrInvalid, "invalid agent: %q is not one of %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}

func (r Request) includes(a agent) bool {
	if len(r.Agents) > 0 {
		return slices.Contains(r.Agents, a.name) || slices.Contains(r.Agents, "all")
	}
	return r.Verb == Status || a.isPresent()
}

func (r Request) wants(kind string) bool { return len(r.Kinds) == 0 || slices.Contains(r.Kinds, kind) }

// Run does a request. Trouble with one agent's file is in its result, and does not stop the others.
func Run(ctx context.Context, req Request) ([]Result, error) {
	home, err := os.UserHomeDir()
	if err = cmp.Or(req.Validate(), err); err != nil {
		return nil, err
	}
	return run(ctx, req, agentsIn(provider.Env{Home: home, GOOS: runtime.GOOS, Getenv: os.Getenv}))
}

func run(ctx context.Context, req Request, all []agent) ([]Result, error) {
	results := []Result{}
	skills := map[string]Result{} // by folder, since agents share them
	for _, a := range all {
		if err := ctx.Err(); err != nil {
			return results, err
		}
		if !req.includes(a) {
			continue
		}
		add := func(r Result) {
			r.Agent, r.Name = a.name, a.title
			results = append(results, r)
		}
		if req.wants(MCP) {
			add(applyToServer(req, a))
		}
		if req.wants(Skills) {
			if _, done := skills[a.skills]; !done {
				sharers := slices.DeleteFunc(slices.Clone(all), func(other agent) bool { return other.skills != a.skills })
				skills[a.skills] = applyToSkill(req, a.skills, sharers)
			}
			add(skills[a.skills])
		}
		if hooks, ok := hooksResult(req, a); ok {
			add(hooks)
		}
	}
	return results, nil
}

func applyToServer(req Request, a agent) Result {
	r := Result{Kind: MCP, Path: a.settings}
	if err := r.apply(req, a.edit); err != nil {
		return r.failed(err)
	}
	return r
}

func (r Result) failed(err error) Result {
	r.State, r.Changed, r.Problem = Unknown, false, err.Error()
	return r
}

// editor returns a file's text with our entry for command, or without one if
// command is nil. Text that is already so comes back unchanged.
type editor func(text []byte, command []string) ([]byte, error)

var errForeign = errors.New("what it has under the name ctx is not ours; rename or remove that")

func (r *Result) apply(req Request, edit editor) error {
	path := r.Path
	if target, err := filepath.EvalSymlinks(path); err == nil { // a file kept with the user's dotfiles stays linked
		path = target
	}
	stored, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text := bytes.TrimPrefix(stored, []byte("\ufeff"))
	if bytes.IndexByte(text, 0) >= 0 {
		return errors.New("it is not UTF-8, so the agent cannot read it either")
	}
	with, err := edit(text, req.Command)
	if err != nil {
		return err
	}
	without, err := edit(text, nil)
	if err != nil {
		return err
	}
	r.State = Outdated
	if bytes.Equal(text, with) {
		r.State = Installed
	} else if bytes.Equal(text, without) {
		r.State = Absent
	}
	want, state := with, Installed
	if req.Verb == Remove {
		want, state = without, Absent
	}
	r.Changed = req.Verb != Status && r.State != state
	if !r.Changed || req.DryRun {
		return nil
	}
	r.State = state
	if r.Kind == Skills && len(want) == 0 {
		defer os.Remove(filepath.Dir(r.Path)) // unless the user has put more in it
		return os.Remove(r.Path)
	}
	return replace(path, slices.Concat(stored[:len(stored)-len(text)], want))
}

// replace writes a file in one step, and keeps its mode.
func replace(path string, data []byte) error {
	before, missing := os.Stat(path)
	if missing == nil && before.Mode()&0o200 == 0 {
		return errors.New("it is read-only")
	}
	if _, err := os.Readlink(path); err == nil {
		return errors.New("it is a link to nothing")
	}
	if err := (vfs.OS{}).MkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	if err := vfs.WriteFile(vfs.OS{}, path, bytes.NewReader(data)); err != nil || missing != nil {
		return err
	}
	return os.Chmod(path, before.Mode().Perm())
}

// isOurs reports a command line that starts this server, wherever ctx was then.
// Other programs have an `mcp serve` too.
func isOurs(command []string) bool {
	at := slices.Index(command, "mcp")
	return at > 0 && at+1 < len(command) && command[at+1] == "serve" && slices.ContainsFunc(command[:at], isCtx)
}

// isCtx reports a path that seems to be this program's.
func isCtx(program string) bool {
	name := filepath.Base(program)
	self, _ := os.Executable()
	return strings.Contains(strings.ToLower(name), "ctx") || name == filepath.Base(os.Args[0]) || name == filepath.Base(self)
}
