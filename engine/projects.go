package engine

import (
	"context"

	"ctx/engine/internal/query"
)

// Project is a repository with its worktrees and clones, or a folder outside any.
type Project = query.Project

// ProjectList is projects, the most recently active first.
type ProjectList = query.ProjectList

// Projects lists the projects that have sessions or notes. A session that worked in several counts in each.
func (e *Engine) Projects(ctx context.Context) (list ProjectList, err error) {
	defer e.exit(&list, &err)
	return e.reader.Projects(ctx)
}

// LinkProject says that the sessions of a folder belong to a project, which is
// given as for Filter.Workspace. The folder need not exist, and may be on any
// machine. A remote may stand in its place. It returns the project as it then is.
func (e *Engine) LinkProject(ctx context.Context, folder, to string) (linked Project, err error) {
	defer e.exit(&linked, &err)
	return e.upkeep.LinkProject(ctx, folder, to)
}

// UnlinkProject takes back LinkProject, so that evidence alone decides again.
func (e *Engine) UnlinkProject(ctx context.Context, folder string) (err error) {
	defer e.exit(&err)
	return e.upkeep.UnlinkProject(ctx, folder)
}
