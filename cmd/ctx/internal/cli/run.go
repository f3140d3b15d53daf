// Package cli is ctx's command line. Each file is one command: it parses the
// arguments, calls package engine and prints through package render.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
	"ctx/segment/storage/vfs"
)

// version is set by the release build.
var version = "0.1.0-dev"

const (
	exitFailure = 1
	exitUsage   = 64
)

// Main runs the process's command line, and exits with its status.
func Main() {
	program, _ := os.Executable() // if it is unknown, no daemon can be started
	mainAs(program)
}

// mainAs is Main for a process that can be started again by running program.
func mainAs(program string) {
	vfs.OnFirstTemp = cleanUpOnSignal
	enableEscapes(os.Stdout)
	enableEscapes(os.Stderr)
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, program: program}
	os.Exit(a.run(context.Background(), os.Args[1:]))
}

type namedCommand struct {
	name string
	make func() *cobra.Command
}

func (a *app) commands() []namedCommand {
	return []namedCommand{
		{"setup", a.setupCommand},
		{"import", a.importCommand},
		{"search", a.searchCommand},
		{"grep", a.grepCommand},
		{"pick", a.pickCommand},
		{"show", a.showCommand},
		{"recap", a.recapCommand},
		{"web", a.webCommand},
		{"blame", a.blameCommand},
		{"changes", a.changesCommand},
		{"recover", a.recoverCommand},
		{"list", a.listCommand},
		{"projects", a.projectsCommand},
		{"resume", a.resumeCommand},
		{"team", a.teamCommand},
		{"locate", a.locateCommand},
		{"export", a.exportCommand},
		{"status", a.statusCommand},
		{"sources", a.sourcesCommand},
		{"notes", a.notesCommand},
		{"mcp", a.mcpCommand},
		{"hook", a.hookCommand},
		{"integrations", a.integrationsCommand},
		{"stats", a.statsCommand},
		{"index", a.indexCommand},
		{"daemon", a.daemonCommand},
		{"db", a.dbCommand},
		{"sync", a.syncCommand},
		{"doctor", a.doctorCommand},
		{"secrets", a.secretsCommand},
		{"forget", a.forgetCommand},
		{"demo", a.demoCommand},
	}
}

// rootCommand has all commands, unless only names one: making the rest is a twentieth of a search.
func (a *app) rootCommand(only string) *cobra.Command {
	root := &cobra.Command{
		Use:   "ctx",
		Short: "Keep and search the history of your coding agents",
		Long: `ctx keeps the history of your coding agents for good, and searches it by keyword and by meaning.

Exit status: 0 on success, no hits included; 64 for an unknown flag, command or bad value; 1 otherwise.`,
		Example: `  ctx setup
  ctx search "why did the push get rejected"
  ctx recap`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	a.addGlobalFlags(root)
	plainSwitches(root)
	commands := a.commands()
	if at := slices.IndexFunc(commands, func(c namedCommand) bool { return c.name == only }); at >= 0 {
		commands, root.CompletionOptions.DisableDefaultCmd = commands[at:at+1], true
	}
	for _, c := range commands {
		root.AddCommand(c.make())
	}
	if len(commands) > 1 {
		groupCommands(root)
	}
	return root
}

// run executes a command line and returns the exit status.
func (a *app) run(ctx context.Context, args []string) int {
	a.mask = engine.Mask
	first := ""
	if len(args) > 0 {
		first = args[0]
	}
	root := a.rootCommand(first)
	root.SetArgs(args)
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	if slices.Contains(args, "completion") && !root.CompletionOptions.DisableDefaultCmd {
		root.InitDefaultCompletionCmd()
		for _, shell := range strictGroup(subcommand(root, "completion")).Commands() {
			shell.Args = takesNothing
		}
	}
	if slices.Contains(args, "help") {
		root.InitDefaultHelpCmd()
		subcommand(root, "help").Args = func(_ *cobra.Command, topic []string) error {
			_, _, err := root.Find(topic)
			return err
		}
	}
	cmd, err := root.ExecuteContextC(ctx)
	awaitSignal()
	a.progress.end()
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return 0
	}
	if cmd.Name() == "hook" { // an agent must not stumble even over a bad command line
		fmt.Fprintln(a.stderr, "ctx:", render.Clean(a.mask(err.Error())))
		return 0
	}
	if errors.Is(err, errReported) {
		return exitFailure
	}
	failure, status := render.Explain(err, a.dataRoot), exitFailure
	if !a.started || failure.Code == render.CodeUsage {
		failure.Code, status = render.CodeUsage, exitUsage
		failure.Message = fmt.Sprintf("%s; see `%s --help`", strings.Join(strings.Fields(failure.Message), " "), cmd.CommandPath())
	}
	failure.Message = a.mask(failure.Message)
	if wantsJSON(args) {
		_ = render.JSON(a.stdout, struct { // there is nowhere left to report a failure to
			Error render.Failure `json:"error"`
		}{failure})
	} else {
		fmt.Fprintln(a.stderr, "ctx:", render.Clean(failure.Message))
	}
	return status
}

func subcommand(cmd *cobra.Command, name string) *cobra.Command {
	return cmd.Commands()[slices.IndexFunc(cmd.Commands(), func(c *cobra.Command) bool { return c.Name() == name })]
}

// errReported ends a command whose own output has said what failed.
var errReported = errors.New("reported")

// wantsJSON reads the arguments itself, because parsing stops at the first bad one.
func wantsJSON(args []string) bool {
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if arg == "--json" || strings.HasPrefix(arg, "--format=json") || i > 0 && args[i-1] == "--format" && strings.HasPrefix(arg, "json") {
			return true
		}
	}
	return false
}
