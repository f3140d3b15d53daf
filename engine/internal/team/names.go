package team

import (
	"cmp"
	"context"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/project"
	"ctx/segment/storage/vfs"
)

// A project must be known again on other machines, where it has other folders. Its names
// go as hashes, since a remote or a folder may hold what is left out of shared text.

func nameKey(name string) string { return keyOf("project", strings.ToLower(name)) }

// projectKey stands for a project's remote or, if it has none, its folder.
func (c cleaner) projectKey(home project.Site) string {
	return nameKey(cmp.Or(home.Remote, c.homes.Hide(home.Folder)))
}

// namesOf returns the keys of all that a shared project may be called: its name, its folder, and each ending of its remote.
func (c cleaner) namesOf(s share) []string {
	names := []string{s.Key, nameKey(s.Name), nameKey(c.homes.Hide(s.Site.Folder))}
	for remote := s.Site.Remote; remote != ""; _, remote, _ = strings.Cut(remote, "/") {
		names = append(names, nameKey(remote))
	}
	return names
}

// workspaceNames returns the keys of what a workspace may stand for.
func (t *Team) workspaceNames(ctx context.Context, workspace string) (names []string, err error) {
	c := t.cleaner()
	folder, isPath := t.Reader.WorkspaceFolder(workspace)
	if !isPath {
		names = []string{nameKey(strings.TrimRight(workspace, "/")), nameKey(cmp.Or(project.Remote(workspace), workspace))}
		if !vfs.Exists(folder) {
			return names, nil
		}
	}
	names = append(names, nameKey(c.homes.Hide(project.Clean(folder))))
	err = t.View(ctx, func(g *archive.Generation) error {
		for _, p := range t.selectWorkspace(ctx, g, workspace).Named {
			names = append(names, c.projectKey(p.Home()))
			for _, remote := range p.Remotes {
				names = append(names, nameKey(remote))
			}
		}
		return nil
	})
	return names, err
}
