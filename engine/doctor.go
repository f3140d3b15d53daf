package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"ctx/engine/config"
	"ctx/engine/core"
	"ctx/engine/daemon"
	"ctx/engine/doctor"
	"ctx/engine/excerpt"
	"ctx/engine/record"
)

// Diagnosis is the outcome of Doctor's checks.
type Diagnosis struct {
	DataRoot string `json:"data_root"`
	// Healthy is false for damage or loss, and true if there is only advice.
	Healthy bool           `json:"healthy"`
	Checks  []doctor.Check `json:"checks"`
}

// Doctor examines the root and changes nothing. With deep it verifies every checksum.
func (e *Engine) Doctor(ctx context.Context, deep bool) (d Diagnosis, err error) {
	defer e.exit(&d, &err)
	exam := doctor.Exam{Keeper: e.keeper(), Env: e.env, Depth: core.Depth(deep)}
	absent := e.store.Check()
	if errors.Is(absent, ErrForeign) {
		return Diagnosis{}, absent
	}
	checks := []doctor.Check{exam.Core(ctx), exam.Roots()}
	if !errors.Is(absent, ErrNoStore) {
		owner, alive := daemon.Probe(e.root)
		checks = append(checks, exam.Settings(), exam.Daemon(owner, alive), exam.Permissions(), exam.Snapshots(ctx))
	}
	if err := e.checkLeftovers(); err != nil {
		checks = append(checks, doctor.Advise("forget", err.Error(), "close that program, then run `ctx import`"))
	}
	if checks[0].Status != doctor.Failed && absent == nil {
		checks = append(checks, e.checkQuery(ctx))
		checks = append(checks, e.checkDerived(exam)...)
		checks = append(checks, exam.Sources())
	}
	d = Diagnosis{DataRoot: e.root, Healthy: true, Checks: append(checks, exam.Deletion()...)}
	for _, c := range d.Checks {
		d.Healthy = d.Healthy && c.Status != doctor.Failed
	}
	return d, ctx.Err()
}

func (e *Engine) checkQuery(ctx context.Context) doctor.Check {
	switch err := e.probe(ctx); {
	case errors.Is(err, ErrConfig):
		return doctor.Advise("query", "no search can run until the settings are correct", "correct "+config.Path(e.root))
	case err != nil:
		return doctor.Damage("query", err)
	}
	return doctor.Pass("query", "a search ran, and read its results")
}

// probe really searches, for the words of the latest message.
func (e *Engine) probe(ctx context.Context) error {
	req := SearchRequest{Query: "ctx", Backend: Lexical, Refresh: RefreshOff, IncludeCurrentSession: true}
	err := e.store.View(func(g *core.Generation) error {
		said := g.Where(func(c core.Class) bool { return c.IsEvent() && (c.IsSaid() || c.Type() == record.Note) })
		if !said.IsEmpty() {
			_, event := g.Event(said.Maximum())
			req.Query += " " + strings.ReplaceAll(excerpt.Head(e.plainText(event), 100), `"`, " ")
		}
		return nil
	})
	if err == nil {
		_, err = e.Search(ctx, req)
	}
	return err
}

func (e *Engine) checkDerived(exam doctor.Exam) (checks []doctor.Check) {
	_ = e.store.View(func(g *core.Generation) error { // the query has reported an index that does not open
		checks = nil
		for _, p := range e.products() {
			c := p.coverage(g)
			if c.Problem == "" {
				c.Problem = problemOf(exam.Files(filepath.Join(e.root, "search", p.name())))
			}
			switch {
			case errors.Is(c.cause, ErrConfig): // the settings have their own check
			case c.Problem != "":
				checks = append(checks, doctor.Fail(c.Name, c.Problem, c.Remedy()+"; no history is lost"))
			case c.Enabled:
				checks = append(checks, doctor.Pass(c.Name, fmt.Sprintf("covers %d of %d records", c.Covered, c.Total)))
			}
		}
		return nil
	})
	if err := exam.Files(e.modelsDir()); err != nil {
		checks = append(checks, doctor.Fail("model", err.Error(), "delete that file and run `ctx setup --semantic`"))
	}
	return checks
}
