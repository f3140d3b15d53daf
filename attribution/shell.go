package attribution

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A step is one simple command of a script, as far as reading it can tell.
type step struct {
	words     []string // without wrappers and Git's own options
	folder    string   // empty if unknown
	input     string   // literal text on its standard input
	writes    []write
	reached   bool // it ran, if the script did
	succeeded bool // the script's success implies its own
}

// A write is text that a step sends to a file.
type write struct {
	file, text string
	appends    bool
}

// program names the step's program, with its subcommand if it is Git.
func (s *step) program() string {
	if len(s.words) == 0 {
		return ""
	}
	name := strings.TrimSuffix(path.Base(s.words[0]), ".exe")
	if name == "git" && len(s.words) > 1 {
		return "git " + s.words[1]
	}
	return name
}

func (s *step) arguments() []string {
	return s.words[min(len(s.words), 1+strings.Count(s.program(), " ")):]
}

func (s *step) operands() []string {
	return slices.DeleteFunc(slices.Clone(s.arguments()), func(word string) bool { return strings.HasPrefix(word, "-") })
}

func (s *step) has(options ...string) bool {
	return slices.ContainsFunc(s.words, func(word string) bool { return slices.Contains(options, word) })
}

// option returns the first value of an option, whose short form may end a cluster such as -am.
func (s *step) option(short, long string) string {
	words := s.arguments()
	for i, word := range words {
		if value, ok := strings.CutPrefix(word, long+"="); ok {
			return value
		}
		value, isShort := "", false
		if strings.HasPrefix(word, "-") {
			value, isShort = strings.CutPrefix(strings.TrimLeft(word[1:], "aqsnv"), short)
		}
		if isShort && value != "" {
			return value
		}
		if (isShort || word == long) && i+1 < len(words) {
			return words[i+1]
		}
	}
	return ""
}

// A shell follows a script without running it.
type shell struct {
	steps     []step
	folder    string
	variables map[string]string
	nested    bool // it is run by another script, and runs none itself
	strict    bool // set -e
	left      bool // an exit may have ended the script
}

// flow is what is known of a statement's fate.
type flow struct{ reached, succeeded bool }

// readScript is followScript for scripts that may have changed a file or used Git.
func readScript(script, folder string, succeeded, nested bool) []step {
	if !containsAny(script, "git", "gh ", "glab ", ">", "tee ", "mv ", "rm ", "patch", " -i", " -pi") {
		return nil
	}
	return followScript(script, folder, succeeded, nested)
}

func followScript(script, folder string, succeeded, nested bool) []step {
	if len(script) > largestScript {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	sh := shell{folder: folder, nested: nested, variables: map[string]string{}}
	if parts := strings.SplitN(folder, "/", 4); len(parts) > 2 && (parts[1] == "home" || parts[1] == "Users") {
		sh.variables["HOME"] = strings.Join(parts[:3], "/")
	}
	sh.list(file.Stmts, flow{true, succeeded})
	return sh.steps
}

func (sh *shell) list(statements []*syntax.Stmt, f flow) {
	for i, s := range statements {
		sh.statement(s, flow{f.reached && !sh.left, f.succeeded && !sh.left && (sh.strict || i == len(statements)-1)}, "")
		sh.left = sh.left || sh.strict && !f.succeeded && !harmless(sh.steps[max(0, len(sh.steps)-1):])
	}
}

// statement follows s, and returns what it prints.
func (sh *shell) statement(s *syntax.Stmt, f flow, input string) (output string) {
	f.succeeded = f.succeeded && !s.Negated && !s.Background
	f.reached = f.reached || f.succeeded
	input, output = sh.input(s, input), unknown
	folder := sh.folder
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		output = sh.call(c, f, input)
	case *syntax.BinaryCmd:
		output = sh.binary(c, f)
	case *syntax.Block:
		output = sh.group(c.Stmts, f)
	case *syntax.Subshell:
		variables := maps.Clone(sh.variables)
		output = sh.group(c.Stmts, f)
		sh.folder, sh.variables = folder, variables
	case *syntax.DeclClause:
		sh.assign(c.Args, f)
	case nil:
	default:
		sh.branches(c)
	}
	for _, r := range s.Redirs {
		appends := r.Op == syntax.AppOut || r.Op == syntax.AppAll
		if (appends || r.Op == syntax.RdrOut || r.Op == syntax.RdrAll || r.Op == syntax.RdrClob) && (r.N == nil || r.N.Value == "1") {
			if _, simple := s.Cmd.(*syntax.CallExpr); !simple || len(sh.steps) == 0 {
				sh.steps = append(sh.steps, step{folder: folder, reached: f.reached})
			}
			last := &sh.steps[len(sh.steps)-1]
			last.writes, output = append(last.writes, write{sh.word(r.Word), output, appends}), ""
		}
	}
	return output
}

