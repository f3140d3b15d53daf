package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

// app is one run of the program: its streams and the flags that every command has.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	program string // this executable, to run as the daemon; empty for none

	dataRoot, format          string
	json, quiet, reveal, init bool

	started  bool // the arguments were good
	madeRoot bool // by --init, in this run
	wraps    bool // its text is wrapped at a terminal
	progress progress
	mask     func(string) string // the engine's, once there is one
	// staysInPager keeps even a short text in the pager, as the picker would draw over it.
	staysInPager bool
	handOver     func() error // set by a command that ends by starting another program
}

func (a *app) addGlobalFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&a.dataRoot, "data-root", "", "keep data in this `folder` (default $CTX_DATA_ROOT, or ~/.ctx)")
	flags.StringVar(&a.format, "format", "text", "text or json")
	flags.BoolVar(&a.json, "json", false, "short for --format json")
	flags.BoolVar(&a.quiet, "quiet", false, "print no progress or advice")
	flags.BoolVar(&a.reveal, "reveal", false, "leave credentials unmasked")
	flags.BoolVar(&a.init, "init", false, "create the data root if there is none")
}

// action is what a command does, in two steps so that a usage error touches no storage.
type action struct {
	formats  []string                  // besides text and json
	check    func(args []string) error // optional
	detached bool                      // it has no use for a data root, and run gets no engine
	run      func(ctx context.Context, e *engine.Engine) error
}

// command gives cmd its action. Unless cmd says otherwise, it takes no arguments.
func (a *app) command(cmd *cobra.Command, act action) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = takesNothing
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := a.checkGlobals(cmd, act.formats); err != nil {
			return err
		}
		if act.check != nil {
			if err := act.check(args); err != nil {
				return err
			}
		}
		a.started = true
		a.wraps = a.format == "text" && printsProse(cmd)
		a.progress = progress{out: a.stderr, quiet: a.quiet}
		if act.detached {
			return act.run(cmd.Context(), nil)
		}
		go engine.Mask("") // readies the rules on another core, while this one opens the store
		e, err := engine.Open(a.engineOptions())
		if err != nil {
			return err
		}
		a.mask = e.Mask
		if a.reveal {
			e = e.Reveal()
		}
		// Not closed: the process ends with the command, and that unmaps everything faster.
		if a.init {
			if a.madeRoot, err = e.Init(cmd.Context()); err != nil {
				return err
			}
		}
		began := time.Now()
		err = act.run(cmd.Context(), e)
		count(e, cmd, err, time.Since(began))
		e.AfterRead(cmd.Context())
		if err == nil && a.handOver != nil {
			return a.handOver()
		}
		return err
	}
	return cmd
}

func (a *app) engineOptions() engine.Options {
	opts := engine.Options{DataRoot: a.dataRoot, Progress: a.progress.update, Version: version}
	opts.Warn = func(err error) { a.advise(func(p *render.Printer) { p.Warning(err) }) }
	if a.program != "" {
		opts.DaemonCommand = a.daemonCommandLine
	}
	return opts
}

// namesRoot reports that the user chose the data root, so a command that runs elsewhere must be told of it.
func (a *app) namesRoot() bool { return a.dataRoot != "" || os.Getenv("CTX_DATA_ROOT") != "" }

func (a *app) checkGlobals(cmd *cobra.Command, formats []string) error {
	if a.json && cmd.Flags().Changed("format") && a.format != "json" {
		return fmt.Errorf("--json contradicts --format %s", a.format)
	}
	if a.json {
		a.format = "json"
	}
	formats = append([]string{"text", "json"}, formats...)
	if !slices.Contains(formats, a.format) {
		return fmt.Errorf("invalid format: %q is not one of %s", a.format, strings.Join(formats, ", "))
	}
	if cmd.Flags().Changed("data-root") && a.dataRoot == "" {
		return errors.New("--data-root is empty")
	}
	if limit := cmd.Flags().Lookup("limit"); limit != nil && limit.Changed && limit.Value.String() == "0" {
		return errors.New("--limit must be at least 1")
	}
	return nil
}

// group returns a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	cmd.AddCommand(commands...)
	return strictGroup(cmd)
}

// strictGroup makes a missing or unknown subcommand a usage error, which cobra does not.
func strictGroup(cmd *cobra.Command) *cobra.Command {
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(*cobra.Command, []string) error {
		return fmt.Errorf("%s needs one of: %s", cmd.CommandPath(), subcommandNames(cmd))
	}
	return cmd
}

// write prints what draw adds to a printer.
func (a *app) write(to io.Writer, draw func(*render.Printer)) error {
	a.progress.end()
	p := &render.Printer{Colour: os.Getenv("NO_COLOR") == "" && isTerminal(to), Width: a.widthOf(to), DataRoot: a.dataRoot, Mask: a.mask}
	draw(p)
	text := p.String()
	if text == "" {
		return nil
	}
	_, err := io.WriteString(to, text)
	return err
}

// emit prints a command's result in the format that was asked for.
func emit[T any](a *app, result T, draw func(*render.Printer)) error {
	if a.format == "json" {
		a.progress.end()
		return render.JSON(a.stdout, result)
	}
	return a.write(a.stdout, draw)
}

// advise prints to stderr, unless --quiet.
func (a *app) advise(draw func(*render.Printer)) {
	if !a.quiet {
		_ = a.write(a.stderr, draw) // advice is not worth failing for
	}
}

// fill imports history into a root that --init has just made, for a command that reads it.
func (a *app) fill(ctx context.Context, e *engine.Engine) error { return a.fillNewRoot(ctx, e, false) }

func (a *app) fillNewRoot(ctx context.Context, e *engine.Engine, complete bool) error {
	if !a.madeRoot {
		return nil
	}
	report, err := e.Fill(ctx, complete)
	if err == nil && report.Sources == 0 {
		a.advise((*render.Printer).NoHistory)
	}
	return err
}

// beforeReading is fill for a command that never refreshes. In a sandbox it says how old the history is.
func (a *app) beforeReading(ctx context.Context, e *engine.Engine) error {
	if err := a.fill(ctx, e); err != nil {
		return err
	}
	f, err := e.Freshness(ctx)
	a.advise(func(p *render.Printer) { p.Freshness(f) })
	return err
}
