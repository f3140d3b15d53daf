package engine

import (
	"context"

	"ctx/engine/internal/backup"
)

// Backup is a snapshot, a backup or a store that a restore replaced.
type Backup = backup.Backup

// RestorePlan says what a restore will do.
type RestorePlan = backup.RestorePlan

// MergePlan says what merging a backup will erase here, because it was forgotten where the backup was made.
type MergePlan = backup.MergePlan

// MergeReport says what a merge did.
type MergeReport = backup.MergeReport

// RepairReport says what Repair did.
type RepairReport = backup.RepairReport

// Snapshot takes a rolling snapshot and rotates old ones away.
func (e *Engine) Snapshot(ctx context.Context) (err error) {
	defer e.exit(&err)
	return e.copies.Snapshot(ctx)
}

// SnapshotIfDue takes a snapshot if the interval has passed since the last one
// and Core has changed. Otherwise it costs two small reads.
func (e *Engine) SnapshotIfDue(ctx context.Context) (err error) {
	defer e.exit(&err)
	return e.copies.SnapshotIfDue(ctx)
}

// Backups lists the root's copies of Core, newest first. It works when Core is damaged or lost.
func (e *Engine) Backups(ctx context.Context) (all []Backup, err error) {
	defer e.exit(&all, &err)
	return e.copies.Backups(ctx)
}

// Backup makes a verified backup and returns its path: in the root if out is
// empty, inside out if that is a folder, and otherwise at out. It is never rotated away.
func (e *Engine) Backup(ctx context.Context, out string) (path string, err error) {
	defer e.exit(&path, &err)
	return e.copies.Backup(ctx, out)
}

// PlanRestore verifies every byte of a backup, and changes nothing. Core may be
// damaged or lost. With create, there need not be a data root yet.
func (e *Engine) PlanRestore(ctx context.Context, ref string, create bool) (plan RestorePlan, err error) {
	defer e.exit(&plan, &err)
	return e.copies.PlanRestore(ctx, ref, create)
}

// Restore replaces Core with a plan's backup, except for what has been forgotten in either. It
// returns the folder where the replaced store is kept, if there was one. It rebuilds vectors and
// attribution for a short while, and leaves the rest to the daemon.
func (e *Engine) Restore(ctx context.Context, plan RestorePlan) (keptAt string, err error) {
	defer e.exit(&keptAt, &err)
	return e.upkeep.Restore(ctx, plan)
}

// PlanMerge finds a backup, such as another machine's, and what merging it would erase. It changes nothing.
func (e *Engine) PlanMerge(ctx context.Context, ref string) (plan MergePlan, err error) {
	defer e.exit(&plan, &err)
	return e.copies.PlanMerge(ctx, ref)
}

// Merge erases what a plan lists, and adds its backup's history to Core. Nothing is stored twice.
// The indexes are then brought up to date as by Update.
func (e *Engine) Merge(ctx context.Context, plan MergePlan, then FollowUp) (report MergeReport, err error) {
	defer e.exit(&report, &err)
	return e.upkeep.Merge(ctx, plan, then)
}

// ImportBackup merges a backup in one call, and does not update the indexes afterwards. If the
// merge would erase history here, it fails with ErrWouldErase: use PlanMerge and Merge for that.
func (e *Engine) ImportBackup(ctx context.Context, ref string) (report MergeReport, err error) {
	defer e.exit(&report, &err)
	return e.copies.ImportBackup(ctx, ref)
}

// Repair mends Core from the root's snapshots without losing newer history,
// then rebuilds what is derived if that is damaged too.
func (e *Engine) Repair(ctx context.Context) (report RepairReport, err error) {
	defer e.exit(&report, &err)
	return e.upkeep.Repair(ctx)
}
