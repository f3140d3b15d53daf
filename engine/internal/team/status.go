package team

import (
	"context"
	"maps"
	"slices"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/team/cluster"
)

// Status says what is shared, and what the cluster has still to be told.
type Status struct {
	Address  string          `json:"address"`
	Person   string          `json:"person"`
	Projects []SharedProject `json:"projects"`
	Pending  Pending         `json:"pending"`
	SentAt   time.Time       `json:"sent_at,omitzero"`  // when the cluster last took something
	Problem  string          `json:"problem,omitempty"` // why the last push failed
	// Unreachable says why the cluster did not answer just now. Other machines' projects are then missing.
	Unreachable string `json:"unreachable,omitempty"`
}

// SharedProject is a project that the person shares.
type SharedProject struct {
	Name    string `json:"name"`
	Remote  string `json:"remote,omitempty"`
	Folder  string `json:"folder"`
	Outputs bool   `json:"outputs"`
	// Sessions and Events count what this machine has sent.
	Sessions int `json:"sessions"`
	Events   int `json:"events"`
	// Elsewhere says that only another machine shares it.
	Elsewhere bool `json:"elsewhere,omitzero"`
}

// Pending is what the next push will do.
type Pending struct {
	Send     int      `json:"sessions_to_send"` // they are new, or may have changed
	TakeBack int      `json:"sessions_to_take_back"`
	Unshare  []string `json:"projects_to_take_back"`
	// Erase says that a forget or an exclusion has not reached the cluster.
	Erase bool `json:"forget_or_exclusion"`
}

// IsEmpty reports that the cluster is up to date.
func (p Pending) IsEmpty() bool { return p.Send+p.TakeBack+len(p.Unshare) == 0 && !p.Erase }

// Status sends nothing.
func (t *Team) Status(ctx context.Context) (status Status, err error) {
	if err := ctx.Err(); err != nil {
		return status, err
	}
	c, err := t.connect(cluster.Reading)
	if err != nil {
		return status, err
	}
	defer c.index.Close()
	_ = t.Importer.Prepare(ctx) // so that a new exclusion counts; it fails without write access
	state := t.loadSent(c.settings)
	status = Status{Address: c.Address, Person: c.Person, Projects: []SharedProject{}, SentAt: state.At, Problem: state.Problem}
	documents, err := c.ownShares(ctx)
	status.Unreachable = fault.Text(err)
	if err == nil { // another machine may have unshared some
		for _, s := range c.Shares {
			if !slices.ContainsFunc(documents, func(d *document) bool { return d.Token == s.Token }) {
				c.Shares = without(c.Shares, s.Key)
				maps.DeleteFunc(state.Parts, func(_ string, part sentPart) bool { return part.Project == s.Key })
			}
		}
	}
	for _, s := range c.Shares {
		status.Projects = append(status.Projects, state.describe(s))
	}
	for _, d := range documents {
		if !slices.ContainsFunc(slices.Concat(c.Shares, c.Leaving), func(s share) bool { return s.Key == d.Project }) {
			status.Projects = append(status.Projects, SharedProject{Name: d.Name, Remote: d.Remote, Folder: d.Folder, Outputs: d.Outputs, Elsewhere: true})
		}
	}
	err = t.View(ctx, func(g *archive.Generation) error {
		b := t.outgoing(ctx, g, c.Person).backlog(c.settings, &state)
		status.Pending = Pending{Send: len(b.changed), TakeBack: len(b.gone), Unshare: []string{}, Erase: b.review}
		return nil
	})
	for _, s := range c.Leaving {
		status.Pending.Unshare = append(status.Pending.Unshare, s.Name)
	}
	return status, err
}

func (state *sent) describe(s share) SharedProject {
	p := SharedProject{Name: s.Name, Remote: s.Site.Remote, Folder: s.Site.Folder, Outputs: s.Outputs}
	for _, part := range state.Parts {
		if part.Project == s.Key && part.Events > 0 {
			p.Sessions++
			p.Events += part.Events
		}
	}
	return p
}
