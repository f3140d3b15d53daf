package team

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/query"
)

// Session is a shared session to go on with, masked.
type Session struct {
	query.Session
	Events    []query.Event
	Checkouts []string // this machine's folders of its project, the caller's first
}

// Session fetches a whole session. A brief of a part would mislead, so a partial answer is an error.
func (t *Team) Session(ctx context.Context, id, provider string) (s Session, err error) {
	req := query.ShowRequest{ID: id, Provider: provider, Mode: query.Full}
	fetched, err := t.openSession(ctx, req)
	if err != nil {
		return s, err
	}
	if fetched.from.Incomplete != "" {
		return s, fmt.Errorf("%w: %s", ErrUnavailable, fetched.from.Incomplete)
	}
	err = fetched.reader.ShowSessionPages(ctx, req, func(page query.Page) error {
		fetched.label(&page.Transcript)
		t.Masker.MaskAll(&page) // before anything is cut
		s.Session, s.Events = page.Session, append(s.Events, page.Events...)
		return nil
	})
	if err != nil {
		return s, err
	}
	s.Checkouts, err = t.checkouts(ctx, fetched.found.projects[s.ID])
	return s, err
}

// checkouts lists this machine's folders of the shared project with that key.
func (t *Team) checkouts(ctx context.Context, key string) (folders []string, err error) {
	if here := t.Store.Disk().Look(t.Dir); here.Remote != "" && nameKey(here.Remote) == key {
		return []string{here.Checkout}, nil
	}
	c := t.cleaner()
	err = t.View(ctx, func(g *archive.Generation) error {
		folders = nil
		for _, p := range g.Places.Atlas().Projects {
			if c.projectKey(p.Home()) != key && !slices.ContainsFunc(p.Remotes, func(remote string) bool { return nameKey(remote) == key }) {
				continue
			}
			for _, site := range p.Sites {
				if g.Machines().IsHere(site.Machine) {
					folders = append(folders, cmp.Or(site.Main, site.Folder))
				}
			}
		}
		return nil
	})
	return folders, err
}
