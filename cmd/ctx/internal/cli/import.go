package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) setupCommand() *cobra.Command {
	var req engine.SetupRequest
	cmd := a.command(&cobra.Command{
		Use:   "setup",
		Short: "Create the data root and import your agents' history",
		Long: `Create the data root, find your agents and import their history. It is safe to repeat.

--semantic downloads a multilingual model (223 MB) from the Hugging Face hub, or from $HF_ENDPOINT.
A data root that has a model keeps it; --model changes it, and all history is then embedded again.
Without --semantic, setup downloads nothing.`,
		Example: `  ctx setup
  ctx setup --semantic --wait
  ctx setup --semantic --model multilingual
  ctx setup --semantic --model ~/models/e5-small-v2`,
	}, action{
		check: func([]string) error {
			if req.Model != "" && !req.Semantic {
				return errors.New("--model needs --semantic")
			}
			return nil
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			report, err := e.Setup(ctx, req)
			if err != nil {
				return err
			}
			if err := a.reportImport(ctx, e, report); err != nil || a.quiet || a.format != "text" {
				return err
			}
			status, err := e.Status(ctx)
			if err != nil {
				return err
			}
			return a.write(a.stdout, func(p *render.Printer) { p.AfterSetup(status) })
		},
	})
	cmd.Flags().BoolVar(&req.Semantic, "semantic", false, "download the model for search by meaning")
	cmd.Flags().StringVar(&req.Model, "model", "", "with --semantic: multilingual, english (91 MB), or a sentence model's hub `name` or folder")
	cmd.Flags().BoolVar(&req.Complete, "wait", false, "also finish originals, vectors and attribution before returning")
	cmd.Flags().BoolVar(&req.NoDaemon, "no-daemon", false, "start no background process")
	return cmd
}

func (a *app) importCommand() *cobra.Command {
	var req engine.ImportRequest
	var then engine.FollowUp
	var yes bool
	var from string
	cmd := a.command(&cobra.Command{
		Use:   "import",
		Short: "Read what is new in your agents' history",
		Example: `  ctx import --all
  ctx import --path /mnt/old-laptop/home/.claude
  ctx import --from /mnt/usb/ctx-march`,
	}, action{
		check: func([]string) error {
			if from != "" && req != (engine.ImportRequest{}) {
				return errors.New("--from merges a whole backup, and takes no --path or --provider")
			}
			return req.Validate()
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			if from != "" {
				return a.importBackup(ctx, e, from, yes, then)
			}
			report, err := e.Update(ctx, req, then)
			if err != nil {
				return err
			}
			return a.reportImport(ctx, e, report)
		},
	})
	cmd.Flags().StringVar(&req.Provider, "provider", "", "only this `agent`; `ctx sources --all` lists them")
	cmd.Flags().StringVar(&req.Path, "path", "", "read this file, or search this folder; it is remembered")
	cmd.Flags().StringVar(&from, "from", "", "merge this `backup`, such as another machine's")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "with --from: do not ask before erasing what was forgotten there")
	cmd.Flags().BoolVar(&then.Complete, "all", false, "also finish originals, vectors and attribution")
	cmd.Flags().BoolVar(&then.NoDaemon, "no-daemon", false, "start no background process")
	return cmd
}

func (a *app) reportImport(ctx context.Context, e *engine.Engine, report engine.ImportReport) error {
	status, err := e.Status(ctx)
	if err != nil {
		return err
	}
	return emit(a, struct {
		engine.ImportReport
		engine.Status
	}{report, status}, func(p *render.Printer) { p.Import(report, status) })
}
