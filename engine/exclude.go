package engine

import (
	"context"
	"path/filepath"
	"strings"

	"ctx/engine/project"
)

// prepareImport makes Core's writers keep out what the settings exclude, and what was forgotten.
//
// An exclusion is lifted only where the user has asked for an import. A daemon or a
// search may read config.toml while an editor or a script has it half written.
func (e *Engine) prepareImport(ctx context.Context, asked bool) error {
	settings, err := e.settings()
	if err != nil {
		return err
	}
	if err := e.resumeForget(ctx); err != nil {
		return err
	}
	exclude := e.store.Exclude
	if asked {
		exclude = e.store.ExcludeOnly
	}
	if err := exclude(ctx, e.excluded(settings.Import.Exclude)); err != nil {
		return err
	}
	return e.store.PlaceSessions(ctx)
}

// excluded spells out the workspaces in the settings, as core.Store.Exclude takes them.
func (e *Engine) excluded(workspaces []string) (all []string) {
	for _, workspace := range workspaces {
		workspace = strings.TrimSpace(workspace)
		if strings.HasPrefix(workspace, "~") {
			workspace = e.abs(workspace)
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
