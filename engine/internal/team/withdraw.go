package team

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/project"
	"ctx/engine/internal/team/cluster"
	"ctx/engine/record"
)

// This file takes back. All but takeBack go by what the cluster holds, so they reach what any of the person's machines sent.

// deleteAll deletes the documents that pass a query, those that were written a moment ago too.
func (c *connection) deleteAll(ctx context.Context, query cluster.Query) error {
	if err := c.index.Refresh(ctx); err != nil {
		return err
	}
	err := c.index.Scan(ctx, query, "id", []string{"id"}, func(hits []cluster.Hit) error {
		actions := make([]cluster.Action, len(hits))
		for i, hit := range hits {
			actions[i] = cluster.Delete(hit.Value("id"))
		}
		return c.index.Apply(ctx, actions...)
	})
	if err != nil {
		return err
	}
	return c.index.Refresh(ctx)
}

// takeBack deletes parts that this machine sent.
func (p *pusher) takeBack(ctx context.Context, keys []string) error {
	parts := make([]sentPart, len(keys))
	for i, key := range keys {
		parts[i] = p.state.Parts[key]
	}
	if err := p.deleteAll(ctx, cluster.All(p.inParts(parts), cluster.Not(cluster.Is("kind", kindWithdrawn)))); err != nil {
		return err
	}
	for _, key := range keys {
		delete(p.state.Parts, key)
	}
	return nil
}

// leave deletes all of a project. Its share goes first, which stops the other machines.
func (p *pusher) leave(ctx context.Context, s share) error {
	err := p.index.Apply(ctx, cluster.Delete(p.shareDocument(s.Key).ID))
	if err == nil {
		err = p.deleteAll(ctx, p.mine(cluster.Is("project", s.Key)))
	}
	if err != nil && !cluster.IsMissing(err) {
		return err
	}
	p.dropParts(s.Key)
	return p.changeSettings(ctx, func(now *settings) error {
		now.Leaving = without(now.Leaving, s.Key)
		return nil
	})
}

func (p *pusher) dropParts(project string) {
	maps.DeleteFunc(p.state.Parts, func(_ string, part sentPart) bool { return part.Project == project })
}

// takeBackOutputs deletes what tools printed in a project.
func (c *connection) takeBackOutputs(ctx context.Context, project string) error {
	return c.deleteAll(ctx, c.mine(cluster.Is("project", project), cluster.Is("type", record.ToolOutput.String())))
}

// stopOutputs follows another machine that has turned a project's outputs off. None can turn them on here.
func (p *pusher) stopOutputs(ctx context.Context, s share) error {
	if err := p.takeBackOutputs(ctx, s.Key); err != nil {
		return err
	}
	return p.changeSettings(ctx, func(now *settings) error {
		if at := slices.Index(now.Shares, s); at >= 0 {
			now.Shares[at].Outputs = false
		}
		return nil
	})
}

// checkShares stops sharing what another machine has unshared, in whole or in part, and reports whether there was any.
func (p *pusher) checkShares(ctx context.Context) (lost bool, err error) {
	documents, err := p.ownShares(ctx)
	if err != nil {
		return false, err
	}
	for _, s := range p.Shares {
		at := slices.IndexFunc(documents, func(d *document) bool { return d.Project == s.Key })
		if at >= 0 && documents[at].Token == s.Token {
			if s.Outputs && !documents[at].Outputs {
				return true, p.stopOutputs(ctx, s)
			}
			continue
		}
		lost = true
		p.dropParts(s.Key)
		err := p.changeSettings(ctx, func(now *settings) error {
			if !slices.Contains(now.Shares, s) { // the user has just shared it anew
				return nil
			}
			now.Shares = without(now.Shares, s.Key)
			if at < 0 { // otherwise that machine has shared it again, and what is there is its own
				now.stopSharing(s)
			}
			return nil
		})
		if err != nil {
			return lost, err
		}
	}
	return lost, nil
}

