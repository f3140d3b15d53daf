package upkeep

import (
	"context"
	"fmt"
	"time"

	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/backup"
	"ctx/engine/internal/daemon"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/forget"
)

// rebuildAfterRestore bounds how long a restore builds indexes. Embedding a
// large store would keep the user for an hour, so the rest is left to the daemon.
const rebuildAfterRestore = 20 * time.Second

// Restore replaces Core with a backup, and starts to build again what was derived from the old one.
func (up *Upkeep) Restore(ctx context.Context, plan backup.RestorePlan) (keptAt string, err error) {
	if keptAt, err = up.Copies.Restore(ctx, plan); err != nil {
		return keptAt, err
	}
	up.snapshotWithoutDaemon(ctx)
	ctx, cancel := context.WithTimeout(ctx, rebuildAfterRestore)
	defer cancel()
	_ = up.Complete(ctx) // Core is safe either way, and Status says what is left
	return keptAt, nil
}

// Forget erases what a plan names, and builds again the attribution that went with it.
func (up *Upkeep) Forget(ctx context.Context, plan forget.Plan) error {
	defer up.tellTeam(ctx)
	if err := up.Forgetter.Forget(ctx, plan); err != nil {
		return err
	}
	up.spreadForget(ctx)
	_ = up.Build(ctx, derived.Attribution) // or else the daemon does, and Blame says that it trails
	return nil
}

// Repair mends Core, then rebuilds what is derived if that is damaged too.
func (up *Upkeep) Repair(ctx context.Context) (backup.RepairReport, error) {
	defer daemon.PauseBuilds(up.Path)() // a long build would keep the damaged file open
	report, err := up.Copies.Mend(ctx)
	if err != nil {
		return report, err
	}
	if len(up.Store.Verify(ctx, pack.Deep)) > 0 || up.Reader.Probe(ctx) != nil {
		err = up.Rebuild(ctx, "")
	} else {
		err = up.Eraser.Resume(ctx)
	}
	if err == nil {
		up.snapshotWithoutDaemon(ctx)
	}
	return report, err
}

// snapshotWithoutDaemon follows a write: it takes a snapshot if one is due and no
// daemon will. The write has succeeded, so a failure here is only a warning.
func (up *Upkeep) snapshotWithoutDaemon(ctx context.Context) {
	if _, alive := daemon.Probe(up.Path); alive {
		return
	}
	if err := up.Copies.SnapshotIfDue(ctx); err != nil {
		up.OnWarning(up.MaskError(fmt.Errorf("no snapshot was taken: %w", err)))
	}
}
