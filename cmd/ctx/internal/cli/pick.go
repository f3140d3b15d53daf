package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ctx/cmd/ctx/internal/picker"
	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
	"ctx/engine/record"
)

func (a *app) pickCommand() *cobra.Command {
	var o resumeOptions
	var state picker.State
	cmd := &cobra.Command{
		Use:   "pick [QUERY...]",
		Short: "Search sessions as you type, and resume or read one",
		Long: `Search this project's sessions as you type, with a preview.

Enter resumes the session, Ctrl-O reads it, Ctrl-Y prints its id, and Tab switches to all projects.
If the output is captured, Enter prints the id too.`,
		Example: `  ctx pick migration
  ctx pick --in codex
  ctx export --session "$(ctx pick)"`,
		Args: cobra.ArbitraryArgs,
	}
	o.addFlags(cmd)
	cmd.Flags().StringVar(&o.Provider, "provider", "", "only this `agent`'s sessions")
	cmd.Flags().BoolVar(&state.AllProjects, "all-projects", false, "start with the sessions of all projects")
	return a.command(cmd, action{
		check: func(args []string) error {
			state.Query = strings.Join(strings.Fields(render.Clean(strings.Join(args, " "))), " ")
			return a.checkPick(o)
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := a.fill(ctx, e); err != nil {
				return err
			}
			return a.pick(ctx, e, state, o)
		},
	})
}

// checkPick needs a terminal on stderr, where the screen is drawn so that stdout can be captured.
func (a *app) checkPick(o resumeOptions) error {
	if err := engine.CheckResumeAgent(o.In); err != nil {
		return err
	}
	if keys, ok := a.stdin.(*os.File); !ok || !term.IsTerminal(int(keys.Fd())) || !isTerminal(a.stderr) || isRunByAgent() {
		return errors.New("picking a session needs a person at a terminal; find its id with `ctx search` or `ctx list sessions`, and run `ctx resume ID`")
	}
	return nil
}

func (a *app) pick(ctx context.Context, e *engine.Engine, state picker.State, o resumeOptions) error {
	opts := picker.Options{Provider: o.Provider, Accepts: "resume", DataRoot: a.dataRoot, Colour: os.Getenv("NO_COLOR") == "", Input: a.stdin, Output: a.stderr}
	onlyID := !isTerminal(a.stdout) && !o.print && a.format != "json" // an agent would have nowhere to draw
	if onlyID {
		opts.Accepts = "choose"
	}
	a.progress.end()
	a.progress.quiet = true // it would draw over the screen
	for {
		outcome, err := picker.Run(ctx, e, state, opts)
		id := outcome.Choice.ID
		switch {
		case err != nil:
			return err
		case outcome.Action == picker.Cancel:
			return errReported
		case outcome.Action == picker.Read:
			if err := a.readPicked(ctx, e, outcome); err != nil {
				return err
			}
			state = outcome.State
		case outcome.Action == picker.PrintID || onlyID:
			return emit(a, pickedID{id}, func(p *render.Printer) { p.Linef("%s", id.Short()) })
		default:
			o.ID = id.String()
			return a.resume(ctx, e, o)
		}
	}
}

type pickedID struct {
	ID record.ID `json:"ctx_session_id"`
}

// readPicked shows a whole session on the terminal, and returns when the person has read it.
func (a *app) readPicked(ctx context.Context, e *engine.Engine, picked picker.Outcome) error {
	reader := &app{stdout: a.stderr, stderr: a.stderr, dataRoot: a.dataRoot, format: "text", wraps: true, mask: a.mask, staysInPager: true}
	req := engine.ShowRequest{ID: picked.Choice.ID.String(), Mode: engine.Full, Diffs: true}
	highlighted := req
	highlighted.Query = picked.Sought
	err := reader.paged(func(w io.Writer) error {
		return e.ShowSessionPages(ctx, req, func(page engine.Page) error { return reader.writePage(w, highlighted, page) })
	})
	if err != nil && !errors.Is(err, syscall.EPIPE) {
		return err
	}
	if pagerCommand(true) == nil {
		a.advise(func(p *render.Printer) { p.Printf(render.Bold, "Enter goes back. ") })
		_, _ = bufio.NewReader(a.stdin).ReadString('\n') // at the end of input, it goes back too
	}
	return nil
}
