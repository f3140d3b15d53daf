package engine

import (
	"context"

	"ctx/engine/core"
	"ctx/engine/ingest"
	"ctx/engine/ledger"
	"ctx/engine/project"
	"ctx/engine/provider"
	"ctx/engine/record"
	"ctx/engine/snapshot"
)

// MergeReport says what a merge did.
type MergeReport struct {
	From    string `json:"from"`
	Added   int    `json:"events_added"`
	Revised int    `json:"events_revised"`
	// Forgets counts the backup's ledger entries that were new here, and now apply here too.
	Forgets int     `json:"forgets_adopted"`
	Erased  Erasure `json:"erased,omitzero"` // by those entries
	// Damage is set if a part of the backup could not be read. The rest was merged.
	Damage string `json:"damage,omitempty"`
}

// MergePlan says what merging a backup will erase here, because it was forgotten where the backup was made.
type MergePlan struct {
	From   string  `json:"from"`
	Erases Erasure `json:"erases"`

	entry   snapshot.Entry
	entries *ledger.Ledger // those that are new here
}

// PlanMerge finds a backup, such as another machine's, and what merging it would erase. It changes nothing.
func (e *Engine) PlanMerge(ctx context.Context, ref string) (plan MergePlan, err error) {
	defer e.exit(&plan, &err)
	err = e.withCopies(ctx, func() error {
		entry, _, err := e.openBackup(ref)
		if err != nil {
			return err
		}
		theirs, err := snapshot.Ledger(entry)
		if err != nil {
			return errorOf(ErrBadBackup, "nothing was merged, because %v", err)
		}
		ours, err := ledger.Load(e.root)
		if err != nil {
			return err
		}
		plan = MergePlan{From: entry.Path, entry: entry, entries: theirs.Portable().Less(ours)}
		plan.Erases, err = e.wouldErase(ctx, plan.entries)
		return err
	})
	return plan, err
}

// wouldErase lists what another root's ledger entries would take from this one, whose store may be damaged.
func (e *Engine) wouldErase(ctx context.Context, entries *ledger.Ledger) (Erasure, error) {
	reach, _, err := e.reach(ctx)
	if err != nil {
		return Erasure{}, err
	}
	reach.Salvage = true
	atlas := project.NewAtlas(project.Evidence{})
	return e.erasureOf(ctx, reach, entries, func(loss *core.Loss) Session { return e.sessionOf(loss.Session, atlas) })
}

// stillErases fails if entries would now erase from a session that was not listed.
func (e *Engine) stillErases(ctx context.Context, entries *ledger.Ledger, listed Erasure) error {
	now, err := e.wouldErase(ctx, entries)
	if err == nil && !now.isWithin(listed) {
		return errorOf(ErrWouldErase, "nothing was changed, because more would now be erased than was listed; run it again")
	}
	return err
}

// Merge erases what a plan lists, and adds its backup's history to Core. Nothing is doubled.
func (e *Engine) Merge(ctx context.Context, plan MergePlan) (report MergeReport, err error) {
	defer e.exit(&report, &err)
	if plan.entries == nil {
		return report, errorOf(ErrInvalid, "the plan was not made by PlanMerge")
	}
	if _, err := e.runImport(ctx, ingest.Job{Find: findNothing}, false); err != nil { // which readies the store for writing
		return report, err
	}
	err = e.withCopies(ctx, func() error {
		err := e.stillErases(ctx, plan.entries, plan.Erases)
		if err == nil && plan.entries.Len() > 0 {
			err = e.erase(ctx, plan.entries)
		}
		if err != nil {
			return err
		}
		report, err = e.absorb(ctx, plan.entry)
		report.Forgets, report.Erased = plan.entries.Len(), plan.Erases
		return err
	})
	if err != nil {
		return report, err
	}
	return report, e.store.MatchCommits(ctx)
}

func findNothing([]record.Root) ([]provider.Source, []record.Root, error) { return nil, nil, nil }

// ImportBackup is PlanMerge and Merge for a backup that erases nothing here. For any other it fails with ErrWouldErase.
func (e *Engine) ImportBackup(ctx context.Context, ref string) (report MergeReport, err error) {
	defer e.exit(&report, &err)
	plan, err := e.PlanMerge(ctx, ref)
	if err != nil {
		return report, err
	}
	if !plan.Erases.IsEmpty() {
		return report, errorOf(ErrWouldErase, "nothing was merged, because that would erase history here; PlanMerge lists it")
	}
	return e.Merge(ctx, plan)
}

// absorb adds a copy's history. The caller holds the lock on the copies.
func (e *Engine) absorb(ctx context.Context, entry snapshot.Entry) (MergeReport, error) {
	report := MergeReport{From: entry.Path}
	c, err := e.keeper().Open(entry) // only now, as erasing changes the root's own copies
	if err != nil {
		return report, err
	}
	result, err := e.store.AbsorbSteady(ctx, c, e.progress("merging", false))
	report.Added, report.Revised, report.Damage = result.Added, result.Revised, problemOf(result.Damage)
	return report, err
}