// review applies new exclusions and the ledger's new entries to all that the person has in the cluster.
func (p *pusher) review(ctx context.Context, o *outgoing) error {
	shares, err := p.ownShares(ctx)
	if err != nil || len(shares) == 0 { // one who only reads may lack the right to do more
		return err
	}
	all, err := p.Store.Ledger(&o.g.Manifest)
	if err != nil {
		return err
	}
	forgotten := all
	if p.state.Forgotten <= all.Len() { // else a repair has replaced the ledger
		forgotten = all.After(p.state.Forgotten)
	}
	if err := p.index.Refresh(ctx); err != nil {
		return err
	}
	if err := p.reviewShares(ctx, shares, forgotten); err != nil {
		return err
	}
	if err := p.leaveExcluded(ctx, o, shares); err != nil {
		return err
	}
	cut, err := p.reviewSessions(ctx, o, forgotten)
	if err != nil {
		return err
	}
	if err := p.reviewEvents(ctx, o, forgotten, cut); err != nil {
		return err
	}
	if err := p.index.Refresh(ctx); err != nil {
		return err
	}
	if err := p.withdrawExcluded(ctx, o); err != nil {
		return err
	}
	return p.index.Refresh(ctx)
}

// reviewShares takes forgotten text out of the shares' documents. It unshares a project whose remote, or folder if it has
// none, loses some: the store now has its sessions under another name, which a project that is not shared may have too.
func (p *pusher) reviewShares(ctx context.Context, shares []*document, forgotten *ledger.Ledger) error {
	var actions []cluster.Action
	var renamed []share
	for _, held := range shares {
		d := *held
		switch {
		case !p.redactProject(&d, forgotten):
		case cmp.Or(d.Remote, d.Folder) != cmp.Or(held.Remote, held.Folder):
			renamed = append(renamed, share{Key: d.Project, Name: d.Name})
		default:
			actions = append(actions, cluster.Put(d.ID, &d))
		}
	}
	if err := p.index.Apply(ctx, actions...); err != nil || len(renamed) == 0 {
		return err
	}
	return p.changeSettings(ctx, func(now *settings) error {
		for _, s := range renamed {
			now.stopSharing(s)
			p.OnWarning(fmt.Errorf("%s is no longer shared with the team, because its remote or folder had the forgotten text; you can share it again", s.Name))
		}
		return nil
	})
}

// redactProject takes forgotten text out of what a document says of its project, and reports whether there was any.
func (t *Team) redactProject(d *document, forgotten *ledger.Ledger) (changed bool) {
	for _, field := range [...]*string{&d.Name, &d.Remote, &d.Folder, &d.Cwd} {
		left := forgotten.Redact(*field)
		if whole := t.withHome(left); forgotten.Redact(whole) != whole {
			left = t.cleaner().clean(forgotten.Redact(whole))
		}
		changed = changed || left != *field
		*field = left
	}
	return changed
}

// leaveExcluded unshares the projects that are excluded here.
func (p *pusher) leaveExcluded(ctx context.Context, o *outgoing, shares []*document) error {
	if o.exclusion == nil {
		return nil
	}
	excluded := map[string]bool{}
	for _, local := range o.g.Places.Atlas().Projects {
		if o.excludesSite(local.Home()) {
			excluded[o.projectKey(local.Home())] = true
		}
	}
	return p.changeSettings(ctx, func(now *settings) error {
		for _, d := range shares {
			if excluded[d.Project] || o.excludes(o.g.Machine, record.Place{Folder: p.withHome(d.Folder), Remote: d.Remote}) {
				now.stopSharing(share{Key: d.Project, Name: d.Name})
			}
		}
		return nil
	})
}

// withHome spells out the home folder in shared text, as an exclusion or a forgotten text has it.
func (t *Team) withHome(text string) string {
	return strings.ReplaceAll(text, "~/", project.Clean(t.Env.Home)+"/")
}

// isOwn reports a document of a part that this machine sends.
func (p *pusher) isOwn(d *document) bool {
	_, isOwn := p.state.Parts[partKey(d.Project, d.Session.Key())]
	return isOwn
}

// isExcludedElsewhere reports a document that another machine sent from a place which is excluded here.
// Of its own parts, a push leaves out just the excluded events.
func (p *pusher) isExcludedElsewhere(o *outgoing, d *document) bool {
	return !p.isOwn(d) && o.excludes(o.g.Machine, record.Place{Folder: p.withHome(d.Cwd), Remote: d.Remote})
}

