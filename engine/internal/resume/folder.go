package resume

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/project"
	"ctx/engine/remedy"
)

// folder returns where the agent is to work: where the session began or, if that is
// gone or is not the same project here, another checkout of its project on this machine.
func (j *job) folder(ctx context.Context, g *archive.Generation) (folder string, elsewhere bool, err error) {
	if j.req.Here {
		folder = realFolder(j.Dir)
		if folder == "" {
			return "", false, errors.New("the working folder no longer exists")
		}
		return folder, false, nil
	}
	s, machines := j.session, g.Machines()
	start := project.StartOf(s)
	own := g.Places.Atlas().Of(project.SiteOf(s.Machine, start))
	folder = realFolder(s.Cwd)
	if folder != "" {
		// Another machine may have had another repository at the same path.
		remote := j.Store.Disk().Look(folder).Remote
		if machines.IsHere(s.Machine) || start.Remote == "" || slices.Contains(own.Remotes, remote) {
			return folder, false, nil
		}
	}
	for _, checkout := range j.checkouts(ctx, g, own) {
		if folder := realFolder(checkout); folder != "" {
			return folder, true, nil
		}
	}
	switch {
	case s.Cwd == "":
		err = fmt.Errorf("the session %s has no folder on record", s.ID().Short())
	case machines.IsHere(s.Machine):
		err = fmt.Errorf("the folder %s of the session %s is gone", s.Cwd, s.ID().Short())
	default:
		err = fmt.Errorf("the session %s ran in %s on the machine %q, and ctx knows no checkout of that project here", s.ID().Short(), s.Cwd, s.Host)
	}
	return "", false, remedy.ResumeHere.For(err)
}

// checkouts lists a project's folders on this machine: the caller's first, then the main ones, then the rest.
func (j *job) checkouts(ctx context.Context, g *archive.Generation, p *project.Project) (folders []string) {
	if j.session.Cwd == "" {
		return nil
	}
	here := j.Store.Disk().Look(j.Dir)
	if here.Checkout != "" && g.Places.ProjectAt(ctx, j.Store.Disk(), j.Dir).Has(project.SiteOf(j.session.Machine, project.StartOf(j.session))) {
		folders = append(folders, here.Checkout)
	}
	var others []string
	for _, site := range p.Sites {
		if g.Machines().IsHere(site.Machine) {
			folders, others = append(folders, site.Main), append(others, site.Folder)
		}
	}
	return append(folders, others...)
}

// realFolder returns a folder as an agent that starts there sees it, with links followed, or "" if there is none.
func realFolder(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	folder, err := filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return ""
	}
	return folder
}
