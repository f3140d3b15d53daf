package web

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"ctx/cmd/ctx/internal/render"
	"ctx/cmd/ctx/internal/web/markup"
	"ctx/engine"
	"ctx/engine/record"
)

const (
	firstHits     = 20
	firstSessions = 100
	// mostListed bounds what "More" leads to: beyond it, a filter is the better way.
	mostListed = 1000
	// sessionsPerProject are shown of each, until a filter narrows the list.
	sessionsPerProject = 5
)

type searchPage struct {
	frame
	Menus   []menu
	Results results
}

// results is the part of the search page that changes as one types.
type results struct {
	Query   string
	Pattern bool
	Filters filters
	Hits    []hit
	Groups  []projectSessions // in place of hits, when there is no query
	Remarks []string
	More    string   // the address of a longer list, if there is one
	Failure *failure // a query or filter that cannot be used
}

// hit is a result of a search, or a line that matches a pattern.
type hit struct {
	Address           string
	Title             template.HTML
	Provider, Project string
	Time              time.Time
	From              string // who or what the text is from
	Text, Outcome     template.HTML
	IsCode, Failed    bool
	MoreMatches       int
}

type projectSessions struct {
	Project  string
	Sessions []engine.Session
	HasMore  bool
}

func (s *site) searchPage(w http.ResponseWriter, r *http.Request) error {
	status, found := s.search(r)
	menus, err := s.menus(r.Context(), found.Filters)
	if err != nil {
		return err
	}
	return s.write(w, status, "search-page", searchPage{frame{cmp.Or(found.Query, "Search"), "search"}, menus, found})
}

func (s *site) results(w http.ResponseWriter, r *http.Request) error {
	_, found := s.search(r) // half a pattern is no failure while one types
	return s.render(w, "results", found)
}

func (s *site) search(r *http.Request) (status int, found results) {
	found = results{Query: s.typed(r, "q"), Pattern: r.FormValue("mode") == "pattern", Filters: s.shownFilters(r)}
	fill, first := s.rankedHits, firstHits
	switch {
	case strings.TrimSpace(found.Query) == "":
		fill, first = s.recentSessions, firstSessions
	case found.Pattern:
		fill = s.matchingLines
	}
	asked, err := number(r, "limit")
	limit, more := min(cmp.Or(int(asked), first), mostListed), false
	if err == nil {
		more, err = fill(r, limit, &found)
	}
	if err != nil {
		status, shown := s.explain(err)
		found.Failure = &shown
		return status, found
	}
	if more && limit < mostListed {
		found.More = found.Filters.At("search", "q", found.Query, "mode", s.typed(r, "mode"), "limit", 3*limit)
	} else if more {
		found.Remarks = append(found.Remarks, fmt.Sprintf("These are the first %d. A filter finds the rest.", limit))
	}
	return http.StatusOK, found
}

func (s *site) recentSessions(r *http.Request, limit int, found *results) (more bool, err error) {
	req := engine.ListRequest{Filter: filterOf(r), Limit: limit}
	req.PrimaryOnly = !found.Filters.Any() // a count that led here includes sub-agents
	list, err := s.engine.ListSessionsContext(r.Context(), req)
	for _, session := range list.Sessions {
		at := slices.IndexFunc(found.Groups, func(g projectSessions) bool { return g.Project == session.Project })
		if at < 0 {
			at, found.Groups = len(found.Groups), append(found.Groups, projectSessions{Project: session.Project})
		}
		group := &found.Groups[at]
		if len(group.Sessions) < sessionsPerProject || found.Filters.Any() || session.Project == "" {
			group.Sessions = append(group.Sessions, session)
		} else {
			group.HasMore = true
		}
	}
	return list.Window.MoreAvailable, err
}

func (s *site) rankedHits(r *http.Request, limit int, found *results) (more bool, err error) {
	resp, err := s.engine.Search(r.Context(), engine.SearchRequest{
		Query: r.FormValue("q"), Filter: filterOf(r), Limit: limit, Refresh: engine.RefreshOff, IncludeCurrentSession: true,
	})
	if err != nil {
		return false, err
	}
	mark := markup.Words(render.Sought(resp))
	for _, result := range resp.Results {
		h := hit{
			Address: eventAddress(result.SessionID, result.EventID), Title: mark(cmp.Or(result.Title, "Untitled")),
			Provider: result.Provider, Project: result.Project, Time: result.Timestamp, MoreMatches: result.MoreMatches,
			From: cmp.Or(result.Heading, speaker(result.Role, result.Type, result.Provider)), Text: mark(result.Snippet),
			IsCode: result.Call != "", Failed: result.Status == record.Failed,
		}
		if h.IsCode {
			h.From, h.Text = result.Call, mark(cmp.Or(result.Diff, result.Output, result.Snippet))
		}
		if result.Outcome != nil {
			h.Outcome = mark(result.Outcome.Text)
		}
		found.Hits = append(found.Hits, h)
	}
	found.Remarks = remarksOn(resp)
	return resp.Window.MoreAvailable, nil
}

func remarksOn(resp engine.SearchResponse) (remarks []string) {
	if resp.Unsearched != "" {
		remarks = append(remarks, resp.Unsearched)
	}
	for _, c := range resp.Corrections {
		if !strings.HasPrefix(strings.ToLower(c.To), strings.ToLower(c.From)) { // else it is still being typed
			remarks = append(remarks, fmt.Sprintf("Searched for “%s” in place of “%s”.", c.To, c.From))
		}
	}
	if len(resp.Results) > 0 && resp.Confidence == engine.Weak {
		remarks = append(remarks, "Nothing fits well. These are the nearest.")
	}
	return remarks
}

func (s *site) matchingLines(r *http.Request, limit int, found *results) (more bool, err error) {
	pattern := r.FormValue("q")
	resp, err := s.engine.Grep(r.Context(), engine.GrepRequest{
		Pattern: pattern, IgnoreCase: !strings.ContainsFunc(pattern, unicode.IsUpper),
		Filter: filterOf(r), Limit: limit, Refresh: engine.RefreshOff, IncludeCurrentSession: true,
	})
	for _, m := range resp.Matches {
		found.Hits = append(found.Hits, hit{
			Address: eventAddress(m.SessionID, m.EventID), Title: markup.Text(cmp.Or(m.Title, "Untitled")),
			Provider: m.Provider, Project: m.Project, Time: m.Timestamp, IsCode: true,
			From: cmp.Or(m.Call, m.Path, speaker(m.Role, m.Type, m.Provider)), Text: markup.Line(m.Text, m.Spans, 240),
		})
	}
	return resp.Window.MoreAvailable, err
}

// eventAddress opens a session at an event. The fragment alone would too, but only after a second request.
func eventAddress(session, event record.ID) string {
	return fmt.Sprintf("session/%s?at=%s#%s", session, event, event)
}
