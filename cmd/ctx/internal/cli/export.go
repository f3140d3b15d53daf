package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/cmd/ctx/internal/web"
	"ctx/engine"
)

func (a *app) exportCommand() *cobra.Command {
	var req engine.ExportRequest
	var out string
	cmd := &cobra.Command{
		Use:   "export [QUERY...]",
		Short: "Write history and notes as JSON lines, Markdown or HTML",
		Long: `Write history and notes, or the sessions that match a query, as ctx-history-jsonl-v1, Markdown or HTML.

Credentials are masked. With --reveal, "ctx import --provider custom --path FILE" gives back the same records.
HTML is one page to pass on: it is always masked, and names no home folder.
It first imports what is new, and names on stderr any source that it could not import or read.`,
		Example: `  ctx export --reveal --out history.jsonl
  ctx export --workspace . --since 7d --content-scope transcript --format markdown --out week.md
  ctx export --session 3f9a1c --format html --out session.html`,
		Args: cobra.ArbitraryArgs,
	}
	flags := cmd.Flags()
	addFilterFlags(flags, &req.Filter)
	flags.StringVar(&req.Refresh, "refresh", "", "wait: catch up fully, the default unless the mode is manual; background: for a moment; off: not at all")
	flags.BoolVar(&req.Events, "events", false, "only the events that match the query, not their whole sessions")
	flags.StringVar(&out, "out", "", "write to this `file`")
	flags.StringVar(&a.format, "format", "text", "jsonl, markdown or html")
	flags.Lookup("format").DefValue = "jsonl" // the variable is every command's
	return a.command(cmd, action{
		formats: []string{"markdown", "jsonl", "html"},
		check: func(args []string) error {
			if a.format == "text" && flags.Changed("format") {
				return errors.New(`invalid format: "text" is not one of jsonl, markdown, html`)
			}
			if a.format == "html" && a.reveal {
				return errors.New("an HTML export never reveals credentials")
			}
			req.Query = strings.Join(args, " ")
			return req.Validate()
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := a.fill(ctx, e); err != nil {
				return err
			}
			var report engine.ExportReport
			err := a.toFile(out, func(w io.Writer) (err error) {
				switch a.format {
				case "markdown":
					report, err = a.exportMarkdown(ctx, e, req, w)
				case "html":
					report, err = web.Export(ctx, e, req, w)
					report.Masked = false // the page says so itself, and --reveal is no advice here
				default:
					report, err = e.Export(ctx, req, w)
				}
				return err
			})
			if err != nil {
				return err
			}
			a.advise(func(p *render.Printer) { p.Exported(report, out) })
			return a.write(a.stderr, func(p *render.Printer) { p.ExportGaps(report) }) // even with --quiet
		},
	})
}

func (a *app) exportMarkdown(ctx context.Context, e *engine.Engine, req engine.ExportRequest, to io.Writer) (engine.ExportReport, error) {
	w := bufio.NewWriterSize(to, 64<<10)
	if !a.reveal {
		if err := a.write(w, (*render.Printer).MarkdownMasked); err != nil {
			return engine.ExportReport{}, err
		}
	}
	report, err := e.ExportViews(ctx, req,
		func(s engine.Session) error { return a.write(w, func(p *render.Printer) { p.MarkdownHeading(s) }) },
		func(event engine.Event) error {
			return a.write(w, func(p *render.Printer) { p.MarkdownEvents([]engine.Event{event}) })
		})
	if err != nil {
		return report, err
	}
	return report, w.Flush()
}
