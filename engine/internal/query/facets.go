package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/provider/agents"
)

// Facets are the values of a Filter that some history has, each list in alphabetical order.
type Facets struct {
	Workspaces, Providers, Models, Machines []string
}

// Facets reads them from the index alone.
func (rd *Reader) Facets(ctx context.Context) (facets Facets, err error) {
	err = rd.View(ctx, func(g *archive.Generation) error {
		facets = Facets{}
		for _, p := range g.Places.Atlas().Projects {
			if view := projectView(g, p); view.Sessions+view.Notes > 0 {
				facets.Workspaces = append(facets.Workspaces, view.Workspace)
				facets.Machines = append(facets.Machines, view.Machines...)
			}
		}
		sessions := g.Where(schema.Class.IsSession)
		for _, p := range agents.All() {
			if sessions.Intersects(g.OfProvider(p.Name)) {
				facets.Providers = append(facets.Providers, p.Name)
			}
		}
		for model, replies := range g.Models() {
			if !replies.IsEmpty() {
				facets.Models = append(facets.Models, model)
			}
		}
		return nil
	})
	for _, list := range []*[]string{&facets.Workspaces, &facets.Providers, &facets.Models, &facets.Machines} {
		slices.SortFunc(*list, func(a, b string) int {
			return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
		})
		*list = slices.DeleteFunc(slices.Compact(*list), func(name string) bool { return name == "" })
	}
	return facets, err
}
