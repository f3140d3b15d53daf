package engine

import (
	"context"
	"fmt"
	"path/filepath"

	"ctx/engine/core"
	"ctx/engine/ledger"
	"ctx/engine/snapshot"
)

// RepairReport says what Repair did.
type RepairReport struct {
	Mended []string `json:"packs_mended"` // put back from snapshots, byte for byte
	Ledger bool     `json:"ledger_recovered"`
	// Salvaged says that no snapshot held some damaged part. Core was put together from
	// what is whole, the agents' files, and what can be read of the store now at KeptAt.
	Salvaged bool   `json:"salvaged"`
	KeptAt   string `json:"kept_at,omitempty"`
}

// Repair mends Core from the root's snapshots without losing newer history,
// then rebuilds what is derived if that is damaged too.
func (e *Engine) Repair(ctx context.Context) (report RepairReport, err error) {
	defer e.exit(&report, &err)
	err = e.withCopies(ctx, func() error {
		done, err := e.keeper().Mend(ctx)
		if report.Mended, report.Ledger = done.Packs, done.Ledger; err != nil || done.Base == nil {
			return err
		}
		if err := e.refuseDaemon(); err != nil {
			return err
		}
		report.Salvaged = true
		if report.KeptAt, err = e.replaceCore(ctx, done.Base, ledger.New()); err != nil {
			return err
		}
		// Sources come first, as they give each session's events in order.
		if _, err = e.importAll(ctx, ImportRequest{}, false); err == nil && report.KeptAt != "" {
			_, err = e.absorb(ctx, snapshot.Entry{Path: report.KeptAt})
		}
		if err != nil && report.KeptAt != "" {
			return fmt.Errorf("%w (`ctx import --from %s` then finishes the repair)", err, filepath.Base(report.KeptAt))
		}
		return err
	})
	if err != nil {
		return report, err
	}
	if len(e.store.Verify(ctx, core.Deep)) > 0 || e.probe(ctx) != nil {
		return report, e.Rebuild(ctx, "")
	}
	return report, e.resumeForget(ctx)
}
