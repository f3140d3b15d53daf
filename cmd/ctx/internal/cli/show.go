package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

// showOptions are the flags of `show session` and `show event`.
type showOptions struct {
	engine.ShowRequest
	out      string
	window   int
	original bool
	paged    bool
	pages    func(*engine.Engine, context.Context, engine.ShowRequest, func(engine.Page) error) error
}

func (a *app) showCommand() *cobra.Command {
	o := &showOptions{pages: (*engine.Engine).ShowSessionPages}
	session := a.showSubcommand(o, &cobra.Command{
		Use:   "session ID",
		Short: "Show a session",
		Long: `Show a session: by default each request with the answer that closed it, within a budget.
With --out, --json or --max-chars 0 there is no budget, and the default mode is log.
At a terminal it goes through $PAGER, and unless you ask for a part it is whole, in mode full.`,
		Example: `  ctx show session 3fa9c2d1e0b4 --query "push rejected"
  ctx show session 3fa9c2d1e0b4 --tail
  ctx show session 3fa9c2d1e0b4 --format markdown --out session.md
  ctx show session 3fa9c2d1e0b4 --original --reveal --out restored/`,
	})
	session.Flags().Uint64Var(&o.At, "at", 0, "show the exchange that has this sequence `number`")
	session.Flags().BoolVar(&o.Tail, "tail", false, "start from the end")
	session.Flags().Uint64Var(&o.From, "from", 0, "go on from this sequence `number`")
	session.Flags().IntVar(&o.MaxEvents, "max-events", 0, "the most events")
	session.Flags().BoolVar(&o.original, "original", false, "print the agent's own transcript; with --out, write all its files into that folder")
	addNativeIDFlags(session, &o.Provider, &o.ID)

	o = &showOptions{pages: eventPage}
	event := a.showSubcommand(o, &cobra.Command{Use: "event ID", Short: "Show an event, and those around it", Args: needs("an event's id")})
	event.Flags().IntVar(&o.window, "window", 0, "events to show on each side")
	event.Flags().IntVar(&o.Before, "before", 0, "events to show before it")
	event.Flags().IntVar(&o.After, "after", 0, "events to show after it")
	event.Flags().IntVar(&o.Offset, "offset", 0, "go on from this `character` of its text")
	event.Flags().BoolVar(&o.Revisions, "revisions", false, "also show what it said before its source changed it")
	return group("show", "Show a session or an event", session, event)
}

// addNativeIDFlags lets a session be named by flags in place of the argument.
func addNativeIDFlags(cmd *cobra.Command, provider, id *string) {
	cmd.Flags().StringVar(provider, "provider", "", "the `agent` that the session is of")
	cmd.Flags().StringVar(id, "provider-session", "", "the agent's own `id` for it, in place of ID")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 1 || (len(args) == 1) == (*id != "") {
			return errors.New("name one session, by ID or by --provider-session")
		}
		return nil
	}
}

func (a *app) showSubcommand(o *showOptions, cmd *cobra.Command) *cobra.Command {
	flags := cmd.Flags()
	flags.StringVar(&o.Mode, "mode", "", "lite: requests and closing answers; full: all but injected text; log: every event")
	flags.StringVar(&o.Query, "query", "", "show what matches this best")
	flags.IntVar(&o.MaxChars, "max-chars", 0, fmt.Sprintf("about how much text to print; 0 for all (default %d, or %d with --query or --at)", render.ShowChars, render.QueryChars))
	addTeamFlag(flags, &o.Team)
	flags.StringVar(&o.out, "out", "", "write all of it to this `file`")
	flags.StringVar(&a.format, "format", "text", "text, markdown, json or jsonl")
	return a.command(cmd, action{
		formats: []string{"markdown", "jsonl"},
		check: func(args []string) error {
			if len(args) > 0 {
				o.ID = args[0]
			}
			if o.original {
				return checkOriginalFlags(cmd, a.format)
			}
			if !flags.Changed("before") {
				o.Before = o.window
			}
			if !flags.Changed("after") {
				o.After = o.window
			}
			if !flags.Changed("max-chars") && o.out == "" && (a.format == "text" || a.format == "markdown") {
				o.MaxChars = render.ShowBudget(o.ShowRequest)
			}
			o.paged = o.out == "" && a.format == "text" && a.isPersonReading()
			if o.paged && !flags.Changed("max-chars") && !o.Tail && !o.PicksExchanges() {
				o.MaxChars = 0
				if cmd.Name() == "session" { // with no budget the default would be every event
					o.Mode = cmp.Or(o.Mode, engine.Full)
				}
			}
			o.Diffs = a.format == "text" || a.format == "markdown"
			return o.Validate()
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := a.beforeReading(ctx, e); err != nil {
				return err
			}
			if o.original {
				return a.showOriginal(ctx, e, engine.OriginalRequest{ID: o.ID, Provider: o.Provider}, o.out)
			}
			write := func(w io.Writer) error {
				return o.pages(e, ctx, o.ShowRequest, func(page engine.Page) error { return a.writePage(w, o.ShowRequest, page) })
			}
			if o.paged {
				return a.paged(write)
			}
			err := a.toFile(o.out, write)
			if err == nil && !isStdout(o.out) {
				a.advise(func(p *render.Printer) { p.Linef("Wrote %s.", o.out) })
			}
			return err
		},
	})
}

// eventPage hands over an event and its neighbours as the only page.
func eventPage(e *engine.Engine, ctx context.Context, req engine.ShowRequest, each func(engine.Page) error) error { //nolint:revive // it has the shape of a method
	t, err := e.ShowEvent(ctx, req)
	if err != nil {
		return err
	}
	return each(engine.Page{Transcript: t, First: true, Last: true})
}

func (a *app) writePage(w io.Writer, req engine.ShowRequest, page engine.Page) error {
	switch a.format {
	case "json":
		return writeJSONPage(w, page)
	case "jsonl":
		if page.First { // a line is one event, and has no place for this
			a.advise(func(p *render.Printer) { p.FromTeam(page.Team) })
		}
		for _, event := range page.Events {
			if err := render.JSON(w, event); err != nil {
				return err
			}
		}
		return nil
	}
	heading, events := (*render.Printer).SessionHeading, (*render.Printer).Events
	if a.format == "markdown" {
		heading, events = (*render.Printer).MarkdownHeading, (*render.Printer).MarkdownEvents
	}
	return a.write(w, func(p *render.Printer) {
		p.Highlight(req.Query)
		p.Team = req.Team
		if page.First {
			p.FromTeam(page.Team)
			heading(p, page.Session)
		}
		events(p, page.Events)
		if page.Last {
			p.Onward(req, page.Transcript)
		}
	})
}

// writeJSONPage writes a page's share of one JSON transcript, so that a session
// of any size needs the memory of a page.
func writeJSONPage(w io.Writer, page engine.Page) error {
	if page.First && page.Last {
		return render.JSON(w, page.Transcript)
	}
	var out bytes.Buffer
	var err error
	if page.First {
		fmt.Fprintf(&out, `{"mode":%q,"session":`, page.Mode)
		err = render.JSON(&out, page.Session)
		if page.Team != nil {
			out.WriteString(`,"team":`)
			err = errors.Join(err, render.JSON(&out, page.Team))
		}
		out.WriteString(`,"events":[`)
	}
	for i, event := range page.Events {
		if i > 0 || !page.First {
			out.WriteByte(',')
		}
		err = errors.Join(err, render.JSON(&out, event))
	}
	if page.Last {
		out.WriteString("]}\n")
	}
	if err == nil {
		_, err = out.WriteTo(w)
	}
	return err
}
