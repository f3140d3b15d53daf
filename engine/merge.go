package engine

import (
	"context"

	"ctx/engine/ledger"
	"ctx/engine/snapshot"
)

// MergeReport says what ImportBackup did.
type MergeReport struct {
	From    string `json:"from"`
	Added   int    `json:"events_added"`
	Revised int    `json:"events_revised"`
	// Forgets counts the backup's ledger entries that were new here, and now apply here too.
	Forgets int `json:"forgets_adopted"`
	// Damage is set if a part of the backup could not be read. The rest was merged.
	Damage string `json:"damage,omitempty"`
}

// ImportBackup merges a backup, such as another machine's, into Core. Nothing is doubled.
func (e *Engine) ImportBackup(ctx context.Context, ref string) (report MergeReport, err error) {
	defer e.exit(&report, &err)
	if err := e.prepareImport(ctx); err != nil {
		return report, err
	}
	err = e.withCopies(ctx, func() error {
		entry, _, err := e.openBackup(ref)
		if err != nil {
			return err
		}
		report, err = e.absorb(ctx, entry)
		return err
	})
	return report, err
}

// absorb merges a copy. The caller holds the lock on the copies.
func (e *Engine) absorb(ctx context.Context, entry snapshot.Entry) (MergeReport, error) {
	report := MergeReport{From: entry.Path}
	theirs, err := snapshot.Ledger(entry)
	if err != nil {
		return report, errorOf(ErrBadBackup, "nothing was merged, because %v", err)
	}
	ours, err := ledger.Load(e.root)
	if err != nil {
		return report, err
	}
	if report.Forgets = ours.Unite(theirs).Len() - ours.Len(); report.Forgets > 0 {
		if err := e.erase(ctx, theirs); err != nil {
			return report, err
		}
	}
	c, err := e.keeper().Open(entry) // only now, as erasing changes the root's own copies
	if err != nil {
		return report, err
	}
	result, err := e.store.AbsorbSteady(ctx, c, e.progress("merging", false))
	report.Added, report.Revised, report.Damage = result.Added, result.Revised, problemOf(result.Damage)
	return report, err
}
