package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) projectsCommand() *cobra.Command {
	cmd := a.command(&cobra.Command{
		Use:   "projects",
		Short: "List the projects that your sessions worked in",
		Long: `List the projects that your sessions worked in, the latest first. A project is a repository with its
worktrees and clones, or a folder outside any. Where no evidence shows a folder's project, link it.`,
	}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := a.beforeReading(ctx, e); err != nil {
				return err
			}
			list, err := e.Projects(ctx)
			if err != nil {
				return err
			}
			return emit(a, list, func(p *render.Printer) { p.Projects(list) })
		},
	})
	cmd.AddCommand(a.linkCommand(), a.unlinkCommand())
	return cmd
}

func (a *app) linkCommand() *cobra.Command {
	var folder, to string
	return a.command(&cobra.Command{
		Use:   "link FOLDER PROJECT",
		Short: "Say that a folder's sessions belong to a project",
		Long: `Say that a folder's sessions belong to a project, which is a name, a path or a remote. The folder
need not exist any more. To join a repository that was renamed, give its old remote in place of a folder.`,
		Example: `  ctx projects link /workspace shop
  ctx projects link github.com/acme/old-name .`,
		Args: needs("a folder", "a project"),
	}, action{
		check: func(args []string) error {
			folder, to = args[0], args[1]
			return notEmpty(args)
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			linked, err := e.LinkProject(ctx, folder, to)
			if err != nil {
				return err
			}
			list := engine.ProjectList{Projects: []engine.Project{linked}}
			return emit(a, list, func(p *render.Printer) { p.Projects(list) })
		},
	})
}

func (a *app) unlinkCommand() *cobra.Command {
	var folder string
	return a.command(&cobra.Command{Use: "unlink FOLDER", Short: "Take a link back", Args: needs("a folder")}, action{
		check: func(args []string) error {
			folder = args[0]
			return notEmpty(args)
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := e.UnlinkProject(ctx, folder); err != nil {
				return err
			}
			return emit(a, struct {
				Unlinked string `json:"unlinked"`
			}{folder}, func(p *render.Printer) { p.Linef("Unlinked %s.", render.OneLine(folder)) })
		},
	})
}

func notEmpty(args []string) error {
	if slices.Contains(args, "") {
		return errors.New("a folder or a project is empty")
	}
	return nil
}
