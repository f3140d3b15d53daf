package tool

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Recall says how much of a call's output comes from ctx reading history.
type Recall uint8

// The values of Recall.
const (
	NoRecall    Recall = iota
	SomeRecall         // a script runs ctx among other programs that print
	WholeRecall        // ctx prints it all, perhaps through a pipe
)

// Recalls tells whether a call runs ctx itself to read history, as a command or as an MCP tool.
func Recalls(name, arguments string) Recall {
	if !strings.Contains(name, "ctx") && !strings.Contains(arguments, "ctx") {
		return NoRecall
	}
	if IsOwn(name) {
		return WholeRecall
	}
	if calls := InnerCalls(name, arguments); len(calls) > 0 {
		return programRecalls(calls)
	}
	if !runs(name) {
		return NoRecall
	}
	var ours, others bool
	for _, command := range read(arguments).commands() {
		found := scanScript(command.Script)
		ours = ours || len(found.calls) > 0
		others = others || found.others
	}
	switch {
	case !ours:
		return NoRecall
	case others:
		return SomeRecall
	}
	return WholeRecall
}

// WithoutRecalls returns the scripts of a call, less the commands in them that run ctx.
func WithoutRecalls(name, arguments string) string {
	if calls := InnerCalls(name, arguments); len(calls) > 0 {
		return programWithoutRecalls(calls)
	}
	var rest strings.Builder
	for _, command := range read(arguments).commands() {
		done := 0
		for _, call := range scanScript(command.Script).calls {
			rest.WriteString(command.Script[done:max(done, call.Start)])
			done = max(done, call.End)
		}
		rest.WriteString(command.Script[done:] + "\n")
	}
	return rest.String()
}

// IsOwn reports the name of a tool by which ctx's MCP server gives history.
// Agents put the server's name before the tool's, each in its own way, as in
// "mcp__ctx__search", "ctx.show_event" or "user-ctx-recap".
func IsOwn(name string) bool {
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("_-./:", r) })
	for len(words) > 0 && (words[0] == "mcp" || words[0] == "user") {
		words = words[1:]
	}
	switch strings.Join(words, " ") {
	case "ctx search", "ctx grep", "ctx show session", "ctx show event", "ctx recap", "ctx blame", "ctx changes", "ctx list sessions", "ctx ctx search":
		return true
	}
	return false
}

// scriptScan is what a shell script has to do with ctx.
type scriptScan struct {
	calls  []Span // the commands that run ctx to read history
	others bool   // another command may print too
}

func scanScript(script string) (found scriptScan) {
	if !strings.Contains(script, "ctx") {
		return scriptScan{others: true}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return scriptScan{others: true}
	}
	filters := map[*syntax.Stmt]bool{} // they only pass on what ctx printed
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if (node.Op == syntax.Pipe || node.Op == syntax.PipeAll) && runsCtx(node.X) && isFilter(node.Y) {
				filters[node.Y] = true
			}
		case *syntax.Stmt:
			return !filters[node]
		case *syntax.CallExpr:
			if callRecalls(node.Args) {
				found.calls = append(found.calls, Span{int(node.Pos().Offset()), min(len(script), int(node.End().Offset()))})
				return false
			}
			found.others = found.others || !isSilent(node.Args)
		}
		return true
	})
	slices.SortFunc(found.calls, func(a, b Span) int { return a.Start - b.Start })
	return found
}

// runsCtx reports a statement that runs ctx to read history, alone or at the head of a pipeline.
func runsCtx(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		return callRecalls(command.Args)
	case *syntax.BinaryCmd:
		return (command.Op == syntax.Pipe || command.Op == syntax.PipeAll) && runsCtx(command.X)
	}
	return false
}

// isFilter reports a simple command that prints what is piped into it, in some
// form. One that runs other commands, such as xargs, prints what those do.
func isFilter(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && call.Args[0].Lit() != "xargs"
}

// isSilent reports a command that prints no words, such as cd or `echo ---`.
func isSilent(words []*syntax.Word) bool {
	if len(words) == 0 { // only assignments
		return true
	}
	switch words[0].Lit() {
	case "cd", "true", ":", "sleep", "exit":
		return true
	case "echo":
		return len(words) == 1 || len(words) == 2 && words[1].Lit() != "" && strings.Trim(words[1].Lit(), "-=") == ""
	}
	return false
}

func readsHistory(command string) bool {
	switch command {
	case "search", "grep", "show", "list", "recap", "blame", "changes", "recover", "locate", "export", "resume":
		return true
	}
	return false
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
