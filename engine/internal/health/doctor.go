package health

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/config"
	"ctx/engine/internal/daemon"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/health/doctor"
	"ctx/engine/internal/root"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/remedy"
	"ctx/segment/storage/blob"
)

// Diagnosis is the outcome of Doctor's checks.
type Diagnosis struct {
	DataRoot string `json:"data_root"`
	// Healthy is false for damage or loss, and true if there is only advice.
	Healthy bool           `json:"healthy"`
	Checks  []doctor.Check `json:"checks"`
}

// Doctor examines the root and changes nothing. With deep it verifies every checksum.
func (ob *Observer) Doctor(ctx context.Context, deep bool) (d Diagnosis, err error) {
	exam := doctor.Exam{Manager: ob.SnapshotManager(), Env: ob.Env, Depth: pack.Depth(deep)}
	absent := ob.Store.Check()
	if errors.Is(absent, archive.ErrForeign) {
		return Diagnosis{}, absent
	}
	checks := []doctor.Check{exam.Core(ctx), exam.Roots()}
	if !errors.Is(absent, archive.ErrNoStore) {
		owner, alive := daemon.Probe(ob.Path)
		checks = append(checks, exam.Settings(), exam.Daemon(owner, alive), exam.Permissions(), exam.Snapshots(ctx))
	}
	if err := ob.Eraser.CheckErased(); err != nil {
		checks = append(checks, doctor.Advise("forget", err.Error(), remedy.CloseProgram.Remedy()))
	}
	if checks[0].Status != doctor.Failed && absent == nil {
		checks = append(checks, ob.checkIndexes(ctx, exam)...)
		checks = append(checks, ob.checkUnread(ctx))
		checks = append(checks, ob.checkSync(ctx, deep)...)
	}
	d = Diagnosis{DataRoot: ob.Path, Healthy: true, Checks: append(checks, exam.Deletion()...)}
	for _, c := range d.Checks {
		d.Healthy = d.Healthy && c.Status != doctor.Failed
	}
	return d, ctx.Err()
}

// checkIndexes runs the checks that need the keyword index.
func (ob *Observer) checkIndexes(ctx context.Context, exam doctor.Exam) []doctor.Check {
	err := ob.Reader.Probe(ctx)
	if root.IsIndexOutdated(err) {
		return []doctor.Check{doctor.Advise("query", "another version of ctx built the search index", remedy.UpdateIndex.Remedy())}
	}
	return slices.Concat([]doctor.Check{ob.checkQuery(err)}, ob.checkDerived(ctx, exam), []doctor.Check{exam.Sources()})
}

// checkQuery judges how a trial search ended.
func (ob *Observer) checkQuery(err error) doctor.Check {
	switch {
	case errors.Is(err, config.ErrInvalid):
		return doctor.Advise("query", "no search can run until the settings are correct", remedy.CorrectFile.On(config.Path(ob.Path)))
	case err != nil:
		return doctor.Damage("query", err)
	}
	return doctor.Pass("query", "a search ran, and read its results")
}

func (ob *Observer) checkDerived(ctx context.Context, exam doctor.Exam) (checks []doctor.Check) {
	_ = ob.Store.View(func(g *archive.Generation) error { // the query has reported an index that does not open
		checks = nil
		for _, p := range ob.Products.All() {
			c := p.Coverage(g)
			if c.Problem == "" {
				c.Problem = fault.Text(exam.Files(ctx, rootfiles.IndexDir(ob.Path, p.Name())))
			}
			switch {
			case errors.Is(c.Cause(), config.ErrInvalid): // the settings have their own check
			case errors.Is(c.Cause(), blob.ErrVersion):
				checks = append(checks, doctor.Advise(c.Name, "another version of ctx built it", c.Remedy()))
			case c.Problem != "":
				checks = append(checks, doctor.Fail(c.Name, c.Problem, c.Remedy()))
			case c.Enabled:
				checks = append(checks, doctor.Pass(c.Name, fmt.Sprintf("covers %d of %d records", c.Covered, c.Total)))
			}
		}
		return nil
	})
	if err := exam.Files(ctx, ob.Products.ModelsDir()); err != nil {
		checks = append(checks, doctor.Fail("model", err.Error(), remedy.ReplaceModel.Remedy()))
	}
	return checks
}

func (ob *Observer) checkUnread(ctx context.Context) doctor.Check {
	const name = "unread history"
	places, err := ob.Importer.FindUnread(ctx)
	if err != nil || len(places) == 0 { // the query has reported a store that does not open
		return doctor.Pass(name, "none was noticed in the agents' folders")
	}
	var findings []string
	for _, place := range places {
		findings = append(findings, place.Path+": "+place.Cause())
	}
	return doctor.Advise(name, strings.Join(findings, "; "), remedy.KeepUnread.Remedy())
}
