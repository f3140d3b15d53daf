package upkeep

import (
	"context"

	"ctx/engine/internal/query"
)

// LinkProject stores a link, which no source could give again, and takes a snapshot if one is due.
func (up *Upkeep) LinkProject(ctx context.Context, folder, to string) (query.Project, error) {
	linked, err := up.Reader.LinkProject(ctx, folder, to)
	if err == nil {
		up.snapshotWithoutDaemon(ctx)
	}
	return linked, err
}

// UnlinkProject takes a link back, and takes a snapshot if one is due.
func (up *Upkeep) UnlinkProject(ctx context.Context, folder string) error {
	err := up.Reader.UnlinkProject(ctx, folder)
	if err == nil {
		up.snapshotWithoutDaemon(ctx)
	}
	return err
}
