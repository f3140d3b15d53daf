package web

import (
	"cmp"
	"math"
	"net/http"
	"slices"

	"ctx/engine"
)

// barsShown is how many of the largest shares a plot has before the rest fold away.
const barsShown = 8

type activityPage struct {
	frame
	engine.Activity
	Filters  filters
	Menus    []menu
	ByTokens bool // the calendar is shaded by tokens, not sessions
	Years    []calendarYear
	Plots    []plot
}

// plot is the sessions and tokens of each project, agent or model.
type plot struct {
	Title      string
	Bars, Rest []bar
}

type bar struct {
	engine.Share
	Label, Address           string
	SessionsPart, TokensPart float64 // of the plot's largest, in percent
}

func (s *site) activityPage(w http.ResponseWriter, r *http.Request) error {
	return s.showActivity(w, r, "activity-page")
}

func (s *site) plots(w http.ResponseWriter, r *http.Request) error {
	return s.showActivity(w, r, "plots")
}

func (s *site) showActivity(w http.ResponseWriter, r *http.Request, template string) error {
	activity, err := s.engine.Activity(r.Context(), filterOf(r))
	if err != nil {
		return err
	}
	page := activityPage{frame: frame{"Activity", "activity"}, Activity: activity, Filters: s.shownFilters(r), ByTokens: r.FormValue("by") == "tokens"}
	if page.Menus, err = s.menus(r.Context(), page.Filters); err != nil {
		return err
	}
	size := func(share engine.Share) uint64 { return share.Sessions }
	if page.ByTokens {
		size = func(share engine.Share) uint64 { return share.Tokens.Total() }
	}
	page.Years = calendar(activity.Days, size, page.Filters)
	page.Plots = []plot{
		plotOf("Projects", "project", activity.Projects, size, page.Filters),
		plotOf("Agents", "agent", activity.Agents, size, page.Filters),
		plotOf("Models", "model", activity.Models, size, page.Filters),
	}
	return s.render(w, template, page)
}

// plotOf draws shares, each of which leads to the sessions that have its name as that parameter.
func plotOf(title, parameter string, shares []engine.Share, size func(engine.Share) uint64, f filters) plot {
	slices.SortStableFunc(shares, func(a, b engine.Share) int { return cmp.Compare(size(b), size(a)) })
	var sessions, tokens uint64 = 1, 1
	for _, share := range shares {
		sessions, tokens = max(sessions, share.Sessions), max(tokens, share.Tokens.Total())
	}
	percent := func(part, whole uint64) float64 { return math.Ceil(1000*float64(part)/float64(whole)) / 10 }
	bars := make([]bar, len(shares))
	for i, share := range shares {
		bars[i] = bar{Share: share, Label: share.Name, SessionsPart: percent(share.Sessions, sessions), TokensPart: percent(share.Tokens.Total(), tokens)}
		if parameter == "agent" {
			bars[i].Label = agentTitle(share.Name)
		}
		if share.Name != "" {
			bars[i].Address = f.At("search", parameter, share.Name)
		}
	}
	shown := min(len(bars), barsShown)
	return plot{title, bars[:shown], bars[shown:]}
}
