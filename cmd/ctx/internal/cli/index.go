package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) indexCommand() *cobra.Command {
	cmd := a.command(&cobra.Command{Use: "index", Short: "Show how complete the indexes are"}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			return a.printStatus(ctx, e, (*render.Printer).Index)
		},
	})
	cmd.AddCommand(a.indexModeCommand(), a.indexWaitCommand(), a.indexRebuildCommand())
	return cmd
}

func (a *app) indexModeCommand() *cobra.Command {
	var mode string
	return a.command(&cobra.Command{
		Use:       "mode [auto|manual]",
		Short:     "Show or set whether ctx keeps itself up to date",
		ValidArgs: []string{"auto", "manual"},
		Args:      cobra.MatchAll(mayTake("a mode"), onlyChoices),
	}, action{
		check: func(args []string) error {
			mode = strings.Join(args, "")
			return nil
		},
		run: func(ctx context.Context, e *engine.Engine) (err error) {
			if mode == "" {
				mode, err = e.Mode(ctx)
			} else {
				err = e.SetMode(ctx, mode)
			}
			if err != nil {
				return err
			}
			return emit(a, struct {
				Mode string `json:"mode"`
			}{mode}, func(p *render.Printer) { p.Linef("%s", mode) })
		},
	})
}

func (a *app) indexWaitCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "wait",
		Short: "Wait until all history is imported and in every index",
		Long:  "Wait until all history is imported and in every index. The work is done here, not at the daemon's low priority.",
	}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := e.Wait(ctx); err != nil {
				return err
			}
			return a.printStatus(ctx, e, (*render.Printer).Index)
		},
	})
}

func (a *app) indexRebuildCommand() *cobra.Command {
	var only string
	cmd := a.command(&cobra.Command{
		Use:   "rebuild",
		Short: "Build the indexes again from the stored records",
		Long:  "Build the indexes again from the stored records. It needs neither the agents' files nor the network.",
	}, action{
		check: func([]string) error { return engine.ValidateProduct(only) },
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := e.Rebuild(ctx, only); err != nil {
				return err
			}
			return a.printStatus(ctx, e, (*render.Printer).Index)
		},
	})
	cmd.Flags().StringVar(&only, "only", "", "lexical, semantic or attribution")
	return cmd
}
