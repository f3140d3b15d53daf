package cli

import (
	"cmp"
	"context"
	"errors"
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
	var inBrowser bool
	var options webOptions
	cmd := &cobra.Command{
		Use:   "demo [QUERY...]",
		Short: "Search a small built-in sample, leaving nothing behind",
		Args:  cobra.ArbitraryArgs,
	}
	cmd.Flags().BoolVar(&inBrowser, "web", false, "show the sample in a browser, until Ctrl-C")
	options.addFlags(cmd.Flags())
	return a.command(cmd, action{
		check: func(args []string) error {
			switch {
			case inBrowser && len(args) > 0:
				return errors.New("--web takes no query; type it into the page")
			case inBrowser:
				return a.checkWeb(options)
			case options != webOptions{}:
				return errors.New("--port and --no-open need --web")
			}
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
			e, err := engine.Open(engine.Options{DataRoot: filepath.Join(dir, "root"), Getenv: func(string) string { return "" }})
			if err != nil {
				return err
			}
			defer e.Close()
			if err := importSample(ctx, e, filepath.Join(dir, "sample")); err != nil {
				return err
			}
			if inBrowser {
				return a.serveWeb(ctx, e, options)
			}
			return a.demo(ctx, e, req)
		},
	})
}

func importSample(ctx context.Context, e *engine.Engine, dir string) error {
	if err := os.CopyFS(dir, sample.Files); err != nil {
		return err
	}
	if _, err := e.Init(ctx); err != nil {
		return err
	}
	_, err := e.Import(ctx, engine.ImportRequest{Path: dir})
	return err
}

func (a *app) demo(ctx context.Context, e *engine.Engine, req engine.SearchRequest) error {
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
