package cli

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// terminalOf returns the terminal that a stream is shown on, or nil.
func terminalOf(stream io.Writer) *os.File {
	if p, ok := stream.(*pager); ok {
		return terminalOf(p.cmd.Stdout)
	}
	if f, ok := stream.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		return f
	}
	return nil
}

func isTerminal(stream io.Writer) bool { return terminalOf(stream) != nil }

// printsProse reports a command whose text is for reading. The lines of others may be copied, so they are not wrapped.
func printsProse(cmd *cobra.Command) bool {
	return slices.Contains(strings.Fields("setup search grep show recap blame list demo"), strings.Fields(cmd.CommandPath())[1])
}

// widthOf returns the columns to wrap to, or 0.
func (a *app) widthOf(stream io.Writer) int {
	if !a.wraps {
		return 0
	}
	terminal := terminalOf(stream)
	if terminal == nil {
		return 0
	}
	columns, _, _ := term.GetSize(int(terminal.Fd())) // 0 if it is unknown
	return columns
}

// isPersonReading reports that stdout is a terminal, and not one that an agent runs its commands in.
func (a *app) isPersonReading() bool { return isTerminal(a.stdout) && !isRunByAgent() }

// isRunByAgent knows the agents that run their commands in a terminal.
func isRunByAgent() bool {
	agents := []string{"GEMINI_CLI", "QWEN_CODE", "CURSOR_AGENT", "CODEX_THREAD_ID"}
	return slices.ContainsFunc(agents, func(name string) bool { return os.Getenv(name) != "" })
}
