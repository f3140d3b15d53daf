package engine

import (
	"context"
	"path/filepath"
	"strings"

	"ctx/engine/core"
	"ctx/engine/project"
	"ctx/segment/vfs"
)

// workspaceFolder returns the folder that a workspace names, if it is spelt as a path.
func (e *Engine) workspaceFolder(workspace string) (folder string, isPath bool) {
	if typed := project.Clean(workspace); project.IsAbs(typed) && !filepath.IsAbs(workspace) { // recorded on another system
		return typed, true
	}
	isPath = filepath.IsAbs(workspace) || strings.HasPrefix(workspace, "~") || strings.Trim(workspace, "./") == ""
	return e.abs(workspace), isPath
}

// selectWorkspace finds what a workspace stands for: a path, "." or a project's name.
func (e *Engine) selectWorkspace(atlas *project.Atlas, workspace string, at func(folder string) *project.Selection) *project.Selection {
	folder, isPath := e.workspaceFolder(workspace)
	if !isPath {
		// A name that is no project and no folder must not mean the repository around it.
		if named := atlas.Named(strings.TrimRight(workspace, "/")); len(named.Projects) > 0 || !vfs.Exists(folder) {
			return named
		}
	}
	return at(folder)
}

// workspaceIn is selectWorkspace for a generation.
func (e *Engine) workspaceIn(g *core.Generation, workspace string) *project.Selection {
	return e.selectWorkspace(g.Atlas(), workspace, func(folder string) *project.Selection {
		return g.ProjectAt(context.Background(), e.store.Disk(), folder)
	})
}
