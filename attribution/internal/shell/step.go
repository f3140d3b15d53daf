package shell

import (
	"path"
	"slices"
	"strings"
)

// Step is one simple command of a script, as far as can be told without running it.
type Step struct {
	words     []string // without wrappers such as sudo, and without the options before Git's subcommand
	Folder    string   // empty if unknown
	Input     string   // literal text on its standard input
	Writes    []Write
	Ran       bool // it certainly ran, if the script started
	Succeeded bool // it certainly succeeded
}

// A Write is text that a step sends to a file.
type Write struct {
	File, Text string
	Appends    bool
}

// Program names the step's program, with its subcommand if it is Git.
func (s *Step) Program() string {
	if len(s.words) == 0 {
		return ""
	}
	name := strings.TrimSuffix(path.Base(s.words[0]), ".exe")
	if name == "git" && len(s.words) > 1 {
		return "git " + s.words[1]
	}
	return name
}

// Arguments returns the words after the program and Git's subcommand.
func (s *Step) arguments() []string {
	return s.words[min(len(s.words), 1+strings.Count(s.Program(), " ")):]
}

// Operands returns the arguments that do not start with a dash.
func (s *Step) Operands() []string {
	return slices.DeleteFunc(slices.Clone(s.arguments()), func(word string) bool { return strings.HasPrefix(word, "-") })
}

// Words returns the program and its arguments.
func (s *Step) Words() []string { return s.words }

// Has reports whether any of these is one of the step's words.
func (s *Step) Has(options ...string) bool {
	return slices.ContainsFunc(s.words, func(word string) bool { return slices.Contains(options, word) })
}

// Option returns the first value of an option, whose short form may end a cluster such as -am.
func (s *Step) Option(short, long string) string {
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

// Discards returns the files and folders whose uncommitted changes a step throws away.
func (s *Step) Discards() []string {
	operands := slices.DeleteFunc(s.Operands(), func(word string) bool { return word == "HEAD" })
	switch program := s.Program(); {
	case program == "git reset":
		if s.Has("--hard") && len(operands) == 0 {
			return []string{"."}
		}
	case program == "git checkout":
		if s.Has("--") && s.arguments()[0] == "--" || len(operands) == 1 && (s.Has("--") || operands[0] == ".") {
			return operands
		}
	case len(s.Operands()) == len(s.arguments()) || program == "rm" && s.arguments()[0] == "-f":
		return operands
	}
	return nil
}

// unwrap drops programs that only run another, and the options before Git's subcommand.
func (s *Step) unwrap() {
	for len(s.words) > 1 {
		switch first := s.words[0]; {
		case first == "env", first == "command", first == "sudo", first == "nohup", strings.Contains(first, "="):
			s.words = s.words[1:]
		case first == "timeout":
			s.words = s.words[2:]
		case !strings.HasPrefix(s.Program(), "git -"):
			return
		case len(s.words) > 2 && (s.words[1] == "-C" || s.words[1] == "-c"):
			if s.words[1] == "-C" {
				s.Folder = Resolve(s.Folder, s.words[2])
			}
			s.words = slices.Delete(s.words, 1, 3)
		default:
			if ContainsAny(s.words[1], "--git-dir", "--work-tree") {
				s.Folder = ""
			}
			s.words = slices.Delete(s.words, 1, 2)
		}
	}
}
