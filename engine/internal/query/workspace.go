package query

import (
	"context"
	"path/filepath"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/project"
	"ctx/segment/storage/vfs"
)

// WorkspaceFolder returns the folder that a workspace names, if it is spelt as a path.
func (rd *Reader) WorkspaceFolder(workspace string) (folder string, isPath bool) {
	if typed := project.Clean(workspace); project.IsAbs(typed) && !filepath.IsAbs(workspace) { // recorded on another system
		return typed, true
	}
	isPath = filepath.IsAbs(workspace) || strings.HasPrefix(workspace, "~") || strings.Trim(workspace, "./") == ""
	return rd.Abs(workspace), isPath
}

// SelectWorkspace finds what a workspace stands for: a path, "." or a project's name.
func (rd *Reader) SelectWorkspace(atlas *project.Atlas, workspace string, at func(folder string) *project.Selection) *project.Selection {
	folder, isPath := rd.WorkspaceFolder(workspace)
	if !isPath {
		// A name that is no project and no folder must not mean the repository around it.
		if named := atlas.Named(strings.TrimRight(workspace, "/")); len(named.Projects) > 0 || !vfs.Exists(folder) {
			return named
		}
	}
	return at(folder)
}

// workspaceIn is selectWorkspace for a generation.
func (rd *Reader) workspaceIn(ctx context.Context, g *archive.Generation, workspace string) *project.Selection {
	return rd.SelectWorkspace(g.Places.Atlas(), workspace, func(folder string) *project.Selection {
		return g.Places.ProjectAt(ctx, rd.Store.Disk(), folder)
	})
}

// projectHere returns the sites of the one project around the working folder. Where
// that is in no repository, the workspace "." would take in every project below it.
func (rd *Reader) projectHere(ctx context.Context, g *archive.Generation) []project.Site {
	selected := g.Places.ProjectAt(ctx, rd.Store.Disk(), rd.Dir)
	sites := selected.Sites()
	if checkoutOf(project.Join(rd.Dir, "file")) != "" {
		return sites
	}
	var own []project.Site
	for _, site := range sites {
		if project.Key(site.Folder) == project.Key(rd.Dir) {
			own = append(own, selected.Atlas.Of(site).Sites...)
		}
	}
	return own
}
