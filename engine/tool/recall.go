package tool

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Recalls reports whether a call runs ctx itself to read history, as a command or as an MCP tool.
func Recalls(name, arguments string) bool {
	if before, tool, found := strings.Cut(name, "ctx"); found && (before == "" || isSeparator(before[len(before)-1])) {
		words := strings.FieldsFunc(tool, func(r rune) bool { return isSeparator(byte(r)) })
		if tool != "" && isSeparator(tool[0]) && slices.ContainsFunc(words, readsHistory) {
			return true
		}
	}
	if !strings.Contains(arguments, "ctx") || !runs(name) {
		return false
	}
	return slices.ContainsFunc(read(arguments).commands(), func(c Command) bool { return scriptRecalls(c.Script) })
}

func isSeparator(c byte) bool { return strings.IndexByte("_-./:", c) >= 0 }

func readsHistory(command string) bool {
	switch command {
	case "search", "show", "list", "recap", "blame", "locate", "export":
		return true
	}
	return false
}

func scriptRecalls(script string) (found bool) {
	if !strings.Contains(script, "ctx ") && !strings.Contains(script, "ctx.exe ") {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && callRecalls(call.Args) {
			found = true
		}
		return !found
	})
	return found
}

func callRecalls(words []*syntax.Word) bool {
	wrapped := false
	for i, word := range words {
		last, _ := word.Parts[len(word.Parts)-1].(*syntax.Lit)
		if last == nil {
			continue
		}
		switch last.Value[strings.LastIndexAny(last.Value, `/\`)+1:] {
		case "ctx", "ctx.exe":
			return readsHistory(subcommand(words[i+1:]))
		case "env", "timeout", "command", "exec", "nice", "xargs", "sudo":
			wrapped = true
		}
		if !wrapped {
			break
		}
	}
	return false
}

func subcommand(words []*syntax.Word) string {
	for i := 0; i < len(words); i++ {
		switch word := words[i].Lit(); {
		case word == "--data-root", word == "--format":
			i++
		case word != "" && word[0] != '-':
			return word
		}
	}
	return ""
}
