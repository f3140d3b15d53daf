package backup

import (
	"context"

	"ctx/engine/internal/archive/survey"
	"ctx/engine/internal/backup/snapshot"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/forget"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/project"
	"ctx/engine/internal/query"
)

// MergeReport says what a merge did.
type MergeReport struct {
	From    string `json:"from"`
	Added   int    `json:"events_added"`
	Revised int    `json:"events_revised"`
	// Forgets counts the backup's ledger entries that were new here, and now apply here too.
	Forgets int            `json:"forgets_adopted"`
	Erased  forget.Erasure `json:"erased,omitzero"` // by those entries
	// Damage is set if a part of the backup could not be read. The rest was merged.
	Damage string `json:"damage,omitempty"`
}

// MergePlan says what merging a backup will erase here, because it was forgotten where the backup was made.
type MergePlan struct {
	From   string         `json:"from"`
	Erases forget.Erasure `json:"erases"`

	entry   snapshot.Entry
	entries *ledger.Ledger // those that are new here
}

// PlanMerge finds a backup, such as another machine's, and what merging it would erase. It changes nothing.
func (bk *Copies) PlanMerge(ctx context.Context, ref string) (plan MergePlan, err error) {
	err = bk.WithCopies(ctx, func() error {
		entry, _, err := bk.openBackup(ref)
		if err != nil {
			return err
		}
		theirs, err := snapshot.Ledger(entry)
		if err != nil {
			return fault.New(fault.ErrBadBackup, "nothing was merged, because %v", err)
		}
		ours, err := ledger.Load(bk.Path)
		if err != nil {
			return err
		}
		plan = MergePlan{From: entry.Path, entry: entry, entries: theirs.Portable().Less(ours)}
		plan.Erases, err = bk.wouldErase(ctx, plan.entries)
		return err
	})
	return plan, err
}

// wouldErase lists what another root's ledger entries would take from this one, whose store may be damaged.
func (bk *Copies) wouldErase(ctx context.Context, entries *ledger.Ledger) (forget.Erasure, error) {
	scope, _, err := bk.Forgetter.Scope(ctx)
	if err != nil {
		return forget.Erasure{}, err
	}
	scope.Salvage = true
	atlas := project.NewAtlas(project.Evidence{})
	return bk.Forgetter.ErasureOf(ctx, scope, entries, func(loss *survey.Loss) query.Session {
		return bk.Forgetter.Reader.SessionOf(loss.Session, atlas)
	})
}

// checkNoMoreErased fails if entries would now erase from a session that was not listed.
func (bk *Copies) checkNoMoreErased(ctx context.Context, entries *ledger.Ledger, listed forget.Erasure) error {
	now, err := bk.wouldErase(ctx, entries)
	if err == nil && !now.IsWithin(listed) {
		return fault.New(fault.ErrWouldErase, "nothing was changed, because more would now be erased than was listed; run it again")
	}
	return err
}

// Merge erases what a plan lists, and adds its backup's history to Core. Nothing is doubled.
func (bk *Copies) Merge(ctx context.Context, plan MergePlan) (report MergeReport, err error) {
	if plan.entries == nil {
		return report, fault.New(fault.ErrInvalid, "the plan was not made by PlanMerge")
	}
	if err := bk.Importer.Prepare(ctx); err != nil {
		return report, err
	}
	err = bk.WithCopies(ctx, func() error {
		err := bk.checkNoMoreErased(ctx, plan.entries, plan.Erases)
		if err == nil && plan.entries.Len() > 0 {
			err = bk.Eraser.Erase(ctx, plan.entries)
		}
		if err != nil {
			return err
		}
		report, err = bk.addHistory(ctx, plan.entry)
		report.Forgets = plan.entries.Len()
		report.Erased = plan.Erases
		return err
	})
	if err != nil {
		return report, err
	}
	return report, bk.Store.MatchCommits(ctx)
}

// ImportBackup is PlanMerge and Merge for a backup that erases nothing here. For any other it fails with ErrWouldErase.
func (bk *Copies) ImportBackup(ctx context.Context, ref string) (report MergeReport, err error) {
	plan, err := bk.PlanMerge(ctx, ref)
	if err != nil {
		return report, err
	}
	if !plan.Erases.IsEmpty() {
		return report, fault.New(fault.ErrWouldErase, "nothing was merged, because that would erase history here; PlanMerge lists it")
	}
	return bk.Merge(ctx, plan)
}

// addHistory adds a copy's history. The caller holds the lock on the copies.
func (bk *Copies) addHistory(ctx context.Context, entry snapshot.Entry) (MergeReport, error) {
	report := MergeReport{From: entry.Path}
	c, err := bk.SnapshotManager().Open(entry) // only now, as erasing changes the root's own copies
	if err != nil {
		return report, err
	}
	result, err := bk.Store.MergeFrom(ctx, c, bk.Progress("merging", false))
	report.Added, report.Revised, report.Damage = result.Added, result.Revised, fault.Text(result.Damage)
	return report, err
}
