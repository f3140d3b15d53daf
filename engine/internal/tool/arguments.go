package tool

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"
)

// A key is the meaning of an argument, which agents spell in many ways.
type key uint8

const (
	keyOther key = iota
	keyCommand
	keyCommands
	keyDir
	keyPath
	keyOld
	keyNew
	keyContent
	keyEdits
	keyPatch
	keyChanges
	keyMovedTo
	keyAnchor // where content is inserted
	keyDryRun
	keyEverywhere
	keySubject
	keyCount
)

func keyOf(name string) key {
	var buffer [32]byte
	switch string(fold(buffer[:0], name)) {
	case "command", "cmd", "commandline", "script":
		return keyCommand
	case "commands":
		return keyCommands
	case "workdir", "cwd", "directory", "dirpath", "workingdirectory", "workingdir":
		return keyDir
	case "path", "filepath", "file", "filename", "targetfile", "absolutepath", "notebookpath", "relativeworkspacepath",
		"paths", "filepaths", "files":
		return keyPath
	case "oldstring", "oldstr", "oldtext", "targetcontent", "search", "before", "old", "find":
		return keyOld
	case "newstring", "newstr", "newtext", "newsource", "replacementcontent", "replace", "inserttext",
		"after", "code", "codeedit", "new":
		return keyNew
	case "content", "contents", "filetext", "codecontent", "text", "filecontent", "initialcontent":
		return keyContent
	case "edits", "replacements", "replacementchunks", "edit", "patches", "strreplaceentries", "insertlineentries":
		return keyEdits
	case "patch", "patchtext", "input", "diff", "unifieddiff":
		return keyPatch
	case "changes":
		return keyChanges
	case "movepath":
		return keyMovedTo
	case "insertbefore", "insertafter", "lineoffset":
		return keyAnchor
	case "replaceall", "allowmultiple":
		return keyEverywhere
	case "dryrun":
		return keyDryRun
	case "pattern", "query", "url":
		return keySubject
	}
	return keyOther
}

// arguments holds a call's values by their meaning.
type arguments [keyCount]gjson.Result

func isJSON(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return text != "" && (text[0] == '{' || text[0] == '[' || text[0] == '"')
}

