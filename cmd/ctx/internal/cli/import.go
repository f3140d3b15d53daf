package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) setupCommand() *cobra.Command {
	var semantic, wait, noDaemon bool
	var model string
	cmd := a.command(&cobra.Command{
		Use:   "setup",
		Short: "Create the data root and import your agents' history",
		Long: `Create the data root, find your agents and import their history. It is safe to repeat.

--semantic downloads a multilingual model (223 MB) from the Hugging Face hub, or from $HF_ENDPOINT.
A data root that has a model keeps it; --model changes it, and all history is then embedded again.
Nothing else in ctx uses the network.`,
		Example: `  ctx setup
  ctx setup --semantic --wait
  ctx setup --semantic --model multilingual
  ctx setup --semantic --model ~/models/e5-small-v2`,
	}, action{
		check: func([]string) error {
			if model != "" && !semantic {
				return errors.New("--model needs --semantic")
			}
			a.init = true
			return nil
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			report, err := e.Import(ctx, engine.ImportRequest{})
			if err == nil && semantic {
				err = e.InstallModel(ctx, model)
			}
			if err == nil {
				err = a.followImport(ctx, e, wait, noDaemon)
			}
			if err != nil {
				return err
			}
			return a.reportImport(ctx, e, report)
		},
	})
	cmd.Flags().BoolVar(&semantic, "semantic", false, "download the model for search by meaning")
	cmd.Flags().StringVar(&model, "model", "", "with --semantic: multilingual, english (90 MB), or a sentence model's hub `name` or folder")
	cmd.Flags().BoolVar(&wait, "wait", false, "also finish vectors and attribution before returning")
	cmd.Flags().BoolVar(&noDaemon, "no-daemon", false, "start no background process")
	return cmd
}

func (a *app) importCommand() *cobra.Command {
	var req engine.ImportRequest
	var all, noDaemon, yes bool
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
				return a.importBackup(ctx, e, from, yes, func() error { return a.followImport(ctx, e, all, noDaemon) })
			}
			report, err := e.Import(ctx, req)
			if err == nil {
				err = a.followImport(ctx, e, all, noDaemon)
			}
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
	cmd.Flags().BoolVar(&all, "all", false, "also finish vectors and attribution")
	cmd.Flags().BoolVar(&noDaemon, "no-daemon", false, "start no background process")
	return cmd
}

// followImport sees to what is derived: here if complete is set, and from then on by the daemon.
func (a *app) followImport(ctx context.Context, e *engine.Engine, complete, noDaemon bool) (err error) {
	if complete {
		err = e.Complete(ctx)
	}
	if err == nil && !noDaemon && e.WantsDaemon() {
		_, err = e.StartDaemon(ctx)
	}
	a.snapshotIfDue(ctx, e)
	return err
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
