package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) blameCommand() *cobra.Command {
	var req engine.BlameRequest
	var lines string
	command := func(use, needed, short string, take func(argument string) error) *cobra.Command {
		return a.command(&cobra.Command{Use: use, Short: short, Args: needs(needed)}, action{
			check: func(args []string) error { return cmp.Or(take(args[0]), req.Validate()) },
			run:   func(ctx context.Context, e *engine.Engine) error { return a.blame(ctx, e, req) },
		})
	}
	takeFile := func(argument string) error { return req.SetFile(argument, lines) }
	blame := command("blame PATH[:LINE]", "a file's path", "Find the session behind a line, a commit or a pull request", takeFile)
	blame.Long = `Find the session behind a line, a commit or a pull request.

"Written by" means that the session's own edit put the text in the file; "committed by", that its own
command made the commit. Where the evidence falls short, blame names nobody and says why.`
	blame.Example = `  ctx blame cart/cart.go:21
  ctx blame file cart/cart.go --lines 10:40
  ctx blame commit HEAD~2
  ctx blame pr 42`
	file := command("file PATH", "a file's path", "Who wrote a file's lines", takeFile)
	commit := command("commit SHA", "a commit's id or name", "Who made a commit, and who wrote its lines", func(name string) error {
		req.Commit = name
		return nil
	})
	pr := command("pr URL|NUMBER", "a pull request's URL or number", "Who created or merged a pull request, and its commits", func(name string) error {
		req.PR = name
		return nil
	})
	for _, cmd := range []*cobra.Command{blame, file} {
		cmd.Flags().StringVar(&lines, "lines", "", "only this line, or this `range` such as 10:40")
	}
	for _, cmd := range []*cobra.Command{commit, pr} {
		cmd.Flags().StringVar(&req.Repo, "repo", "", "a `folder` of the repository (default: this one)")
	}
	blame.AddCommand(file, commit, pr)
	return blame
}

func (a *app) blame(ctx context.Context, e *engine.Engine, req engine.BlameRequest) error {
	if err := a.fillNewRoot(ctx, e, true); err != nil {
		return err
	}
	blame, err := e.Blame(ctx, req)
	if err != nil {
		return err
	}
	return emit(a, blame, func(p *render.Printer) { p.Blame(blame) })
}
