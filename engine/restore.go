package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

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
	// Erases is what will go from that store and from the snapshots, because it was forgotten where the backup was made.
	Erases Erasure `json:"erases"`

	copy  *core.Copy
	entry snapshot.Entry // From, with its path unmasked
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
func (e *Engine) PlanRestore(ctx context.Context, ref string, create bool) (plan RestorePlan, err error) {
	defer e.exit(&plan, &err)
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
	theirs, err := snapshot.Ledger(entry)
	if err = cmp.Or(err, c.Verify(ctx, core.Deep)); errors.Is(err, ErrCorrupt) {
		return RestorePlan{}, errorOf(ErrBadBackup, "nothing was restored, because %v", err)
	} else if err != nil {
		return RestorePlan{}, err
	}
	plan = RestorePlan{From: backupOf(entry, c), DataRoot: e.root, Replaces: e.store.HasFiles(), copy: c, entry: entry}
	plan.Erases, err = e.wouldErase(ctx, theirs.Portable().Less(e.keeper().Ledger()))
	return plan, err
}

// Restore replaces Core with a plan's backup, less what has been forgotten here
// or there. It returns where the store that it replaced is kept, if there was
// one. Vectors and attribution start again from nothing: see Complete.
func (e *Engine) Restore(ctx context.Context, plan RestorePlan) (keptAt string, err error) {
	defer e.exit(&keptAt, &err)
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
		theirs, err := snapshot.Ledger(plan.entry)
		if err != nil {
			return err
		}
		if err := e.stillErases(ctx, theirs.Portable().Less(e.keeper().Ledger()), plan.Erases); err != nil {
			return err
		}
		// A new root takes the backup's place in all. One with history of its own has sources that the backup never knew.
		if ours, err := e.store.Manifest(); err == nil && ours.Records() > 0 && !plan.copy.IsCopyOf(&ours) {
			theirs = theirs.Portable()
		}
		keptAt, err = e.replaceCore(ctx, plan.copy, theirs)
		return err
	})
	if errors.Is(err, core.ErrNoCopy) {
		return "", errorOf(ErrNotFound, "nothing was restored, because %s has been removed meanwhile; `ctx db list` shows the snapshots", plan.From.Path)
	}
	for _, path := range []func(string) string{config.Path, usage.Path} {
		if err == nil {
			err = e.adopt(path(plan.entry.Path), path(e.root))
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
	if err == nil {
		err = e.store.PlaceSessions(ctx)
	}
	if err == nil {
		err = e.store.MatchCommits(ctx)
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
