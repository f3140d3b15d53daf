package backup

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/backup/snapshot"
	"ctx/engine/internal/config"
	"ctx/engine/internal/daemon"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/forget"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/health/usage"
	"ctx/engine/remedy"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

// RestorePlan says what a restore will do.
type RestorePlan struct {
	From     Backup `json:"from"`
	DataRoot string `json:"data_root"`
	// Replaces says that there is a store, whole or not, which will be set aside.
	Replaces bool `json:"replaces_store"`
	// Erases is what will go from that store and from the snapshots, because it was forgotten where the backup was made.
	Erases forget.Erasure `json:"erases"`

	copy  *archive.Copy
	entry snapshot.Entry // From, with its path unmasked
}

// openBackup finds the copy that ref names: by its name in the root, or by the
// path of a backup, of a folder of them, or of another data root.
func (bk *Copies) openBackup(ref string) (snapshot.Entry, *archive.Copy, error) {
	entry, ok := bk.SnapshotManager().Find(ref, bk.Abs(ref))
	if !ok {
		return entry, nil, remedy.ListBackups.For(fault.New(fault.ErrNotFound, "%s is not a ctx backup", ref))
	}
	c, err := bk.SnapshotManager().Open(entry)
	return entry, c, err
}

// refuseDaemon fails while a daemon owns the root.
func (bk *Copies) refuseDaemon() error {
	if owner, alive := daemon.Probe(bk.Path); alive {
		return fault.New(daemon.ErrRunning, "the daemon is running: pid %d holds %s", owner.PID, daemon.LockPath(bk.Path))
	}
	return nil
}

// PlanRestore verifies every byte of a backup, and changes nothing. Core may be
// damaged or lost. With create, there need not be a data root yet.
func (bk *Copies) PlanRestore(ctx context.Context, ref string, create bool) (plan RestorePlan, err error) {
	if err := ctx.Err(); err != nil {
		return plan, err
	}
	_, err = bk.Store.Manifest()
	if errors.Is(err, archive.ErrForeign) || errors.Is(err, archive.ErrNewer) || errors.Is(err, archive.ErrNoStore) && !create {
		return RestorePlan{}, err
	}
	if err := bk.refuseDaemon(); err != nil {
		return RestorePlan{}, err
	}
	entry, c, err := bk.openBackup(ref)
	if err != nil {
		return RestorePlan{}, err
	}
	theirs, err := snapshot.Ledger(entry)
	if err = cmp.Or(err, c.Verify(ctx, pack.Deep)); errors.Is(err, blob.ErrCorrupt) {
		return RestorePlan{}, fault.New(fault.ErrBadBackup, "nothing was restored, because %v", err)
	}
	if err != nil {
		return RestorePlan{}, err
	}
	plan = RestorePlan{From: backupOf(entry, c), DataRoot: bk.Path, Replaces: bk.Store.HasFiles(), copy: c, entry: entry}
	plan.Erases, err = bk.wouldErase(ctx, theirs.Portable().Less(bk.SnapshotManager().Ledger()))
	return plan, err
}

// Restore replaces Core with a plan's backup, except for what has been forgotten in either. It
// returns the folder where the replaced store is kept, if there was one. It clears vectors and
// attribution, which the caller builds again.
func (bk *Copies) Restore(ctx context.Context, plan RestorePlan) (keptAt string, err error) {
	if plan.copy == nil {
		return "", fault.New(fault.ErrInvalid, "the plan was not made by PlanRestore")
	}
	if err := bk.refuseDaemon(); err != nil {
		return "", err
	}
	if err := bk.FS.MkdirAll(bk.Path); err != nil {
		return "", err
	}
	err = bk.SnapshotManager().Locked(ctx, func() error {
		theirs, err := snapshot.Ledger(plan.entry)
		if err != nil {
			return err
		}
		if err := bk.checkNoMoreErased(ctx, theirs.Portable().Less(bk.SnapshotManager().Ledger()), plan.Erases); err != nil {
			return err
		}
		// An empty root adopts the backup's whole ledger. A root with other history adopts only the
		// portable entries, because a folder entry could hit sources that the backup never knew.
		if ours, err := bk.Store.Manifest(); err == nil && ours.Records() > 0 && !plan.copy.IsCopyOf(&ours) {
			theirs = theirs.Portable()
		}
		keptAt, err = bk.replaceStore(ctx, plan.copy, theirs)
		return err
	})
	if errors.Is(err, archive.ErrNoCopy) {
		return "", remedy.ListBackups.For(fault.New(fault.ErrNotFound, "nothing was restored, because %s has been removed meanwhile", plan.From.Path))
	}
	for _, path := range []func(string) string{config.Path, usage.Path} {
		if err == nil {
			err = bk.copyIfMissing(path(plan.entry.Path), path(bk.Path))
		}
	}
	return keptAt, err
}

// replaceStore makes a copy the store, and starts all that is derived again. The caller holds the lock on the copies.
func (bk *Copies) replaceStore(ctx context.Context, c *archive.Copy, theirs *ledger.Ledger) (keptAt string, err error) {
	err = bk.Store.Restore(ctx, c, bk.SnapshotManager().Ledger().Unite(theirs), func() (err error) {
		if bk.Store.HasFiles() {
			keptAt, err = bk.SnapshotManager().SetAside()
		}
		return err
	}, bk.Progress("indexing", false))
	for _, p := range bk.Products.All() {
		if err == nil {
			err = p.Clear(ctx)
		}
	}
	if err == nil {
		err = bk.Eraser.Finish(ctx)
	}
	if err == nil {
		err = bk.Store.PlaceSessions(ctx)
	}
	if err == nil {
		err = bk.Store.MatchCommits(ctx)
	}
	if err != nil {
		return keptAt, err
	}
	return keptAt, bk.Store.Compact(ctx, archive.Thorough)
}

// copyIfMissing copies a backup's file to a root that has none of its own.
func (bk *Copies) copyIfMissing(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return nil
	}
	f, err := vfs.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer f.Close()
	return vfs.WriteFile(bk.FS, to, f)
}
