package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) doctorCommand() *cobra.Command {
	var deep bool
	cmd := a.command(&cobra.Command{
		Use:   "doctor",
		Short: "Check the data root, and say how to fix what is wrong",
		Long:  "Check the data root, and say how to fix what is wrong. It changes nothing.\nIt exits 1 for damage or loss, and 0 when it has only advice.",
	}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			d, err := e.Doctor(ctx, deep)
			if err == nil {
				err = emit(a, render.Advised(d, a.dataRoot), func(p *render.Printer) { p.Diagnosis(d) })
			}
			if err == nil && !d.Healthy {
				return errReported
			}
			return err
		},
	})
	cmd.Flags().BoolVar(&deep, "deep", false, "verify every checksum")
	return cmd
}
