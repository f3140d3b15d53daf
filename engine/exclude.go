package engine

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"ctx/engine/project"
)

// prepareImport makes Core's writers keep out what the settings exclude, and what was forgotten.
func (e *Engine) prepareImport(ctx context.Context) error {
	settings, err := e.settings()
	if err != nil {
		return err
	}
	if err := e.resumeForget(ctx); err != nil {
		return err
	}
	return e.store.Exclude(ctx, e.excluded(settings.Import.Exclude))
}

// excluded spells out the workspaces in the settings, as core.Store.Exclude takes them.
func (e *Engine) excluded(workspaces []string) (all []string) {
	for _, workspace := range workspaces {
		if workspace = strings.TrimSpace(workspace); strings.HasPrefix(workspace, "~") {
			workspace = e.abs(workspace)
		}
		folder := project.Join("", workspace)
		if !project.IsAbs(folder) {
			all = append(all, strings.TrimRight(workspace, "/"))
			continue
		}
		all = append(all, folder)
		if target, err := filepath.EvalSymlinks(workspace); err == nil {
			all = append(all, project.Join("", target))
		}
		if top := project.Local(workspace)[0]; top.Folder == folder && top.Remote != "" { // its worktrees and clones
			all = append(all, top.Remote)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
