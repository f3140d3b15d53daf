package query

import (
	"context"
	"path/filepath"
	"slices"

	"ctx/attribution"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/project"
	"ctx/segment/storage/vfs"
)

// Checkout is a folder of a project on this machine.
type Checkout struct {
	Folder string
	// Files are the regular files that Git tracks under it, sorted, with forward slashes.
	Files []string
}

// Checkout finds a checkout of a project that has history. workspace must be the
// Workspace that Projects gives: a path that no session worked in names nothing.
func (rd *Reader) Checkout(ctx context.Context, workspace string) (Checkout, error) {
	var folders []string
	known := false
	err := rd.View(ctx, func(g *archive.Generation) error {
		atlas := g.Places.Atlas()
		at := slices.IndexFunc(atlas.Projects, func(p *project.Project) bool { return rd.Mask(atlas.Label(p)) == workspace })
		known, folders = at >= 0, nil
		if !known {
			return nil
		}
		folders = rd.foldersHere(ctx, g, atlas.Projects[at])
		return nil
	})
	if err != nil {
		return Checkout{}, err
	}
	if !known {
		return Checkout{}, fault.New(fault.ErrNotFound, "there is no project %q", workspace)
	}
	for _, folder := range folders {
		files, isCheckout, err := attribution.TrackedFiles(ctx, folder)
		if isCheckout || err != nil {
			return Checkout{Folder: folder, Files: files}, err
		}
	}
	return Checkout{}, fault.New(fault.ErrNotFound, "the project %q has no Git checkout on this machine", workspace)
}

// CheckedOut lists the projects with sessions that may have a Checkout: those with a folder in one on this machine.
func (rd *Reader) CheckedOut(ctx context.Context) (ProjectList, error) {
	return rd.projectsWhere(ctx, func(g *archive.Generation, p *project.Project, view Project) bool {
		return view.Sessions > 0 && len(rd.foldersHere(ctx, g, p)) > 0
	})
}

// foldersHere returns the folders of a project that lie in a checkout on this machine.
func (rd *Reader) foldersHere(ctx context.Context, g *archive.Generation, p *project.Project) []string {
	return slices.DeleteFunc(projectView(g, p).Folders, func(folder string) bool {
		if !filepath.IsAbs(folder) || !vfs.Exists(folder) || rd.Store.Disk().Look(folder).Checkout == "" {
			return true
		}
		// The same path may hold another project here than on the machine that recorded it.
		return !slices.ContainsFunc(rd.workspaceIn(ctx, g, folder).Projects, func(here *project.Project) bool { return slices.Contains(here.Sites, p.Sites[0]) })
	})
}

// BlameTracked blames one of the Files of a project's Checkout, and reads no other file.
func (rd *Reader) BlameTracked(ctx context.Context, workspace, file string) (Blame, error) {
	checkout, err := rd.Checkout(ctx, workspace)
	if err != nil {
		return Blame{}, err
	}
	if !slices.Contains(checkout.Files, file) {
		return Blame{}, fault.New(fault.ErrNotFound, "Git tracks no file %q in %s", file, workspace)
	}
	folder, err := filepath.EvalSymlinks(checkout.Folder)
	if err != nil {
		return Blame{}, err
	}
	// Since Git last looked, the file or a folder above it may have become a link to something else.
	path := filepath.Join(folder, filepath.FromSlash(file))
	if resolved, err := filepath.EvalSymlinks(path); err != nil || resolved != path {
		return Blame{}, fault.New(fault.ErrNotFound, "%q is no longer a file in %s", file, workspace)
	}
	return rd.Blame(ctx, BlameRequest{File: path})
}
