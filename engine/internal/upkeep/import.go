package upkeep

import (
	"context"

	"ctx/engine/internal/backup"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/ingest"
)

// FollowUp says how the indexes are brought up to date after history was added.
// The zero value leaves them to the daemon, and starts it if the settings allow.
type FollowUp struct {
	Complete bool // finish all of them before returning
	NoDaemon bool // start no daemon
}

// SetupRequest is what to do when a data root is set up.
type SetupRequest struct {
	Semantic bool   // install the model for search by meaning
	Model    string // a hub name or a folder; empty for the one that is set
	FollowUp
}

// Validate checks the request without touching storage.
func (req SetupRequest) Validate() error {
	if req.Model != "" && !req.Semantic {
		return fault.New(fault.ErrInvalid, "a model is only for search by meaning")
	}
	return nil
}

// Init creates the data root, unless it exists. It reports whether it did.
func (up *Upkeep) Init(ctx context.Context) (made bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	if _, err := up.Settings(); err != nil {
		return false, err
	}
	return up.Store.Init(ctx)
}

// Setup creates the data root if there is none, and imports all history.
func (up *Upkeep) Setup(ctx context.Context, req SetupRequest) (report ingest.Report, err error) {
	if err := req.Validate(); err != nil {
		return report, err
	}
	if _, err := up.Init(ctx); err != nil {
		return report, err
	}
	if report, err = up.Importer.Import(ctx, ingest.Request{}); err != nil {
		return report, err
	}
	if req.Semantic {
		if err := up.Products.InstallModel(ctx, req.Model); err != nil {
			return report, err
		}
	}
	return report, up.follow(ctx, req.FollowUp, report.Bytes)
}

// Update imports, and then sees to the indexes and a snapshot.
func (up *Upkeep) Update(ctx context.Context, req ingest.Request, then FollowUp) (ingest.Report, error) {
	report, err := up.Importer.Import(ctx, req)
	if err != nil {
		return report, err
	}
	return report, up.follow(ctx, then, report.Bytes)
}

// Merge adds a backup's history, and then sees to the indexes and a snapshot.
func (up *Upkeep) Merge(ctx context.Context, plan backup.MergePlan, then FollowUp) (backup.MergeReport, error) {
	report, err := up.Copies.Merge(ctx, plan)
	if err != nil {
		return report, err
	}
	return report, up.follow(ctx, then, 0)
}

// Fill is the first import into a new root, for a caller that is about to read
// it. It starts no daemon, which would compete with that read: a search starts one.
func (up *Upkeep) Fill(ctx context.Context, complete bool) (ingest.Report, error) {
	report, err := up.Importer.Import(ctx, ingest.Request{})
	if err != nil {
		return report, err
	}
	if !up.wantsDaemon() {
		up.snapshotWithoutDaemon(ctx)
	}
	if complete {
		return report, up.Complete(ctx)
	}
	return report, nil
}

// follow brings the indexes, the originals and the snapshots up to date after a write, or starts
// the daemon to do so. bytes is how much of the sources the write read.
func (up *Upkeep) follow(ctx context.Context, then FollowUp, bytes int64) error {
	defer up.snapshotWithoutDaemon(ctx) // the new history is stored, whatever happens below
	if then.Complete {
		if err := up.Complete(ctx); err != nil {
			return err
		}
	}
	if then.NoDaemon || !up.wantsDaemon() {
		up.tellTeam(ctx)
		return up.keepOriginalsAfterImport(ctx, bytes)
	}
	_, err := up.StartDaemon(ctx)
	return err
}
