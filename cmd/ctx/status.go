package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/render"
	"ctx/engine"
)

// observe prints a part of the status.
func (a *app) observe(e *engine.Engine, draw func(*render.Printer, engine.Status)) error {
	status, err := e.Status()
	if err != nil {
		return err
	}
	return emit(a, status, func(p *render.Printer) { draw(p, status) })
}

func (a *app) statusCommand() *cobra.Command {
	return a.command(&cobra.Command{Use: "status", Short: "Show what ctx holds, and any source that it could not read"}, action{
		run: func(_ context.Context, e *engine.Engine) error { return a.observe(e, (*render.Printer).Status) },
	})
}

func (a *app) sourcesCommand() *cobra.Command {
	var all bool
	cmd := a.command(&cobra.Command{Use: "sources", Short: "Show which agents' history was found, and where"}, action{
		run: func(_ context.Context, e *engine.Engine) error {
			sources, err := e.Sources()
			if err != nil {
				return err
			}
			return emit(a, struct {
				Sources []engine.AgentSources `json:"sources"`
			}{sources}, func(p *render.Printer) { p.Sources(sources, all) })
		},
	})
	cmd.Flags().BoolVar(&all, "all", false, "also show the agents and places that have none")
	return cmd
}

func (a *app) indexCommand() *cobra.Command {
	cmd := a.command(&cobra.Command{Use: "index", Short: "Show how complete the indexes are"}, action{
		run: func(_ context.Context, e *engine.Engine) error { return a.observe(e, (*render.Printer).Index) },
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
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
	}, action{
		check: func(args []string) error {
			mode = strings.Join(args, "")
			return nil
		},
		run: func(ctx context.Context, e *engine.Engine) (err error) {
			if mode == "" {
				mode, err = e.Mode()
			} else if err = e.SetMode(mode); err == nil && mode == "manual" {
				_, err = e.StopDaemon(ctx) // it would stop by itself, but a moment later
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
			return a.observe(e, (*render.Printer).Index)
		},
	})
	cmd.Flags().StringVar(&only, "only", "", "lexical, semantic or attribution")
	return cmd
}
