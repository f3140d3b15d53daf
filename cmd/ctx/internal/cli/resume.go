package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/picker"
	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

// resumeOptions are the flags of `resume` and `pick`.
type resumeOptions struct {
	engine.ResumeRequest
	print bool
}

func (o *resumeOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.In, "in", "", "go on in this `agent`, such as claude, codex or gemini")
	flags.BoolVar(&o.Here, "here", false, "work in this folder, not the session's")
	flags.BoolVar(&o.print, "print", false, "prepare all, and print the command in place of running it (as --json does)")
}

func (a *app) resumeCommand() *cobra.Command {
	var o resumeOptions
	cmd := &cobra.Command{
		Use:   "resume [ID]",
		Short: "Go on with a session, in its own agent or another",
		Long: `Start an agent on a session, in the session's folder. With no ID, pick one.

If the agent no longer has the transcript, ctx puts it back. For another agent it writes a new
transcript or a brief, with credentials masked. It makes only new files, and says which.`,
		Example: `  ctx resume 3fa9c2d1e0b4
  ctx resume 3fa9c2d1e0b4 --in codex
  ctx resume 3fa9c2d1e0b4 --here --print`,
		Args: mayTake("a session's id"),
	}
	o.addFlags(cmd)
	cmd.Flags().StringVar(&o.Provider, "provider", "", "the `agent` that the session is of")
	addTeamFlag(cmd.Flags(), &o.Team)
	return a.command(cmd, action{
		check: func(args []string) error {
			if len(args) == 0 && !o.Team {
				return a.checkPick(o)
			}
			o.ID = strings.Join(args, "")
			return o.Validate()
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := a.fill(ctx, e); err != nil {
				return err
			}
			if o.ID == "" {
				return a.pick(ctx, e, picker.State{}, o)
			}
			return a.resume(ctx, e, o)
		},
	})
}

func (a *app) resume(ctx context.Context, e *engine.Engine, o resumeOptions) error {
	o.Installed = !o.print && a.format != "json"
	plan, err := e.Resume(ctx, o.ResumeRequest)
	if err != nil {
		return err
	}
	if a.format == "json" {
		return emit(a, plan, nil)
	}
	tell := (*render.Printer).Resuming
	if a.quiet { // a write into an agent's folder is never passed over
		tell = (*render.Printer).Written
	}
	if err := a.write(a.stderr, func(p *render.Printer) { tell(p, plan) }); err != nil {
		return err
	}
	if o.print {
		return emit(a, plan, func(p *render.Printer) { p.ResumeCommand(plan) })
	}
	a.handOver = func() error { return startAgent(plan) }
	return nil
}

// startAgent gives the terminal to the agent, and returns only if that cannot be started.
func startAgent(plan engine.ResumePlan) error {
	// The program is looked up first, or an entry of PATH such as "." would mean the session's folder.
	program, err := exec.LookPath(plan.Command[0])
	if err == nil {
		err = os.Chdir(plan.Cwd)
	}
	if err == nil {
		err = os.Setenv("PWD", plan.Cwd)
	}
	if err == nil {
		err = become(program, plan)
	}
	return fmt.Errorf("cannot start %s: %w", plan.Command[0], err)
}
