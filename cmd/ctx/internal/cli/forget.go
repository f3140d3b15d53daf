package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) forgetCommand() *cobra.Command {
	var req engine.ForgetRequest
	var fromStdin, yes bool
	cmd := a.command(&cobra.Command{
		Use:   "forget",
		Short: "Erase sessions, a workspace, a text or a credential for good",
		Long: `Erase sessions, a workspace's sessions, every occurrence of a text, or a credential, from the store, the indexes and
the data root's snapshots. No import or restore brings them back. It says first what will go.
The agents' own files, and backups outside the data root, are not changed.`,
		Example: `  ctx forget --session 3f2a9c1b77d0
  ctx forget --workspace ~/clients/acme
  ctx forget --text-from-stdin < leaked-key.txt
  ctx forget --secret 9c41e07ab2d5`,
	}, action{
		check: func([]string) error {
			if fromStdin {
				input := &io.LimitedReader{R: a.stdin, N: 4 * engine.MaxForgetText}
				text, err := io.ReadAll(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
				if err != nil {
					return err
				}
				if input.N == 0 {
					return fmt.Errorf("the text to forget may have at most %d bytes", engine.MaxForgetText)
				}
				req.Text = string(text) + "\n" // so that no text is still a text, and too short
			}
			return req.Validate()
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			plan, err := e.PlanForget(ctx, req)
			if err != nil {
				return err
			}
			isText := fromStdin || req.Secret != ""
			answers := a.stdin
			if fromStdin && !yes {
				answers = a.keyboard()
			}
			if err := a.confirm(yes, answers, func(p *render.Printer) { p.ForgetPlan(plan, isText) }); err != nil {
				return err
			}
			if err := e.Forget(ctx, plan); err != nil {
				return err
			}
			return emit(a, plan, func(p *render.Printer) { p.Forgot(plan, isText, req.Workspace != "") })
		},
	})
	cmd.Flags().StringArrayVar(&req.Sessions, "session", nil, "this session and its sub-agents, by `id`; repeatable")
	cmd.Flags().StringVar(&req.Workspace, "workspace", "", "this `project`'s sessions and notes so far: a path, . or its name")
	cmd.Flags().BoolVar(&fromStdin, "text-from-stdin", false, "this text, wherever it occurs, in any case or spacing")
	cmd.Flags().StringVar(&req.Secret, "secret", "", "this credential, by its `id` in ctx secrets")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}
