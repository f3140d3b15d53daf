package upkeep

import (
	"context"
	"fmt"
	"time"

	"ctx/engine/internal/forget"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/original"
	"ctx/engine/internal/syncer"
	"ctx/engine/record"
	"ctx/engine/remedy"
)

const (
	// syncEvery brings a message to another machine within a minute: one round to send it, and one to fetch it.
	syncEvery = 20 * time.Second
	// syncSlice is what a sync spends on originals that are still to be kept, so that they go too.
	syncSlice = 250 * time.Millisecond
)

// Sync imports what is pending, syncs, and then sees to the indexes and a snapshot.
func (up *Upkeep) Sync(ctx context.Context, req syncer.Request, then FollowUp) (report syncer.Report, err error) {
	if err := ctx.Err(); err != nil {
		return report, err
	}
	if up.Syncer.IsSetUp() {
		if err := up.catchUpForSync(ctx, then.Complete); err != nil {
			return report, err
		}
	}
	if report, err = up.Syncer.Sync(ctx, req); err != nil {
		return report, err
	}
	defer up.snapshotWithoutDaemon(ctx)
	if then.Complete {
		err = up.Complete(ctx)
	}
	if err == nil && !then.NoDaemon && up.wantsDaemon() {
		_, err = up.StartDaemon(ctx)
	} else {
		up.tellTeam(ctx)
	}
	return report, err
}

func (up *Upkeep) catchUpForSync(ctx context.Context, complete bool) error {
	if _, err := up.Importer.ImportChanged(ctx, nil, time.Time{}); err != nil {
		return err
	}
	if complete {
		return up.completeOriginals(ctx)
	}
	wants := func(c original.Candidate) bool { return c.New || isQuiet(c) }
	_, err := up.Originals.Keep(ctx, original.Job{Wants: wants, Until: time.Now().Add(syncSlice)})
	return err
}

// PlanForget fetches from each remote, so that the plan lists the other machines' history too.
func (up *Upkeep) PlanForget(ctx context.Context, forgetter *forget.Forgetter, req forget.Request) (forget.Plan, error) {
	if !up.Syncer.IsSetUp() || req.Validate() != nil {
		return forgetter.PlanForget(ctx, req)
	}
	report, fetchErr := up.Syncer.Fetch(ctx)
	plan, err := forgetter.PlanForget(ctx, req)
	unread := func(path, cause string) {
		plan.Unread = append(plan.Unread, ingest.SourceHealth{Path: path, Problems: []record.Problem{{Cause: cause, Count: 1}}})
	}
	if fetchErr != nil { // a forget must work where a sync does not
		unread("the remotes", fetchErr.Error())
	}
	for _, x := range report.Remotes {
		plan.Remotes = append(plan.Remotes, x.Remote)
		for _, problem := range x.Problems {
			unread(x.Remote, problem.Detail)
		}
	}
	for _, m := range up.Syncer.Peers() {
		plan.Machines = append(plan.Machines, m.Name)
		if m.Quiet {
			unread(m.Name, "this machine has not synced since "+m.HeardAt.Format(time.DateOnly))
		}
	}
	return plan, err
}

// spreadForget takes a forget to the remotes. The forget has succeeded on this machine, so a
// failure is only a warning.
func (up *Upkeep) spreadForget(ctx context.Context) {
	if !up.Syncer.IsSetUp() {
		return
	}
	report, err := up.Syncer.Sync(ctx, syncer.Request{})
	if err == nil {
		err = report.Err()
	}
	if err != nil {
		up.OnWarning(up.MaskError(remedy.SyncAgain.For(fmt.Errorf("a remote, and the other machines, may still hold it: %w", err))))
	}
}
