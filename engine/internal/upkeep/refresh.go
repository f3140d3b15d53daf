package upkeep

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"syscall"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/config"
	"ctx/engine/internal/daemon"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/provider/agents"
	"ctx/segment/storage/vfs"
)

// refreshBudget is how long a search reads new history before it answers.
const refreshBudget = 250 * time.Millisecond

// Freshness says how up to date the calls are that read without a refresh, such
// as ShowSession. It is Stale if neither this process nor a daemon can import.
func (up *Upkeep) Freshness(ctx context.Context) (f ingest.Freshness, err error) {
	f = ingest.Freshness{Refresh: ingest.RefreshOff, State: ingest.Unchecked}
	if err := up.Store.Probe(); isReadOnly(err) {
		if _, alive := daemon.Probe(up.Path); !alive {
			f.State, f.Reason = ingest.Stale, err.Error()
		}
	}
	err = up.View(ctx, func(g *archive.Generation) error {
		f = f.Of(g)
		return nil
	})
	return f, err
}

// Refresh catches up before a search. Only a refresh that was waited for can fail one.
func (up *Upkeep) Refresh(ctx context.Context, mode string) (ingest.Freshness, error) {
	return up.refresh(ctx, mode, func(ingest.Freshness) {})
}

// refresh calls beforeScan if it is about to look at every source, with what it will return if it can.
func (up *Upkeep) refresh(ctx context.Context, mode string, beforeScan func(hoped ingest.Freshness)) (ingest.Freshness, error) {
	settings, err := up.Settings()
	if err != nil {
		return ingest.Freshness{}, err
	}
	f := ingest.Freshness{Refresh: cmp.Or(mode, ingest.RefreshBackground), State: ingest.Unchecked}
	if f.Refresh == ingest.RefreshOff || f.Refresh == ingest.RefreshBackground && settings.Index.Mode == config.Manual {
		return f, nil
	}
	owner, alive := daemon.Probe(up.Path)
	alive = alive && up.serves(owner)
	var changed []string // none stands for all
	var until time.Time
	if f.Refresh == ingest.RefreshBackground {
		until = time.Now().Add(refreshBudget)
		var state daemon.State
		if alive {
			state = daemon.ReadState(up.Path, owner)
		}
		if state.Importing() {
			f.State = ingest.Behind
			return f, nil
		}
		if len(state.Places) > 0 && !state.ImportFailed() {
			changed = up.placesBeyond(state.Places)
			if len(changed) == 0 {
				f.State = ingest.Watched
				return f, nil
			}
		}
	}
	if changed == nil {
		beforeScan(ingest.Freshness{Refresh: f.Refresh, State: ingest.Current})
	}
	report, err := up.Importer.ImportChanged(ctx, changed, until)
	// A daemon can repair the index, and nothing else that fails here.
	if !alive && (err == nil || errors.Is(err, archive.ErrIndex)) && up.wantsDaemon() {
		_, _ = up.spawnDaemon() // in a sandbox it cannot start, and the next search catches up as this one did
	}
	if !alive && err == nil && !report.Behind && (report.Read > 0 || !up.isMarked(rootfiles.OriginalsIdle, searchEvery)) {
		up.mayLackOriginals.Store(true)
	}
	if !alive && err == nil && f.Refresh == ingest.RefreshWait && !up.wantsDaemon() {
		_ = up.Copies.SnapshotIfDue(ctx) // the answer does not depend on it, and Doctor reports one that is overdue
	}
	switch {
	case err != nil && f.Refresh == ingest.RefreshWait && !isReadOnly(err):
		return f, err
	case err != nil:
		f.State, f.Reason = ingest.Stale, err.Error()
	case report.Behind:
		f.State = ingest.Behind
	case changed != nil:
		f.State = ingest.Watched
	default:
		f.State = ingest.Current
	}
	return f, nil
}

// placesBeyond returns the places of history that exist and that the daemon does not watch, because only this
// process's environment or working folder names them. Once history was imported from one, the daemon watches it too.
func (up *Upkeep) placesBeyond(watched []string) (places []string) {
	for _, p := range agents.All() {
		for _, place := range p.Roots(up.Env) {
			place = up.Abs(place)
			if !slices.Contains(watched, place) && vfs.Exists(place) {
				places = append(places, place)
			}
		}
	}
	return places
}

func isReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// RefreshForExport catches up fully, unless the caller or manual mode says
// otherwise. An export is a way to save history from a root in trouble, so only
// a refresh that was asked for can fail it.
func (up *Upkeep) RefreshForExport(ctx context.Context, mode string) (ingest.Freshness, error) {
	settings, err := up.Settings()
	if err != nil {
		return ingest.Freshness{}, err
	}
	if mode != "" || settings.Index.Mode == config.Manual {
		return up.Refresh(ctx, mode)
	}
	fresh, err := up.Refresh(ctx, ingest.RefreshWait)
	if err != nil {
		fresh.State, fresh.Reason = ingest.Stale, err.Error()
	}
	return fresh, ctx.Err()
}
