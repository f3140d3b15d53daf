package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/cmd/ctx/sample"
	"ctx/engine"
	"ctx/segment/storage/vfs"
)

const demoQuery = "why did the push get rejected"

func (a *app) demoCommand() *cobra.Command {
	req := engine.SearchRequest{Limit: 3, Refresh: engine.RefreshOff}
	return a.command(&cobra.Command{
		Use:   "demo [QUERY...]",
		Short: "Search a small built-in sample, leaving nothing behind",
		Args:  cobra.ArbitraryArgs,
	}, action{
		check: func(args []string) error {
			req.Query = cmp.Or(strings.Join(args, " "), demoQuery)
			return req.Validate()
		},
		detached: true,
		run: func(ctx context.Context, _ *engine.Engine) error {
			signal.Ignore(syscall.SIGPIPE) // or `ctx demo | head -1` would leave the folder behind
			dir, remove, err := vfs.Scratch()
			if err != nil {
				return err
			}
			defer remove()
			return a.demo(ctx, dir, req)
		},
	})
}

func (a *app) demo(ctx context.Context, dir string, req engine.SearchRequest) error {
	if err := os.CopyFS(filepath.Join(dir, "sample"), sample.Files); err != nil {
		return err
	}
	e, err := engine.Open(engine.Options{DataRoot: filepath.Join(dir, "root"), Getenv: func(string) string { return "" }})
	if err != nil {
		return err
	}
	defer e.Close()
	if _, err := e.Init(ctx); err != nil {
		return err
	}
	if _, err := e.Import(ctx, engine.ImportRequest{Path: filepath.Join(dir, "sample")}); err != nil {
		return err
	}
	a.advise(func(p *render.Printer) {
		p.Printf(render.Dim, "$ %s\n", render.ShellCommand([]string{"ctx", "search", engine.Mask(req.Query)}))
	})
	if err := a.search(ctx, e, req); err != nil {
		return err
	}
	a.advise(func(p *render.Printer) {
		p.Printf(render.Dim, "That was a made-up sample, now deleted. For your own history: ctx search --init \"…\"\n")
	})
	return nil
}
