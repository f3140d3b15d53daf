// Package shell works out what a shell script did, without running it.
//
// [Read] turns a script into steps, one for each simple command. It follows cd,
// variables, pipes and here-documents, so that a step knows its folder and the
// literal text that it wrote to a file. What only running the script would tell
// is marked as [Unknown].
package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A walker goes through a script in order, keeping track of its folder and variables.
type walker struct {
	steps         []Step
	folder        string
	variables     map[string]string
	nested        bool // the script is the argument of sh -c; any sh -c within it is not read
	strict        bool // set -e
	mayHaveExited bool // the script may have exited by now
}

// certainty says whether a statement is known to have run, and to have succeeded.
type certainty struct{ ran, succeeded bool }

// maxScriptSize is the size of the largest script that is parsed.
const maxScriptSize = 1 << 20

// Read returns the steps of a script that started in folder. succeeded says whether the
// script did. One that cannot have changed a file or used Git is skipped, and has no steps.
func Read(script, folder string, succeeded bool) []Step {
	if !mayMatter(script) {
		return nil
	}
	return followScript(script, folder, succeeded, false)
}

// Follow is Read for any script, even one that only reads files.
func Follow(script, folder string, succeeded bool) []Step {
	return followScript(script, folder, succeeded, false)
}

func mayMatter(script string) bool {
	return ContainsAny(script, "git", "gh ", "glab ", ">", "tee ", "mv ", "rm ", "patch", " -i", " -pi")
}

// Folders returns the folders that the steps of a script run in, and lastly the one where it starts.
func Folders(script, start string) (folders []string) {
	if !ContainsAny(script, "cd ", "pushd ", " -C ") {
		return []string{start}
	}
	for _, s := range followScript(script, start, true, false) {
		folders = append(folders, s.Folder)
	}
	return slices.Compact(append(folders, start))
}

// followScript returns the steps of a script, or none if it cannot be parsed.
func followScript(script, folder string, succeeded, nested bool) []Step {
	if len(script) > maxScriptSize {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	sh := walker{folder: folder, nested: nested, variables: map[string]string{}}
	if parts := strings.SplitN(folder, "/", 4); len(parts) > 2 && (parts[1] == "home" || parts[1] == "Users") {
		sh.variables["HOME"] = strings.Join(parts[:3], "/")
	}
	sh.list(file.Stmts, certainty{true, succeeded})
	return sh.steps
}

func (sh *walker) list(statements []*syntax.Stmt, f certainty) {
	for i, s := range statements {
		sh.statement(s, certainty{f.ran && !sh.mayHaveExited, f.succeeded && !sh.mayHaveExited && (sh.strict || i == len(statements)-1)}, "")
		sh.mayHaveExited = sh.mayHaveExited || sh.strict && !f.succeeded && !rarelyFail(sh.steps[max(0, len(sh.steps)-1):])
	}
}

// statement follows s, and returns what it prints.
func (sh *walker) statement(s *syntax.Stmt, f certainty, input string) (output string) {
	f.succeeded = f.succeeded && !s.Negated && !s.Background
	f.ran = f.ran || f.succeeded
	input, output = sh.input(s, input), Unknown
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
				sh.steps = append(sh.steps, Step{Folder: folder, Ran: f.ran})
			}
			last := &sh.steps[len(sh.steps)-1]
			last.Writes, output = append(last.Writes, Write{sh.word(r.Word), output, appends}), ""
		}
	}
	return output
}

func (sh *walker) group(statements []*syntax.Stmt, f certainty) (output string) {
	for i, s := range statements {
		output += sh.statement(s, certainty{f.ran && !sh.mayHaveExited, f.succeeded && i == len(statements)-1}, "")
	}
	return output
}

// branches follows a loop, condition or function, of which any part may not have run.
func (sh *walker) branches(c syntax.Command) {
	syntax.Walk(c, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.WordIter:
			delete(sh.variables, n.Name.Value)
		case *syntax.Stmt:
			folder := sh.folder
			sh.statement(n, certainty{}, "")
			if sh.folder != folder {
				sh.folder = ""
			}
			return false
		}
		return true
	})
}

func (sh *walker) binary(c *syntax.BinaryCmd, f certainty) string {
	first := len(sh.steps)
	switch c.Op {
	case syntax.AndStmt:
		output := sh.statement(c.X, f, "")
		return output + sh.statement(c.Y, certainty{f.ran && rarelyFail(sh.steps[first:]), f.succeeded}, "")
	case syntax.OrStmt:
		sh.statement(c.X, certainty{ran: f.ran}, "")
		left := sh.mayHaveExited
		sh.statement(c.Y, certainty{}, "")
		if rarelyFail(sh.steps[first:min(first+1, len(sh.steps))]) {
			sh.mayHaveExited = left // as in cd x || exit
		}
		return Unknown
	default:
		return sh.statement(c.Y, f, sh.statement(c.X, certainty{ran: f.ran}, ""))
	}
}

// rarelyFail reports whether steps are all commands that hardly ever fail.
func rarelyFail(steps []Step) bool {
	return !slices.ContainsFunc(steps, func(s Step) bool {
		switch s.Program() {
		case "", "cd", "mkdir", "echo", "printf", "tee", "touch", "set", "true", "pwd", "git add":
			return false
		case "cat", "ls":
			return len(s.Operands()) > 0
		}
		return true
	})
}

func (sh *walker) assign(assignments []*syntax.Assign, f certainty) {
	for _, a := range assignments {
		if a.Name == nil {
			continue
		}
		value := sh.word(a.Value)
		if !f.ran || a.Append || a.Array != nil {
			value = Unknown
		}
		sh.variables[a.Name.Value] = value
	}
}

func (sh *walker) call(c *syntax.CallExpr, f certainty, input string) (output string) {
	s := Step{Folder: sh.folder, Input: input, Ran: f.ran, Succeeded: f.succeeded}
	if len(c.Args) == 0 {
		sh.assign(c.Assigns, f)
	}
	for _, w := range c.Args {
		s.words = append(s.words, sh.word(w))
	}
	s.unwrap()
	output = Unknown
	operands := s.Operands()
	switch s.Program() {
	case "cd", "pushd", "popd":
		sh.folder, output = "", ""
		if len(operands) == 1 {
			sh.folder = Resolve(s.Folder, operands[0])
		}
	case "set":
		sh.strict = sh.strict || len(s.words) > 1 && strings.HasPrefix(s.words[1], "-e")
	case "exit", "return":
		sh.mayHaveExited = true
	case "sh", "bash", "zsh":
		if len(s.words) == 3 && s.Has("-c", "-lc") && Known(s.words[2]) && f.ran && !sh.nested && mayMatter(s.words[2]) {
			sh.steps = append(sh.steps, followScript(s.words[2], s.Folder, f.succeeded, true)...)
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
			s.Writes = append(s.Writes, Write{file, input, s.Has("-a", "--append")})
		}
		output = input
	}
	sh.steps = append(sh.steps, s)
	return output
}
