package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) recoverCommand() *cobra.Command {
	var req engine.RecoverRequest
	var out string
	cmd := &cobra.Command{
		Use:   "recover PATH",
		Short: "Rebuild a file's last known text from what agents wrote and read",
		Long: `Rebuild a file's last known text from the recorded writes, reads and edits, and print it.

It overwrites nothing. If the text may not be exact, it says why on stderr.`,
		Example: `  ctx recover cart/coupon.go
  ctx recover cart/coupon.go --out cart/coupon.go
  ctx recover notes.md --session 3f9a1c`,
		Args: needs("a file's path"),
	}
	cmd.Flags().StringVar(&req.Session, "session", "", "the text as the session with this `id` left it")
	cmd.Flags().StringVar(&out, "out", "", "write to this new `file`")
	addRefreshFlag(cmd.Flags(), &req.Refresh)
	return a.command(cmd, action{
		check: func(args []string) error {
			req.Path = args[0]
			if out != "" && os.IsPathSeparator(out[len(out)-1]) {
				return fmt.Errorf("--out names a file, and %s is a folder", out)
			}
			return req.Validate()
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			if err := a.fill(ctx, e); err != nil {
				return err
			}
			found, err := e.Recover(ctx, req)
			if err != nil {
				return err
			}
			if !isStdout(out) {
				if err := createFile(out, found.Text); err != nil {
					return err
				}
			}
			switch {
			case a.format == "json":
				return render.JSON(a.stdout, found)
			case isStdout(out):
				err = a.writeExact(found.Text, func(p *render.Printer) { p.Printf(render.Plain, "%s", found.Text) })
			}
			a.advise(func(p *render.Printer) { p.Recovered(found) })
			// A doubt is no advice, so --quiet does not hide it.
			return errors.Join(err, a.write(a.stderr, func(p *render.Printer) { p.RecoveredDoubts(found) }))
		},
	})
}

// createFile writes a file that does not exist yet, and the folders above it.
func createFile(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and recover overwrites nothing; give --out another name", name)
	} else if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	err = errors.Join(err, f.Close())
	if err != nil {
		os.Remove(name)
	}
	return err
}
