package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"ctx/engine/config"
	"ctx/engine/core"
	"ctx/engine/daemon"
	"ctx/engine/ledger"
	"ctx/engine/snapshot"
	"ctx/engine/usage"
	"ctx/segment/vfs"
)

// RestorePlan says what a restore will do.
type RestorePlan struct {
	From     Backup `json:"from"`
	DataRoot string `json:"data_root"`
	// Replaces says that there is a store, whole or not, which will be set aside.
	Replaces bool `json:"replaces_store"`

	copy *core.Copy
}

// openBackup finds the copy that ref names: by its name in the root, or by the
// path of a backup, of a folder of them, or of another data root.
func (e *Engine) openBackup(ref string) (snapshot.Entry, *core.Copy, error) {
	entry, ok := e.keeper().Find(ref, e.abs(ref))
	if !ok {
		return entry, nil, errorOf(ErrNotFound, "%s is not a ctx backup; `ctx db list` shows the snapshots", ref)
	}
	c, err := e.keeper().Open(entry)
	return entry, c, err
}

// refuseDaemon fails while a daemon owns the root.
func (e *Engine) refuseDaemon() error {
	if owner, alive := daemon.Probe(e.root); alive {
		return errorOf(ErrRunning, "the daemon is running: pid %d holds %s", owner.PID, daemon.LockPath(e.root))
	}
	return nil
}

// PlanRestore verifies every byte of a backup, and changes nothing. Core may be
// damaged or lost. With create, there need not be a data root yet.
func (e *Engine) PlanRestore(ctx context.Context, ref string, create bool) (RestorePlan, error) {
	if _, err := e.store.Manifest(); errors.Is(err, ErrForeign) || errors.Is(err, ErrNewer) || errors.Is(err, ErrNoStore) && !create {
		return RestorePlan{}, err
	}
	if err := e.refuseDaemon(); err != nil {
		return RestorePlan{}, err
	}
	entry, c, err := e.openBackup(ref)
	if err != nil {
		return RestorePlan{}, err
	}
	_, err = snapshot.Ledger(entry)
	if err = cmp.Or(err, c.Verify(ctx, core.Deep)); errors.Is(err, ErrCorrupt) {
		return RestorePlan{}, errorOf(ErrBadBackup, "nothing was restored, because %v", err)
	} else if err != nil {
		return RestorePlan{}, err
	}
	return RestorePlan{From: backupOf(entry, c), DataRoot: e.root, Replaces: e.store.HasFiles(), copy: c}, nil
}

// Restore replaces Core with a plan's backup, less what has been forgotten here
// or there. It returns where the store that it replaced is kept, if there was
// one. Vectors and attribution start again from nothing: see Complete.
func (e *Engine) Restore(ctx context.Context, plan RestorePlan) (keptAt string, err error) {
	if plan.copy == nil {
		return "", errorOf(ErrInvalid, "the plan was not made by PlanRestore")
	}
	if err := e.refuseDaemon(); err != nil {
		return "", err
	}
	if err := e.opts.FS.MkdirAll(e.root); err != nil {
		return "", err
	}
	err = e.keeper().Locked(ctx, func() error {
		theirs, err := snapshot.Ledger(plan.From.Entry)
		if err != nil {
			return err
		}
		keptAt, err = e.replaceCore(ctx, plan.copy, theirs)
		return err
	})
	for _, path := range []func(string) string{config.Path, usage.Path} {
		if err == nil {
			err = e.adopt(path(plan.From.Path), path(e.root))
		}
	}
	return keptAt, err
}

// replaceCore is the heart of a restore. The caller holds the lock on the copies.
func (e *Engine) replaceCore(ctx context.Context, c *core.Copy, theirs *ledger.Ledger) (keptAt string, err error) {
	err = e.store.Restore(ctx, c, e.keeper().Ledger().Unite(theirs), func() (err error) {
		if e.store.HasFiles() {
			keptAt, err = e.keeper().SetAside()
		}
		return err
	}, e.progress("indexing", false))
	for _, p := range e.products() {
		if err == nil {
			err = p.clear(ctx)
		}
	}
	if err == nil {
		err = e.settle(ctx)
	}
	if err != nil {
		return keptAt, err
	}
	return keptAt, e.store.Compact(ctx, core.Thorough)
}

// adopt copies a backup's file to a root that has none of its own.
func (e *Engine) adopt(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return nil
	}
	f, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	return vfs.WriteFile(e.opts.FS, to, f)
}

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
	result, err := e.store.Absorb(ctx, c, e.progress("merging", false))
	report.Added, report.Revised, report.Damage = result.Added, result.Revised, problemOf(cmp.Or(result.Damage, c.Verify(ctx, core.Shallow)))
	return report, err
}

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
