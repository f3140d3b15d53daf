package team

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/project"
	"ctx/engine/internal/query"
	"ctx/engine/internal/team/cluster"
	"ctx/engine/record"
	"ctx/engine/remedy"
)

// ShareRequest names a project to share.
type ShareRequest struct {
	Workspace string // a path, "." or a project's name
	Outputs   bool   // share what tools printed too
}

// SharePlan says what sharing a project would send.
type SharePlan struct {
	Address   string          `json:"address"`
	Person    string          `json:"person"`
	Project   string          `json:"project"`
	Remotes   []string        `json:"remotes,omitempty"`
	Folders   []string        `json:"folders"`
	Outputs   bool            `json:"outputs"`
	Sessions  []SharedSession `json:"sessions"` // the latest first
	Messages  int             `json:"messages"`
	ToolCalls int             `json:"tool_calls"`
	Results   int             `json:"tool_outputs"`
	Bytes     uint64          `json:"bytes"` // of text

	share share
}

// SharedSession is a session as the team would see it.
type SharedSession struct {
	ID     record.ID `json:"ctx_session_id"`
	Title  string    `json:"title"`
	Events uint64    `json:"event_count"`
}

// PlanShare imports what is pending, and then finds what a request would send. It sends nothing.
func (t *Team) PlanShare(ctx context.Context, req ShareRequest) (plan SharePlan, err error) {
	if err := ctx.Err(); err != nil {
		return plan, err
	}
	s, err := t.loadSettings()
	if err != nil {
		return plan, err
	}
	if _, err := t.Importer.CatchUp(ctx); err != nil {
		return plan, err
	}
	err = t.View(ctx, func(g *archive.Generation) error {
		p, err := t.oneProject(ctx, g, req.Workspace)
		if err != nil {
			return err
		}
		o := t.outgoing(ctx, g, s.Person)
		if o.excludesSite(p.Home()) {
			return fmt.Errorf("%s is excluded in the settings, so it cannot be shared", p.Name)
		}
		plan = SharePlan{
			Address: s.Address, Person: s.Person, Project: p.Name, Remotes: p.Remotes, Outputs: req.Outputs, Sessions: []SharedSession{},
			Folders: project.FoldersOf(g.Places.Atlas().Holding(p.Home()).Sites()),
			share:   share{Key: o.projectKey(p.Home()), Name: p.Name, Site: p.Home(), Outputs: req.Outputs},
		}
		if at := slices.IndexFunc(s.Shares, func(old share) bool { return g.Places.Atlas().With(old.Site).Of(old.Site).Home() == p.Home() }); at >= 0 {
			plan.share.Key = s.Shares[at].Key // it has been moved or renamed since
		}
		for _, part := range o.parts(plan.share) {
			if err := ctx.Err(); err != nil {
				return err
			}
			plan.count(o.documents(part))
		}
		return nil
	})
	return plan, err
}

func (plan *SharePlan) count(documents []*document) {
	for _, d := range documents {
		plan.Bytes += uint64(len(d.Text) + len(d.Arguments))
		switch d.Type {
		case record.Message:
			plan.Messages++
		case record.ToolCall:
			plan.ToolCalls++
		case record.ToolOutput:
			plan.Results++
		default:
			plan.Sessions = append(plan.Sessions, SharedSession{d.Session, cmp.Or(d.Title, d.Request), d.Events})
		}
	}
}

func (t *Team) selectWorkspace(ctx context.Context, g *archive.Generation, workspace string) *project.Selection {
	return t.Reader.SelectWorkspace(g.Places.Atlas(), workspace, func(folder string) *project.Selection {
		return g.Places.ProjectAt(ctx, t.Store.Disk(), folder)
	})
}

// oneProject refuses a folder above several projects: each is shared by its own word, and none that comes later.
func (t *Team) oneProject(ctx context.Context, g *archive.Generation, workspace string) (*project.Project, error) {
	selected := t.selectWorkspace(ctx, g, workspace)
	projects := selected.Named
	if len(projects) == 0 {
		projects = selected.Projects
	}
	switch {
	case len(projects) > 1:
		return nil, query.AmbiguousProject(selected, projects, workspace)
	case len(projects) == 0 || projects[0].Name == "":
		return nil, remedy.ListProjects.For(fault.New(fault.ErrNotFound, "no session ran in the workspace %q", workspace))
	}
	return projects[0], nil
}

