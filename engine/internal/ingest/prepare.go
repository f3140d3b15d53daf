package ingest

import (
	"context"
	"path/filepath"
	"strings"

	"ctx/engine/internal/project"
)

// prepareImport makes Core's writers keep out what the settings exclude, and what was forgotten.
//
// An exclusion is lifted only where the user has asked for an import. A daemon or a
// search may read config.toml while an editor or a script has it half written.
func (im *Importer) prepareImport(ctx context.Context, asked bool) error {
	settings, err := im.Settings()
	if err != nil {
		return err
	}
	if err := im.ResumeForget(ctx); err != nil {
		return err
	}
	exclude := im.Store.Exclude
	if asked {
		exclude = im.Store.ExcludeOnly
	}
	if err := exclude(ctx, im.excluded(settings.Import.Exclude)); err != nil {
		return err
	}
	return im.Store.PlaceSessions(ctx)
}

// excluded spells out the workspaces in the settings, as archive.Store.Exclude takes them.
func (im *Importer) excluded(workspaces []string) (all []string) {
	for _, workspace := range workspaces {
		workspace = strings.TrimSpace(workspace)
		if strings.HasPrefix(workspace, "~") {
			workspace = im.Abs(workspace)
		}
		folder := project.Clean(workspace)
		if !project.IsAbs(folder) {
			all = append(all, strings.TrimRight(workspace, "/"))
			continue
		}
		all = append(all, folder)
		if target, err := filepath.EvalSymlinks(workspace); err == nil {
			all = append(all, project.Clean(target))
		}
	}
	return all
}