// read leaves out the values with the keys in skip, which spares unescaping them.
func read(text string, skip ...key) *arguments {
	var a arguments
	if !isJSON(text) {
		a[keyPatch] = gjson.Result{Type: gjson.String, Str: text}
		return &a
	}
	object := gjson.Parse(text)
	if object.Type == gjson.String {
		return read(object.Str, skip...)
	}
	var pairs []string // edits whose keys are numbered: old_str_1, new_str_1, …
	object.ForEachRaw(func(name, raw string) bool {
		k := keyOf(name)
		if slices.Contains(skip, k) {
			return true
		}
		value := gjson.Parse(raw)
		if k == keyOther && value.IsObject() && strings.ContainsAny(name, `/\`) {
			a[keyChanges] = object // a bare map from paths to changes
			return false
		}
		a[k] = value
		if n, numbered := strings.CutPrefix(name, "new_str_"); numbered {
			pairs = append(pairs, `{"old":`+cmp.Or(object.Get("old_str_"+n).Raw, `""`)+`,"new":`+value.Raw+"}")
		}
		return true
	})
	if pairs != nil {
		a[keyEdits] = gjson.Parse("[" + strings.Join(pairs, ",") + "]")
	}
	return &a
}

func (a *arguments) commands() (commands []Command) {
	scripts := texts(a[keyCommands])
	for _, item := range a[keyCommands].Array() {
		if words := texts(item.Get("command")); item.IsObject() && len(words) > 0 {
			scripts = append(scripts, script(append(words, texts(item.Get("args"))...)))
		}
	}
	if words := texts(a[keyCommand]); len(words) > 0 {
		scripts = append(scripts, script(words))
	}
	for _, s := range scripts {
		commands = append(commands, Command{Script: s, Dir: a[keyDir].Str})
	}
	return commands
}

// script turns a list of a program's arguments into the script that it amounts to.
func script(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	shell, option := strings.TrimSuffix(path.Base(words[0]), ".exe"), words[last-1]
	if (strings.HasSuffix(shell, "sh") || strings.HasSuffix(shell, "powershell")) &&
		(option == "-c" || option == "-lc" || option == "-Command") {
		return words[last]
	}
	if strings.HasPrefix(words[last], patchStart) {
		return words[0] + " <<'END_OF_PATCH'\n" + strings.TrimSuffix(words[last], "\n") + "\nEND_OF_PATCH"
	}
	for i, word := range words {
		if quoted, err := syntax.Quote(word, syntax.LangBash); err == nil {
			words[i] = quoted
		}
	}
	return strings.Join(words, " ")
}

func (a *arguments) paths() (paths []string) {
	seen := make(map[string]bool)
	add := func(path string) {
		if path != "" && !seen[path] {
			seen[path] = true
			paths = append(paths, path)
		}
	}
	for _, item := range a[keyPath].Array() {
		if item.IsObject() {
			item = read(item.Raw)[keyPath]
		}
		add(item.Str)
	}
	var changes []Edit
	if len(paths) == 0 {
		changes = a.edits()
	}
	for _, c := range a.commands() {
		if strings.Contains(c.Script, patchStart) {
			changes = append(changes, ParsePatch(c.Script)...)
		}
	}
	for _, e := range changes {
		add(e.Path)
		add(e.MovedTo)
	}
	return paths
}

func (a *arguments) edits() (list []Edit) {
	file := a[keyPath].Str
	switch {
	case a[keyDryRun].Bool():
	case a[keyChanges].IsObject():
		a[keyChanges].ForEach(func(name, change gjson.Result) bool {
			list = append(list, changed(name.Str, change)...)
			return true
		})
	case a[keyEdits].IsArray(), a[keyEdits].IsObject(), a[keyChanges].IsArray():
		for _, item := range append(a[keyEdits].Array(), a[keyChanges].Array()...) {
			part := read(item.Raw)
			e := Edit{Path: cmp.Or(part[keyPath].Str, file), Old: part[keyOld].Str, New: part[keyNew].Str, Everywhere: part[keyEverywhere].Bool()}
			if part[keyContent].Exists() && !part[keyOld].Exists() && !part[keyNew].Exists() {
				e.Kind, e.New = Write, part[keyContent].Str
			}
			list = append(list, e)
		}
	case a[keyNew].Type == gjson.String:
		list = []Edit{{Path: file, Old: a[keyOld].Str, New: a[keyNew].Str, Everywhere: a[keyEverywhere].Bool()}}
	case a[keyChanges].Type == gjson.String:
		list = []Edit{{Path: file, New: a[keyChanges].Str}}
	case strings.HasPrefix(strings.TrimLeft(a[keyContent].Str, "`\n"), "<<<<<<< SEARCH\n"):
		list = parseBlocks(file, a[keyContent].Str)
	case a[keyContent].Type == gjson.String && (a[keyOld].Exists() || a[keyAnchor].Exists()):
		list = []Edit{{Path: file, Old: a[keyOld].Str, New: a[keyContent].Str}}
	case a[keyContent].Type == gjson.String:
		list = []Edit{{Kind: Write, Path: file, New: a[keyContent].Str}}
	default:
		list = parsePatch(file, a[keyPatch].Str)
	}
	return slices.DeleteFunc(list, func(e Edit) bool { return e.Path == "" })
}

// changed reads one entry of a map from paths to {type, content} or {type, unified_diff, move_path}.
func changed(file string, change gjson.Result) []Edit {
	a := read(change.Raw)
	switch change.Get("type").Str {
	case "add":
		return []Edit{{Kind: Write, Path: file, New: a[keyContent].Str}}
	case "delete":
		return []Edit{{Kind: Delete, Path: file, Old: a[keyContent].Str}}
	}
	hunks := parsePatch(file, a[keyPatch].Str)
	if len(hunks) == 0 {
		hunks = []Edit{{}}
	}
	for i := range hunks {
		hunks[i].Path, hunks[i].MovedTo = file, a[keyMovedTo].Str
	}
	return hunks
}
