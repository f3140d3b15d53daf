// Package tool gives the neutral form of any agent's tool call: the commands
// that it runs, the edits that it makes and the text that it holds.
//
// It works from a call's name and verbatim arguments, by the conventions that
// agents share in naming tools and keys, so stored history gains from every
// improvement here. Arguments are JSON, or free text such as a patch.
package tool

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Call is what a tool call asks for, whether or not it then succeeded.
type Call struct {
	Commands []Command
	Edits    []Edit
}

// Command is a shell script.
type Command struct {
	Script string
	Dir    string // as given; empty for the session's working folder
}

// Edit is one change to a file. Old and New may share lines that only say where it goes.
type Edit struct {
	Kind       Kind
	Path       string // as given
	MovedTo    string
	Old, New   string
	Everywhere bool // each Old in the file is replaced
	Hunk       Hunk
}

// Hunk is what a patch says of an edit's place. It is zero for an edit that is not from a patch.
type Hunk struct {
	WholeLines bool   // Old and New are whole lines
	Line       int    // where they start once the hunks before are applied, from 1; 0 if it is not given
	Below      string // a line somewhere above them, if one is given
}

// Kind says what an Edit does.
type Kind uint8

// The kinds of edit.
const (
	Replace Kind = iota // New takes the place of Old
	Write               // New is the whole file
	Delete
)

// Parse returns the commands and edits of a call. Other calls have neither.
func Parse(name, arguments string) Call {
	if calls := InnerCalls(name, arguments); len(calls) > 0 {
		return parseProgram(calls)
	}
	if runs(name) {
		if commands := read(arguments).commands(); len(commands) > 0 {
			return Call{Commands: commands}
		}
	}
	if edits(name) {
		return Call{Edits: read(arguments).edits()}
	}
	return Call{}
}

// Paths returns the files that a call reads or changes, as given, each once.
func Paths(name, arguments string) []string {
	if calls := InnerCalls(name, arguments); len(calls) > 0 {
		return programPaths(calls)
	}
	if runs(name) && !strings.Contains(arguments, patchStart) {
		return nil
	}
	return read(arguments, keyOld, keyNew, keyContent).paths()
}

// Summary describes a call by its commands, or by its name and subject. It may
// be long: mask it, and then cut it.
func Summary(name, arguments string) string {
	if calls := InnerCalls(name, arguments); len(calls) > 0 {
		return programSummary(calls)
	}
	a := read(arguments, keyOld, keyNew, keyContent)
	if commands := a.commands(); runs(name) && len(commands) > 0 {
		scripts := make([]string, len(commands))
		for i, c := range commands {
			scripts[i] = c.Script
		}
		return "$ " + strings.Join(scripts, "; ")
	}
	subject := strings.TrimSpace(a[keySubject].Str + " " + strings.Join(a.paths(), " "))
	if subject == "" {
		subject = string(AppendText(nil, name, arguments))
	}
	return name + " " + subject
}

func named(name string, words ...string) bool {
	var buffer [64]byte
	folded := string(fold(buffer[:0], name))
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(folded, word) })
}

func runs(name string) bool {
	return named(name, "bash", "shell", "exec", "command", "terminal", "cmd", "process") || name == "run"
}

func edits(name string) bool {
	return named(name, "edit", "write", "create", "replace", "patch", "insert", "diff", "save", "filechange")
}

// fold appends name in small letters without separators, so that file_path is filePath.
func fold(dst []byte, name string) []byte {
	for _, c := range []byte(name) {
		if c != '_' && c != '-' {
			dst = append(dst, c|0x20)
		}
	}
	return dst
}

// texts returns a string, or the strings of a list.
func texts(value gjson.Result) (list []string) {
	for _, item := range value.Array() {
		if item.Str != "" {
			list = append(list, item.Str)
		}
	}
	return list
}
