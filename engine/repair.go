package engine

import (
	"context"
	"errors"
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
	err = e.withCopies(ctx, func() error {
		base, err := e.mend(ctx, &report)
		if err != nil || base == nil {
			return err
		}
		if err := e.refuseDaemon(); err != nil {
			return err
		}
		report.Salvaged = true
		if report.KeptAt, err = e.replaceCore(ctx, base, ledger.New()); err != nil {
			return err
		}
		// Sources come first, as they give each session's events in order.
		if _, err = e.Import(ctx, ImportRequest{}); err == nil && report.KeptAt != "" {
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

// mend repairs what it can in place. If that is not all, it returns the longest whole history to start again from.
func (e *Engine) mend(ctx context.Context, report *RepairReport) (base *core.Copy, err error) {
	k := e.keeper()
	entries, err := k.List()
	if err != nil {
		return nil, err
	}
	report.Mended, base, err = e.store.Mend(ctx, snapshot.Paths(entries))
	switch {
	case errors.Is(err, ErrLost), errors.Is(err, ErrCorrupt):
		base = core.EmptyCopy()
	case err != nil:
		return nil, err
	case base == nil:
		m, err := e.store.Manifest()
		if err != nil {
			return nil, err
		}
		if _, err = e.store.Ledger(&m); errors.Is(err, ErrCorrupt) {
			report.Ledger, err = true, e.store.ReplaceLedger(ctx, k.Ledger())
		}
		return nil, err
	}
	for _, entry := range entries {
		c, err := k.Open(entry)
		if err == nil && (base.Store == "" || c.Store == base.Store) && c.Records() > base.Records() && c.Verify(ctx, core.Deep) == nil {
			base = c
		}
	}
	return base, nil
}
