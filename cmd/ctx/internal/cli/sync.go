package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

func (a *app) syncCommand() *cobra.Command {
	var req engine.SyncRequest
	var then engine.FollowUp
	cmd := a.command(&cobra.Command{
		Use:   "sync",
		Short: "Keep one encrypted history on all your machines",
		Long: `Send what is new here to each remote, and fetch what your other machines have sent. The daemon does it by itself.
What was forgotten on another machine is erased here too. It exits 1 if a remote has a problem that it could not mend.`,
		Example: `  ctx sync setup ~/Dropbox/ctx                      # on the first machine
  ctx sync key > key.txt
  ctx sync setup ~/Dropbox/ctx --key-file key.txt   # on the others
  ctx sync`,
	}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			report, err := e.Sync(ctx, req, then)
			if err == nil {
				err = emit(a, report, func(p *render.Printer) { p.Synced(report) })
			}
			if err == nil && report.Err() != nil {
				_ = a.write(a.stderr, func(p *render.Printer) { p.SyncProblems(report) }) // the status says it too
				return errReported
			}
			return err
		},
	})
	cmd.Flags().BoolVar(&req.Verify, "verify", false, "read every bundle again, and mend those that are damaged")
	cmd.Flags().BoolVar(&req.WriteOff, "write-off", false, "give up quiet machines and the bundles that none can mend, and delete the damaged ones")
	cmd.Flags().BoolVar(&then.Complete, "wait", false, "keep all originals first, and finish every index afterwards")
	cmd.Flags().BoolVar(&then.NoDaemon, "no-daemon", false, "do not start the daemon")
	cmd.AddCommand(a.syncSetupCommand(), a.syncStatusCommand(), a.syncKeyCommand(), a.syncRemoveCommand())
	return cmd
}

func (a *app) syncSetupCommand() *cobra.Command {
	var req engine.SyncSetupRequest
	var keyFile string
	var yes bool
	cmd := &cobra.Command{
		Use:   "setup REMOTE",
		Short: "Sync with a folder, an SFTP server or an S3 bucket",
		Long: `Sync with a folder, sftp://[user@]host[:port]/path or s3://bucket/prefix. It says first what will leave this machine.
The first machine makes the key, and the others need it. S3 takes the usual AWS_* variables, or a profile's keys.`,
		Example: `  ctx sync setup /mnt/usb/ctx
  ctx sync setup sftp://nas/~/ctx --name laptop --key-file key.txt
  AWS_ENDPOINT_URL=https://s3.example.com ctx sync setup s3://backups/ctx`,
		Args: needs("a remote (a folder, or an sftp:// or s3:// address)"),
	}
	cmd.Flags().StringVar(&req.Name, "name", "", "call this `machine` so (default the host's name)")
	cmd.Flags().StringVar(&keyFile, "key-file", "", "the `file` with what ctx sync key printed on another machine; - for standard input")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return a.command(cmd, action{
		check: func(args []string) error {
			req.Remote = args[0]
			if cmd.Flags().Changed("key-file") && keyFile == "" {
				return errors.New("--key-file is empty")
			}
			return req.Validate()
		},
		run: func(ctx context.Context, e *engine.Engine) (err error) {
			if req.Key, err = a.readKey(keyFile); err != nil {
				return err
			}
			plan, err := e.PlanSyncSetup(ctx, req)
			if err != nil {
				return err
			}
			answers := a.stdin
			if keyFile == "-" {
				answers = a.keyboard()
			}
			if err := a.confirm(yes, answers, func(p *render.Printer) { p.SyncSetupPlan(plan) }); err != nil {
				return err
			}
			if err := e.SetUpSync(ctx, plan); err != nil {
				return err
			}
			if err := a.showNewKey(ctx, e, plan, yes); err != nil {
				return err
			}
			return emit(a, plan, func(p *render.Printer) { p.SyncSetUp(plan) })
		},
	})
}

// readKey returns the text of a key file, or "" if none is named.
func (a *app) readKey(name string) (string, error) {
	const longest = 16 << 10
	if name == "" {
		return "", nil
	}
	from := a.stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return "", fmt.Errorf("the key file cannot be read: %w", err)
		}
		defer file.Close()
		from = file
	}
	text, err := io.ReadAll(io.LimitReader(from, longest))
	return string(text) + "\n", err // so that an empty file is still a key, and a wrong one
}

// showNewKey prints a key only for a person. The output of a script or an agent ends up in logs and transcripts.
func (a *app) showNewKey(ctx context.Context, e *engine.Engine, plan engine.SyncSetupPlan, yes bool) error {
	if !plan.MakesKey || yes || !isTerminal(a.stderr) {
		return nil
	}
	key, err := e.Reveal().SyncKey(ctx)
	if err != nil {
		return err
	}
	return a.write(a.stderr, func(p *render.Printer) { p.NewSyncKey(key) })
}

func (a *app) syncStatusCommand() *cobra.Command {
	return a.command(&cobra.Command{Use: "status", Short: "Look at each remote and its machines, and change nothing"}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			status, err := e.SyncStatus(ctx)
			if err != nil {
				return err
			}
			return emit(a, status, func(p *render.Printer) { p.SyncStatus(status) })
		},
	})
}

func (a *app) syncKeyCommand() *cobra.Command {
	return a.command(&cobra.Command{Use: "key", Short: "Print the key, to save it or to set up another machine"}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			key, err := e.Reveal().SyncKey(ctx)
			if err != nil {
				return err
			}
			return emit(a, struct {
				Key string `json:"key"`
			}{key}, func(p *render.Printer) { p.Linef("%s", key) })
		},
	})
}

func (a *app) syncRemoveCommand() *cobra.Command {
	var remote string
	return a.command(&cobra.Command{Use: "remove REMOTE", Short: "Stop syncing with a remote; all history stays, here and there", Args: needs("a remote")}, action{
		check: func(args []string) error {
			remote = args[0]
			return engine.SyncSetupRequest{Remote: remote}.Validate()
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			removed, err := e.RemoveRemote(ctx, remote)
			if err != nil {
				return err
			}
			return emit(a, struct {
				Removed string `json:"removed"`
			}{removed}, func(p *render.Printer) { p.RemoteRemoved(removed) })
		},
	})
}