// withdrawExcluded withdraws the excluded events of other machines' sessions that began elsewhere.
func (p *pusher) withdrawExcluded(ctx context.Context, o *outgoing) error {
	if o.exclusion == nil || p.state.Excluded == exclusionsOf(&o.g.Manifest) {
		return nil
	}
	terms := new(analyzer)
	return p.index.Scan(ctx, p.mine(cluster.Is("kind", kindEvent)), "id", nil, func(hits []cluster.Hit) error {
		var parts []sentPart
		var events, titles []cluster.Action
		for _, d := range decode(hits) {
			if d.Cwd != "" && p.isExcludedElsewhere(o, d) {
				parts = append(parts, sentPart{Project: d.Project, Session: d.Session})
				events = append(events, cluster.Put(d.ID, d.withdrawn()))
			}
		}
		if len(events) == 0 {
			return nil
		}
		sessions, err := p.fetch(ctx, cluster.All(p.inParts(parts), cluster.Is("kind", kindSession)))
		for _, d := range sessions {
			d.Title, d.Request = "", "" // they may be of those turns
			titles = append(titles, o.putForgotten(d, terms))
		}
		if err == nil {
			err = p.index.Apply(ctx, titles...) // first, since only the events lead to them again after a failure
		}
		if err != nil {
			return err
		}
		return p.index.Apply(ctx, events...)
	})
}

// reviewSessions withdraws and cleans sessions. It returns those that have had single events forgotten.
func (p *pusher) reviewSessions(ctx context.Context, o *outgoing, forgotten *ledger.Ledger) (cut []string, err error) {
	sessions, err := p.fetch(ctx, p.mine(cluster.Is("kind", kindSession)))
	if err != nil {
		return nil, err
	}
	var going []sentPart
	var actions []cluster.Action
	terms := new(analyzer)
	for _, d := range sessions {
		if forgotten.Takes(d.session()) || p.isExcludedElsewhere(o, d) {
			going, actions = append(going, sentPart{Project: d.Project, Session: d.Session}), append(actions, cluster.Put(d.ID, d.withdrawn()))
			continue
		}
		changed := p.redactProject(d, forgotten)
		s := d.session()
		changed = forgotten.Clean(s) || changed
		if forgotten.Cuts(d.Session) {
			cut = append(cut, d.Session.String())
			if !p.isOwn(d) || d.Digest == cleanedDigest && d.CleanedBy != o.machineKey() { // its title may be of a forgotten turn
				s.Title, s.Request, changed = "", "", true
			}
		}
		if changed {
			d.Title, d.Request, d.Cwd, d.Branch = s.Title, s.Request, s.Cwd, s.Branch
			actions = append(actions, o.putForgotten(d, terms))
		}
	}
	// The events go first: it is by its session that a part is found again after a failure.
	for parts := range slices.Chunk(going, batchSessions) {
		if err := p.deleteAll(ctx, cluster.All(p.inParts(parts), cluster.Is("kind", kindEvent))); err != nil {
			return nil, err
		}
	}
	return cut, p.index.Apply(ctx, actions...)
}

// reviewEvents withdraws the forgotten events of some sessions, and cleans all that hold a forgotten text or credential.
func (p *pusher) reviewEvents(ctx context.Context, o *outgoing, forgotten *ledger.Ledger, cut []string) error {
	query := p.mine(cluster.Is("kind", kindEvent))
	if !forgotten.NamesTexts() {
		query = cluster.All(query, cluster.Is("session", cut...))
	}
	terms := new(analyzer)
	return p.index.Scan(ctx, query, "id", nil, func(hits []cluster.Hit) error {
		var actions []cluster.Action
		for _, d := range decode(hits) {
			changed := p.redactProject(d, forgotten)
			e := d.event()
			changed = forgotten.Clean(e) || changed
			e.Text, e.Arguments = p.withHome(e.Text), p.withHome(e.Arguments)
			switch {
			case forgotten.NamesEvent(d.Event):
				actions = append(actions, cluster.Put(d.ID, d.withdrawn()))
			case forgotten.Clean(e) || changed:
				o.setContent(d, e)
				actions = append(actions, o.putForgotten(d, terms))
			}
		}
		return p.index.Apply(ctx, actions...)
	})
}
