package engine

import (
	"context"

	"ctx/engine/internal/syncer"
)

// SyncSetupRequest names a remote to sync with.
type SyncSetupRequest = syncer.SetupRequest

// SyncSetupPlan says what will leave this machine, and where to.
type SyncSetupPlan = syncer.SetupPlan

// SyncRequest says how to sync. The zero value sends and fetches what is new.
type SyncRequest = syncer.Request

// SyncReport says what a sync did.
type SyncReport = syncer.Report

// SyncExchange is what a sync did with one remote.
type SyncExchange = syncer.Exchange

// SyncStatus is the state of each remote. It has none if sync is not set up.
type SyncStatus = syncer.Status

// SyncProblem is one thing that is wrong with a remote.
type SyncProblem = syncer.Problem

// PlanSyncSetup reaches a remote and checks the key. It writes nothing, here or there.
func (e *Engine) PlanSyncSetup(ctx context.Context, req SyncSetupRequest) (plan SyncSetupPlan, err error) {
	defer e.exit(&plan, &err)
	return e.syncer.PlanSetup(ctx, req)
}

// SetUpSync makes a plan's remote one of the root's, and creates the root if there is none. It sends no history.
func (e *Engine) SetUpSync(ctx context.Context, plan SyncSetupPlan) (err error) {
	defer e.exit(&err)
	return e.syncer.Setup(ctx, plan)
}

// Sync imports what is pending, fetches what is new on each remote, and sends what
// each lacks. What was forgotten on another machine is erased here. Trouble with a
// remote is in the report, and is no error. It is followed up as Update is.
func (e *Engine) Sync(ctx context.Context, req SyncRequest, then FollowUp) (report SyncReport, err error) {
	defer e.exit(&report, &err)
	return e.upkeep.Sync(ctx, req, then)
}

// SyncStatus looks at each remote, and changes nothing.
func (e *Engine) SyncStatus(ctx context.Context) (status SyncStatus, err error) {
	defer e.exit(&status, &err)
	return e.syncer.Status(ctx, false)
}

// SyncKey returns the key that another machine needs. It is a credential, so call it through Reveal.
func (e *Engine) SyncKey(ctx context.Context) (key string, err error) {
	defer e.exit(&key, &err)
	return e.syncer.Key(ctx)
}

// RemoveRemote ends syncing with a remote, and returns its spelling. All history stays, here and there.
func (e *Engine) RemoveRemote(ctx context.Context, remote string) (spelt string, err error) {
	defer e.exit(&spelt, &err)
	return e.syncer.Remove(ctx, remote)
}
