package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
	"ctx/engine/remedy"
)

func (a *app) dbCommand() *cobra.Command {
	list := a.command(&cobra.Command{Use: "list", Short: "List the snapshots in the data root, newest first"}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			all, err := e.Backups(ctx)
			if err != nil {
				return err
			}
			return emit(a, struct {
				Snapshots []engine.Backup `json:"snapshots"`
			}{all}, func(p *render.Printer) { p.Backups(all) })
		},
	})
	repair := a.command(&cobra.Command{Use: "repair", Short: "Mend a damaged store from its snapshots, keeping newer history"}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			report, err := e.Repair(ctx)
			if err != nil {
				return err
			}
			return emit(a, report, func(p *render.Printer) { p.Repair(report) })
		},
	})
	return group("db", "Back up, restore and repair the store", a.backupCommand(), list, a.restoreCommand(), repair)
}

func (a *app) backupCommand() *cobra.Command {
	var out string
	cmd := a.command(&cobra.Command{
		Use:   "backup",
		Short: "Make a verified backup and print its path",
		Long:  "Make a verified backup and print its path. It is a folder that stands on its own, and it is never rotated away.",
		Example: `  ctx db backup
  ctx db backup --out /mnt/usb/ctx-march`,
	}, action{
		run: func(ctx context.Context, e *engine.Engine) error {
			path, err := e.Backup(ctx, out)
			if err != nil {
				return err
			}
			return emit(a, struct {
				Path string `json:"path"`
			}{path}, func(p *render.Printer) { p.Linef("%s", path) })
		},
	})
	cmd.Flags().StringVar(&out, "out", "", "write it at this new `path`, or inside this folder")
	return cmd
}

func (a *app) restoreCommand() *cobra.Command {
	var from string
	var yes, create bool
	cmd := a.command(&cobra.Command{
		Use:   "restore SNAPSHOT",
		Short: "Replace the store with a snapshot or a backup",
		Long: `Replace the store with a snapshot, by its name in ` + "`ctx db list`" + `, or with a backup, by its path.
The store that it replaces is kept, and can itself be restored.`,
		Example: `  ctx db restore 20270102T104620.123Z
  ctx db restore --init /mnt/usb/ctx-march`,
		Args: needs("a snapshot's name or a backup's path"),
	}, action{
		check: func(args []string) error {
			from, create, a.init = args[0], a.init, false // the restore makes the root, even one that was lost
			return nil
		},
		run: func(ctx context.Context, e *engine.Engine) error {
			plan, err := e.PlanRestore(ctx, from, create)
			if errors.Is(err, engine.ErrNoStore) {
				return remedy.RestoreAsNew.For(err)
			}
			if err == nil {
				err = a.confirm(yes, a.answersFor(plan.Erases), func(p *render.Printer) { p.RestorePlan(plan) })
			}
			if err != nil {
				return err
			}
			keptAt, err := e.Restore(ctx, plan)
			if err != nil {
				return err
			}
			status, err := e.Status(ctx)
			if err != nil {
				return err
			}
			return emit(a, struct {
				From   string `json:"restored_from"`
				KeptAt string `json:"pre_restore,omitempty"`
				engine.Status
			}{plan.From.Path, keptAt, status}, func(p *render.Printer) { p.Restored(keptAt, status) })
		},
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

// importBackup is `import --from`.
func (a *app) importBackup(ctx context.Context, e *engine.Engine, from string, yes bool, then engine.FollowUp) error {
	plan, err := e.PlanMerge(ctx, from)
	if err == nil && !plan.Erases.IsEmpty() {
		err = a.confirm(yes, a.answersFor(plan.Erases), func(p *render.Printer) { p.Adopted(plan.Erases) })
	}
	if err != nil {
		return err
	}
	report, err := e.Merge(ctx, plan, then)
	if err == nil {
		err = emit(a, report, func(p *render.Printer) { p.Merged(report) })
	}
	if err == nil && report.Damage != "" {
		return errReported
	}
	return err
}