// Share sends what a plan names. From then on, pushes keep that project current.
func (t *Team) Share(ctx context.Context, plan SharePlan) error {
	s := plan.share
	if s.Key == "" {
		return fault.New(fault.ErrInvalid, "the plan was not made by PlanShare")
	}
	c, err := t.connect(cluster.Writing)
	if err != nil {
		return err
	}
	defer c.index.Close()
	if len(c.Leaving) > 0 { // it may be this very project
		if err := t.Push(ctx, true); err != nil {
			return err
		}
	}
	if s.Token, err = c.announce(ctx, s); err != nil {
		return err
	}
	err = t.changeSettings(ctx, func(now *settings) error {
		now.Shares = append(without(now.Shares, s.Key), s)
		return nil
	})
	if err != nil {
		return err
	}
	if err := t.Push(ctx, true); err != nil {
		return fmt.Errorf("%s is shared, but some of it is still to be sent: %w", s.Name, err)
	}
	return nil
}

// announce stores a share's document, and returns its token. Another machine may have given it one.
func (c *connection) announce(ctx context.Context, s share) (token string, err error) {
	documents, err := c.ownShares(ctx) // which also fails if the index has gone, where a write would make a plain one
	if err != nil {
		return "", err
	}
	d := c.shareDocument(s.Key)
	d.Token, d.Names, d.Outputs = rand.Text(), c.cleaner().namesOf(s), s.Outputs
	c.cleaner().describeProject(d, s)
	if at := slices.IndexFunc(documents, func(old *document) bool { return old.ID == d.ID }); at >= 0 {
		d.Token = documents[at].Token
	}
	if err := c.index.Apply(ctx, cluster.Put(d.ID, d)); err != nil {
		return "", err
	}
	if !s.Outputs { // another machine may have sent some
		return d.Token, c.takeBackOutputs(ctx, s.Key)
	}
	return d.Token, c.index.Refresh(ctx)
}

func (c *connection) shareDocument(key string) *document {
	return (&document{Kind: kindShare, Person: c.Person, Project: key}).identify()
}

// ownShares returns the projects that the person shares, from any machine.
func (c *connection) ownShares(ctx context.Context) ([]*document, error) {
	return c.fetch(ctx, c.mine(cluster.Is("kind", kindShare)))
}

func without(shares []share, key string) []share {
	return slices.DeleteFunc(slices.Clone(shares), func(s share) bool { return s.Key == key })
}

func (s *settings) stopSharing(project share) {
	s.Shares, s.Leaving = without(s.Shares, project.Key), append(without(s.Leaving, project.Key), project)
}

// UnsharePlan names the project that would be taken back.
type UnsharePlan struct {
	Address string `json:"address"`
	Person  string `json:"person"`
	Project string `json:"project"`

	share share
}

// PlanUnshare finds a project that the person shares, from this machine or another.
func (t *Team) PlanUnshare(ctx context.Context, workspace string) (plan UnsharePlan, err error) {
	if err := ctx.Err(); err != nil {
		return plan, err
	}
	c, err := t.connect(cluster.Reading)
	if err != nil {
		return plan, err
	}
	defer c.index.Close()
	names, err := t.workspaceNames(ctx, workspace)
	if err != nil {
		return plan, err
	}
	isNamed := func(name string) bool { return slices.Contains(names, name) }
	var found []share
	for _, s := range slices.Concat(c.Shares, c.Leaving) {
		if slices.ContainsFunc(t.cleaner().namesOf(s), isNamed) {
			found = append(found, s)
		}
	}
	if len(found) == 0 {
		documents, err := c.ownShares(ctx)
		if err != nil {
			return plan, err
		}
		for _, d := range documents {
			if slices.ContainsFunc(d.Names, isNamed) {
				found = append(found, share{Key: d.Project, Name: d.Name, Site: project.Site{Remote: d.Remote, Folder: d.Folder}})
			}
		}
	}
	switch len(found) {
	case 0:
		return plan, fault.New(fault.ErrNotFound, "%s shares no project %q", c.Person, workspace)
	case 1:
		return UnsharePlan{c.Address, c.Person, found[0].Name, found[0]}, nil
	}
	var labels []string
	for _, s := range found {
		labels = append(labels, cmp.Or(s.Site.Remote, s.Site.Folder))
	}
	return plan, fault.New(fault.ErrAmbiguous, "%q names %d shared projects; name one of: %s", workspace, len(found), strings.Join(labels, ", "))
}

// Unshare stops sharing a project at once, and takes it back. If that fails, later pushes do it.
func (t *Team) Unshare(ctx context.Context, plan UnsharePlan) error {
	if plan.share.Key == "" {
		return fault.New(fault.ErrInvalid, "the plan was not made by PlanUnshare")
	}
	err := t.changeSettings(ctx, func(now *settings) error {
		now.stopSharing(plan.share)
		return nil
	})
	if err != nil {
		return err
	}
	if err := t.Push(ctx, true); err != nil {
		return fmt.Errorf("%s is no longer shared, but is still to be taken back: %w", plan.Project, err)
	}
	return nil
}
