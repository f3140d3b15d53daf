package engine

import (
	"context"

	"ctx/engine/internal/ingest"
	"ctx/engine/internal/upkeep"
)

// ImportRequest narrows an import. The zero value reads every agent's history
// from its default places, its overrides, and wherever it was found before.
type ImportRequest = ingest.Request

// ImportReport says what an import did.
type ImportReport = ingest.Report

// FollowUp says how the indexes are brought up to date after history was added.
type FollowUp = upkeep.FollowUp

// SetupRequest is what to do when a data root is set up.
type SetupRequest = upkeep.SetupRequest

// Import brings Core up to date with the agents' own files, reading only what is new. A source that
// cannot be read is not an error: Status reports it. If a workspace was taken off the exclusions in
// config.toml, Import starts to store it; the daemon and searches never make that change.
func (e *Engine) Import(ctx context.Context, req ImportRequest) (report ImportReport, err error) {
	defer e.exit(&report, &err)
	return e.importer.Import(ctx, req)
}

// Update is Import with what should follow it: the indexes are finished or left
// to the daemon, and a snapshot is taken if one is due.
func (e *Engine) Update(ctx context.Context, req ImportRequest, then FollowUp) (report ImportReport, err error) {
	defer e.exit(&report, &err)
	return e.upkeep.Update(ctx, req, then)
}

// Setup is Init and Update, and installs the model if it is asked to. It is safe to repeat.
func (e *Engine) Setup(ctx context.Context, req SetupRequest) (report ImportReport, err error) {
	defer e.exit(&report, &err)
	return e.upkeep.Setup(ctx, req)
}

// Fill is the first import into a root that Init has just made, for a caller that
// is about to read it. With complete it also builds what is derived, which Blame needs.
func (e *Engine) Fill(ctx context.Context, complete bool) (report ImportReport, err error) {
	defer e.exit(&report, &err)
	return e.upkeep.Fill(ctx, complete)
}
