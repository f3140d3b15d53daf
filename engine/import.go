package engine

import (
	"context"

	"ctx/engine/internal/ingest"
)

// ImportRequest narrows an import. The zero value reads every agent's history
// from its default places, its overrides, and wherever it was found before.
type ImportRequest = ingest.Request

// ImportReport says what an import did.
type ImportReport = ingest.Report

// Import brings Core up to date with the agents' own files, reading only what
// is new. Trouble in a source is no error: Status reports it. It is the one
// call that lifts an exclusion which config.toml no longer lists.
func (e *Engine) Import(ctx context.Context, req ImportRequest) (report ImportReport, err error) {
	defer e.exit(&report, &err)
	return e.importer.Import(ctx, req)
}
