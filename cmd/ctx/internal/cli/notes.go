package cli

import (
	"context"
	"errors"
	"io"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) notesCommand() *cobra.Command {
	return group("notes", "Keep reference text, files and folders", a.notesAddCommand(), a.notesListCommand(), a.notesRemoveCommand())
}

func (a *app) notesAddCommand() *cobra.Command {
	var req engine.NoteRequest
	cmd := a.command(&cobra.Command{
		Use:   "add PATH|-",
		Short: "Index a file, a folder or standard input",
		Example: `  ctx notes add docs --source handbook
  ctx notes add vendor/lib --include '**/*.{go,md}' --max-files 2000
  pbpaste | ctx notes add - --source "release checklist"`,
		Args: needs("a path (or - for standard input)"),
	}, action{
		check: func(args []string) error {
			req.Path = args[0]
			if req.Path == "" {
				return errors.New("the path is empty")
			}
			return req.Validate()
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			if req.Path == "-" {
				data, err := io.ReadAll(io.LimitReader(a.stdin, engine.MaxNoteBytes+1))
				if err != nil {
					return err
				}
				req.Path, req.Content = "", new(string(data))
			}
			report, err := e.AddNotes(ctx, req)
			if err != nil {
				return err
			}
			defer e.AfterWrite(ctx)
			return emit(a, report, func(p *render.Printer) { p.Indexed(req, report, flagOf) })
		},
	})
	flags := cmd.Flags()
	flags.StringVar(&req.Source, "source", "", "the `label` that searches can filter on (default the path, or untitled)")
	flags.StringArrayVar(&req.Include, "include", nil, "only files that match this `glob` (repeatable)")
	flags.StringArrayVar(&req.Exclude, "exclude", nil, "leave out what matches this `glob` (repeatable)")
	flags.StringSliceVar(&req.Extensions, "extensions", nil, "the `list` of extensions to take (default "+engine.DefaultNoteExtensions+")")
	req.MaxDepth = flags.Int("max-depth", engine.DefaultNoteDepth, "levels of folders to descend")
	req.MaxFiles = flags.Int("max-files", engine.DefaultNoteFiles, "the most files")
	req.RespectGitignore = flags.Bool("respect-gitignore", true, "leave out what Git ignores")
	flags.BoolVar(&req.FollowSymlinks, "follow-symlinks", false, "enter linked folders that lie inside this one")
	return cmd
}

// flagOf spells a control such as maxFiles as a flag.
func flagOf(name string) string {
	if at := strings.IndexFunc(name, unicode.IsUpper); at > 0 {
		name = name[:at] + "-" + strings.ToLower(name[at:])
	}
	return "--" + name
}

func (a *app) notesListCommand() *cobra.Command {
	var project string
	cmd := a.command(&cobra.Command{Use: "list", Short: "List the labels, the latest first"}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			labels, err := e.ListNotes(ctx, project)
			if err != nil {
				return err
			}
			return emit(a, struct {
				Notes []engine.NoteLabel `json:"notes"`
			}{labels}, func(p *render.Printer) { p.NoteLabels(labels) })
		},
	})
	cmd.Flags().StringVar(&project, "project", engine.Global, "only the project at this `path`")
	return cmd
}

func (a *app) notesRemoveCommand() *cobra.Command {
	var project, label string
	cmd := a.command(&cobra.Command{
		Use:   "remove LABEL",
		Short: "Remove what this project holds under a label",
		Long:  "Remove what this project holds under a label. It is no longer found, unless it has another label too. `ctx forget` erases bytes for good.",
		Args:  needs("a label"),
	}, action{
		check: func(args []string) error {
			label = args[0]
			if label == "" {
				return errors.New("the label is empty")
			}
			return nil
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			removed, err := e.RemoveNotes(ctx, project, label)
			if err != nil {
				return err
			}
			defer e.AfterWrite(ctx)
			return emit(a, struct {
				Removed int `json:"removed"`
			}{removed}, func(p *render.Printer) { p.Linef("Removed %s.", render.Count(removed, "note")) })
		},
	})
	cmd.Flags().StringVar(&project, "project", ".", "the `path` of another project, or global")
	return cmd
}
