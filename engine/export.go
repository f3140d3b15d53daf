package engine

import (
	"context"
	"io"

	"ctx/engine/internal/query"
)

// ExportRequest says what to export. The zero value is all history and notes.
type ExportRequest = query.ExportRequest

// ExportReport says what an export holds, and what it lacks.
type ExportReport = query.ExportReport

// Gaps is the history that the agents have and an export lacks.
type Gaps = query.Gaps

// Export writes sessions, the oldest first, as ctx-history-jsonl-v1. It holds one
// event in memory at a time. If it is called through Reveal, importing the
// file gives the same records.
func (e *Engine) Export(ctx context.Context, req ExportRequest, to io.Writer) (report ExportReport, err error) {
	defer e.exit(&report, &err)
	fresh, err := e.prepareExport(ctx, req)
	if err != nil {
		return report, err
	}
	return e.reader.Export(ctx, req, fresh, to)
}

// ExportViews is Export for a caller that writes its own format. Each session
// comes before its events, and an error from either function ends the export.
func (e *Engine) ExportViews(ctx context.Context, req ExportRequest, session func(Session) error, event func(Event) error) (report ExportReport, err error) {
	defer e.exit(&report, &err)
	fresh, err := e.prepareExport(ctx, req)
	if err != nil {
		return report, err
	}
	return e.reader.ExportViews(ctx, req, fresh, session, event)
}

// prepareExport is how every kind of export begins: it checks the request, and then catches up.
func (e *Engine) prepareExport(ctx context.Context, req ExportRequest) (Freshness, error) {
	if err := req.Validate(); err != nil {
		return Freshness{}, err
	}
	return e.upkeep.RefreshForExport(ctx, req.Refresh)
}
