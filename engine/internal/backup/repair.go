package backup

import (
	"context"
	"path/filepath"

	"ctx/engine/internal/backup/snapshot"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/remedy"
)

// RepairReport says what Repair did.
type RepairReport struct {
	Mended []string `json:"packs_mended"` // put back from snapshots, byte for byte
	Ledger bool     `json:"ledger_recovered"`
	// Salvaged says that some damaged part was in no snapshot. Core was then put together from its undamaged
	// packs, the agents' files, and what can still be read of the old store, which is now at KeptAt.
	Salvaged bool   `json:"salvaged"`
	KeptAt   string `json:"kept_at,omitempty"`
}

// Mend mends Core from the root's snapshots without losing newer history.
func (bk *Copies) Mend(ctx context.Context) (report RepairReport, err error) {
	err = bk.WithCopies(ctx, func() error {
		done, err := bk.SnapshotManager().Mend(ctx)
		report.Mended, report.Ledger = done.Packs, done.Ledger
		if err != nil || done.Base == nil {
			return err
		}
		if err := bk.refuseDaemon(); err != nil {
			return err
		}
		report.Salvaged = true
		if report.KeptAt, err = bk.replaceStore(ctx, done.Base, ledger.New()); err != nil {
			return err
		}
		// Sources come first, as they give each session's events in order.
		if _, err = bk.Importer.CatchUp(ctx); err == nil && report.KeptAt != "" {
			_, err = bk.addHistory(ctx, snapshot.Entry{Path: report.KeptAt})
		}
		if err != nil && report.KeptAt != "" {
			return remedy.FinishRepair.On(filepath.Base(report.KeptAt)).For(err)
		}
		return err
	})
	return report, err
}
