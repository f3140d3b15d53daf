package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
	"ctx/engine/excerpt"
)

// checkOriginalFlags refuses the flags that choose among events, of which an original has none.
func checkOriginalFlags(cmd *cobra.Command, format string) error {
	for _, flag := range []string{"mode", "query", "max-chars", "tail", "from", "max-events", "team"} {
		if cmd.Flags().Changed(flag) {
			return fmt.Errorf("--original gives whole files, and takes no --%s", flag)
		}
	}
	if format != "text" && format != "json" {
		return fmt.Errorf("--original gives whole files, and takes no --format %s", format)
	}
	return nil
}

// showOriginal prints a session's transcript, or writes its files into a folder. With --json it lists them.
func (a *app) showOriginal(ctx context.Context, e *engine.Engine, req engine.OriginalRequest, folder string) (err error) {
	var found engine.Originals
	switch {
	case !isStdout(folder):
		found, err = e.SaveOriginals(ctx, req, folder)
	case a.format == "json":
		found, err = e.Originals(ctx, req)
	default:
		found, err = e.WriteOriginal(ctx, req, inertIfTerminal(a.stdout))
	}
	if err != nil {
		return err
	}
	if a.format == "json" {
		return emit(a, found, nil)
	}
	a.advise(func(p *render.Printer) {
		if isStdout(folder) {
			p.PrintedOriginal(found)
		} else {
			p.SavedOriginals(found, e.Mask(folder), a.reveal)
		}
	})
	return nil
}

// inertIfTerminal keeps a file's control codes from reaching a terminal. A pipe gets the bytes as they are.
func inertIfTerminal(w io.Writer) io.Writer {
	if isTerminal(w) {
		return plainWriter{w}
	}
	return w
}

type plainWriter struct{ to io.Writer }

func (w plainWriter) Write(data []byte) (int, error) {
	_, err := io.WriteString(w.to, excerpt.Plain(string(data)))
	return len(data), err
}
