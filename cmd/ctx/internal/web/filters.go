package web

import (
	"context"
	"net/http"
	"slices"

	"ctx/engine"
)

// filters are the parameters that narrow a search or the activity, as the address has them.
type filters struct {
	Project, Agent, Machine, Model, Since, Until string
}

// readFilters takes each parameter through get.
func readFilters(get func(name string) string) filters {
	return filters{Project: get("project"), Agent: get("agent"), Machine: get("machine"), Model: get("model"), Since: get("since"), Until: get("until")}
}

// filterOf returns what a request asks the engine to narrow by.
func filterOf(r *http.Request) engine.Filter {
	f := readFilters(r.FormValue)
	return engine.Filter{Workspace: f.Project, Provider: f.Agent, Machine: f.Machine, Model: f.Model, Since: f.Since, Until: f.Until}
}

// shownFilters returns a request's filters as a page may repeat them.
func (s *site) shownFilters(r *http.Request) filters {
	return readFilters(func(name string) string { return s.typed(r, name) })
}

// Any reports that something is left out.
func (f filters) Any() bool { return f != filters{} }

// At returns the address of a page with these filters, and with more parameters that take precedence.
func (f filters) At(path string, more ...any) string {
	own := []any{"project", f.Project, "agent", f.Agent, "machine", f.Machine, "model", f.Model, "since", f.Since, "until", f.Until}
	return address(path, append(own, more...)...)
}

// menu is the choices for one filter.
type menu struct {
	Name, Label, Chosen string
	Options             []option
}

type option struct{ Value, Label string }

// menus returns the choices for each filter that has any, or that is set.
func (s *site) menus(ctx context.Context, f filters) ([]menu, error) {
	facets, err := s.engine.Facets(ctx)
	if err != nil {
		return nil, err
	}
	same := func(name string) string { return name }
	all := []menu{
		newMenu("project", "All projects", f.Project, facets.Workspaces, same),
		newMenu("agent", "All agents", f.Agent, facets.Providers, agentTitle),
		newMenu("machine", "All machines", f.Machine, facets.Machines, same),
		newMenu("model", "All models", f.Model, facets.Models, same),
		timeMenu(f),
	}
	return slices.DeleteFunc(all, func(m menu) bool { return len(m.Options) < 2 && m.Chosen == "" }), nil
}

func newMenu(name, label, chosen string, values []string, spell func(string) string) menu {
	m := menu{Name: name, Label: label, Chosen: chosen}
	if chosen != "" && !slices.Contains(values, chosen) {
		values = append(values, chosen)
	}
	for _, value := range values {
		m.Options = append(m.Options, option{value, spell(value)})
	}
	return m
}

func timeMenu(f filters) menu {
	m := menu{Name: "since", Label: "Any time", Chosen: f.Since, Options: []option{
		{"today", "Today"}, {"7d", "Past week"}, {"30d", "Past month"}, {"90d", "Past 3 months"}, {"365d", "Past year"},
	}}
	if f.Since != "" && !slices.ContainsFunc(m.Options, func(o option) bool { return o.Value == f.Since }) {
		m.Options = append(m.Options, option{f.Since, "From " + f.Since})
	}
	return m
}