func (sh *shell) group(statements []*syntax.Stmt, f flow) (output string) {
	for i, s := range statements {
		output += sh.statement(s, flow{f.reached && !sh.left, f.succeeded && i == len(statements)-1}, "")
	}
	return output
}

// branches follows a loop, condition or function, of which any part may not have run.
func (sh *shell) branches(c syntax.Command) {
	syntax.Walk(c, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.WordIter:
			delete(sh.variables, n.Name.Value)
		case *syntax.Stmt:
			folder := sh.folder
			sh.statement(n, flow{}, "")
			if sh.folder != folder {
				sh.folder = ""
			}
			return false
		}
		return true
	})
}

func (sh *shell) binary(c *syntax.BinaryCmd, f flow) string {
	first := len(sh.steps)
	switch c.Op {
	case syntax.AndStmt:
		output := sh.statement(c.X, f, "")
		return output + sh.statement(c.Y, flow{f.reached && harmless(sh.steps[first:]), f.succeeded}, "")
	case syntax.OrStmt:
		sh.statement(c.X, flow{reached: f.reached}, "")
		left := sh.left
		sh.statement(c.Y, flow{}, "")
		if harmless(sh.steps[first:min(first+1, len(sh.steps))]) {
			sh.left = left // as in cd x || exit
		}
		return unknown
	default:
		return sh.statement(c.Y, f, sh.statement(c.X, flow{reached: f.reached}, ""))
	}
}

// harmless reports whether steps are of the sort that all but never fail.
func harmless(steps []step) bool {
	return !slices.ContainsFunc(steps, func(s step) bool {
		switch s.program() {
		case "", "cd", "mkdir", "echo", "printf", "tee", "touch", "set", "true", "pwd", "git add":
			return false
		case "cat", "ls":
			return len(s.operands()) > 0
		}
		return true
	})
}

func (sh *shell) assign(assignments []*syntax.Assign, f flow) {
	for _, a := range assignments {
		if a.Name == nil {
			continue
		}
		value := sh.word(a.Value)
		if !f.reached || a.Append || a.Array != nil {
			value = unknown
		}
		sh.variables[a.Name.Value] = value
	}
}

func (sh *shell) call(c *syntax.CallExpr, f flow, input string) (output string) {
	s := step{folder: sh.folder, input: input, reached: f.reached, succeeded: f.succeeded}
	if len(c.Args) == 0 {
		sh.assign(c.Assigns, f)
	}
	for _, w := range c.Args {
		s.words = append(s.words, sh.word(w))
	}
	s.unwrap()
	output = unknown
	operands := s.operands()
	switch s.program() {
	case "cd", "pushd", "popd":
		sh.folder, output = "", ""
		if len(operands) == 1 {
			sh.folder = resolve(s.folder, operands[0])
		}
	case "set":
		sh.strict = sh.strict || len(s.words) > 1 && strings.HasPrefix(s.words[1], "-e")
	case "exit", "return":
		sh.left = true
	case "sh", "bash", "zsh":
		if len(s.words) == 3 && s.has("-c", "-lc") && known(s.words[2]) && f.reached && !sh.nested {
			sh.steps = append(sh.steps, readScript(s.words[2], s.folder, f.succeeded, true)...)
		}
	case ":":
		output = ""
	case "echo":
		output = echo(s.arguments())
	case "printf":
		output = printf(s.arguments())
	case "cat":
		if len(operands) == 0 {
			output = input
		}
	case "tee":
		for _, file := range operands {
			s.writes = append(s.writes, write{file, input, s.has("-a", "--append")})
		}
		output = input
	}
	sh.steps = append(sh.steps, s)
	return output
}

// unwrap drops programs that only run another, and the options before Git's subcommand.
func (s *step) unwrap() {
	for len(s.words) > 1 {
		switch first := s.words[0]; {
		case first == "env", first == "command", first == "sudo", first == "nohup", strings.Contains(first, "="):
			s.words = s.words[1:]
		case first == "timeout":
			s.words = s.words[2:]
		case !strings.HasPrefix(s.program(), "git -"):
			return
		case len(s.words) > 2 && (s.words[1] == "-C" || s.words[1] == "-c"):
			if s.words[1] == "-C" {
				s.folder = resolve(s.folder, s.words[2])
			}
			s.words = slices.Delete(s.words, 1, 3)
		default:
			if containsAny(s.words[1], "--git-dir", "--work-tree") {
				s.folder = ""
			}
			s.words = slices.Delete(s.words, 1, 2)
		}
	}
}
