package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os/signal"

	"github.com/cli/browser"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ctx/cmd/ctx/internal/render"
	"ctx/cmd/ctx/internal/web"
	"ctx/engine"
)

// webOptions are the flags of a command that serves pages.
type webOptions struct {
	port   int
	noOpen bool
}

func (o *webOptions) addFlags(flags *pflag.FlagSet) {
	flags.IntVar(&o.port, "port", 0, "listen on this `port` of 127.0.0.1 (default: any free one)")
	flags.BoolVar(&o.noOpen, "no-open", false, "only print the link, and open no browser")
}

func (a *app) checkWeb(o webOptions) error {
	if a.reveal {
		return errors.New("the pages never reveal credentials")
	}
	if o.port < 0 || o.port > math.MaxUint16 {
		return fmt.Errorf("invalid port: %d is not from 0 to %d", o.port, math.MaxUint16)
	}
	return nil
}

func (a *app) webCommand() *cobra.Command {
	var options webOptions
	cmd := &cobra.Command{
		Use:   "web",
		Short: "Read, search and trace history in a browser",
		Long: `Read, search and trace history in a browser, until Ctrl-C.

It listens on this machine alone, and prints a link that works once. Run it again for another.`,
		Example: `  ctx web
  ctx web --port 7400 --no-open    # then, on your laptop: ssh -L 7400:127.0.0.1:7400 HOST`,
	}
	options.addFlags(cmd.Flags())
	return a.command(cmd, action{
		check: func([]string) error { return a.checkWeb(options) },
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := a.fill(ctx, e); err != nil {
				return err
			}
			return a.serveWeb(ctx, e, options)
		},
	})
}

// serveWeb prints a link, and serves pages unless another process does.
func (a *app) serveWeb(ctx context.Context, e *engine.Engine, options webOptions) error {
	ctx, stop := signal.NotifyContext(ctx, endingSignals()...)
	defer stop()
	server, err := web.Start(ctx, e, options.port)
	if err != nil {
		return err
	}
	if a.namesRoot() {
		server.DataRoot = e.Root()
	}
	printed := struct {
		Link string `json:"link"`
	}{server.Link()}
	if err := emit(a, printed, func(p *render.Printer) { p.Linef("%s", printed.Link) }); err != nil {
		return err
	}
	if !server.IsOwn() {
		a.advise(func(p *render.Printer) {
			p.Printf(render.Dim, "ctx web is already running, on port %d. This link to it works once.\n", server.Port())
		})
		openBrowser(server, options)
		return nil
	}
	a.advise(func(p *render.Printer) { p.Printf(render.Dim, "The link works once. Ctrl-C stops the server.\n") })
	a.progress.silence()
	go openBrowser(server, options)
	return server.Serve(ctx)
}

// openBrowser uses a link of its own, so that the printed one still works.
func openBrowser(server *web.Server, options webOptions) {
	if !options.noOpen {
		browser.Stdout, browser.Stderr = io.Discard, io.Discard
		_ = browser.OpenURL(server.Link()) // where there is none, the printed link does
	}
}
