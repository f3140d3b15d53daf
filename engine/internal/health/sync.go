package health

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"ctx/engine/internal/health/doctor"
	"ctx/engine/internal/syncer"
	"ctx/engine/remedy"
)

const syncCheck = "sync"

// checkSync has a check for each remote. In depth it reads every bundle.
func (ob *Observer) checkSync(ctx context.Context, deep bool) (checks []doctor.Check) {
	status, err := ob.Upkeep.Syncer.Status(ctx, deep)
	if err != nil && ob.Upkeep.Syncer.IsSetUp() {
		next, _ := remedy.Of(err)
		if next.Action == "" {
			next = remedy.SyncAgain.Remedy()
		}
		return []doctor.Check{doctor.Fail(syncCheck, err.Error(), next)}
	}
	for _, r := range status.Remotes {
		checks = append(checks, checkRemote(r))
	}
	return checks
}

func checkRemote(r syncer.RemoteStatus) doctor.Check {
	check := doctor.Pass(syncCheck, "")
	var findings []string
	find := func(detail string, status doctor.Status, next remedy.Remedy) {
		findings = append(findings, detail)
		if check.Status == doctor.OK || status == doctor.Failed {
			check.Status = status
			check.Steps = []remedy.Remedy{next}
		}
	}
	for _, p := range r.Problems {
		status := doctor.Advice
		if p.Kind == syncer.Missing || p.Kind == syncer.Damaged {
			status = doctor.Failed
		}
		find(p.Detail, status, p.Remedy())
	}
	if r.SyncedAt.IsZero() {
		find("this machine has not synced with it yet", doctor.Advice, remedy.SyncAgain.Remedy())
	}
	for _, m := range r.Machines {
		if m.Quiet {
			find(fmt.Sprintf("%s has gone quiet: it last synced %s", m.Name, humanize.Time(m.HeardAt)), doctor.Advice, remedy.WakeMachine.On(m.Name))
		}
	}
	if len(findings) == 0 {
		findings = []string{"last synced " + humanize.Time(r.SyncedAt)}
	}
	check.Detail = r.Remote + ": " + strings.Join(findings, "; ")
	return check
}
