package web

import (
	"cmp"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"

	"ctx/attribution"
	"ctx/cmd/ctx/internal/web/markup"
	"ctx/engine"
	"ctx/engine/record"
)

const (
	filesListed = 200
	// linesPerPage keeps a generated file of a million lines from stopping the browser.
	linesPerPage = 5000
	// sessionHues is how many colours the style sheet has for telling sessions apart.
	sessionHues = 6
)

type projectsPage struct {
	frame
	Projects []engine.Project
}

// fileList is the tracked files of a project whose paths have all the words of a query.
type fileList struct {
	frame
	Project, Folder, Query string
	Files                  []string
	Unlisted               int
}

type blamePage struct {
	frame
	Project, File   string
	Blame           engine.Blame
	Ranges          []blameRange
	Lines, Credited int
	Sessions        int
	Previous, Next  int // the first lines of the pages around this one, or 0
}

// blameRange is lines that have one answer.
type blameRange struct {
	Lines          []numberedLine
	Credits        []credit
	Commit, Reason string
	Subject        string
	Date           time.Time
	Hue            int // from 1; 0 if no session wrote it
}

type numberedLine struct {
	Number int
	Code   template.HTML
}

// credit is a session in the margin, and the way to its edit.
type credit struct {
	Part, Title, Provider, Request, Address string
	Time                                    time.Time
}

// blamePage leads from the projects, through the files of one, to the lines of one of those.
func (s *site) blamePage(w http.ResponseWriter, r *http.Request) error {
	switch {
	case r.FormValue("project") == "":
		list, err := s.engine.CheckedOut(r.Context())
		if err != nil {
			return err
		}
		return s.render(w, "projects-page", projectsPage{frame{"Blame", "blame"}, list.Projects})
	case r.FormValue("file") == "":
		return s.listFiles(w, r, "files-page")
	default:
		return s.blameFile(w, r)
	}
}

func (s *site) fileList(w http.ResponseWriter, r *http.Request) error {
	return s.listFiles(w, r, "files")
}

func (s *site) listFiles(w http.ResponseWriter, r *http.Request, template string) error {
	checkout, err := s.engine.Checkout(r.Context(), r.FormValue("project"))
	if err != nil {
		return err
	}
	list := fileList{Project: s.typed(r, "project"), Folder: checkout.Folder, Query: s.typed(r, "q")}
	list.frame = frame{list.Project, "blame"}
	words := strings.Fields(strings.ToLower(list.Query))
	matching := slices.DeleteFunc(checkout.Files, func(file string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(strings.ToLower(file), word) })
	})
	list.Files = matching[:min(len(matching), filesListed)]
	list.Unlisted = len(matching) - len(list.Files)
	return s.render(w, template, list)
}

func (s *site) blameFile(w http.ResponseWriter, r *http.Request) error {
	from, err := number(r, "from")
	if err != nil {
		return err
	}
	blame, err := s.engine.BlameTracked(r.Context(), r.FormValue("project"), r.FormValue("file"))
	if err != nil {
		return err
	}
	page := blamePage{Project: s.typed(r, "project"), File: s.typed(r, "file"), Blame: blame}
	page.frame = frame{page.File, "blame"}
	page.fill(max(1, int(from)))
	return s.render(w, "blame-page", page)
}

// fill counts the whole file, and lays out a page of its lines.
func (p *blamePage) fill(first int) {
	var lines []string
	for _, m := range p.Blame.Matches {
		lines = append(lines, m.Lines...)
	}
	p.Lines = len(lines)
	first = min(first, max(1, p.Lines))
	last := min(p.Lines, first+linesPerPage-1)
	code := markup.Lines(strings.Join(lines[first-1:last], "\n"), p.File)
	hues := map[record.ID]int{}
	for _, m := range p.Blame.Matches {
		shown := rangeOf(m)
		if len(m.WrittenBy) > 0 {
			writer := m.WrittenBy[0].ID
			hues[writer] = cmp.Or(hues[writer], 1+len(hues)%sessionHues)
			shown.Hue = hues[writer]
			p.Credited += len(m.Lines)
		}
		for line := max(m.From, first); line <= min(m.To, last); line++ {
			shown.Lines = append(shown.Lines, numberedLine{line, code[line-first]})
		}
		if len(shown.Lines) > 0 {
			p.Ranges = append(p.Ranges, shown)
		}
	}
	p.Sessions = len(hues)
	if first > 1 {
		p.Previous = max(1, first-linesPerPage)
	}
	if last < p.Lines {
		p.Next = last + 1
	}
}

func rangeOf(m engine.BlameMatch) blameRange {
	shown := blameRange{Commit: m.Commit[:min(len(m.Commit), 7)], Subject: m.Subject, Date: m.Date}
	if m.Outcome != attribution.Proven {
		shown.Reason = m.Reason
	}
	add := func(part string, credits []engine.Credit) {
		for _, c := range credits {
			cited := c.Citations[0]
			shown.Credits = append(shown.Credits, credit{
				Part: part, Title: cmp.Or(c.Title, "Untitled"), Provider: c.Provider, Request: cited.Request,
				Address: eventAddress(c.ID, cited.Event), Time: cited.Timestamp,
			})
		}
	}
	if m.Outcome == attribution.Proven {
		add("", m.WrittenBy)
	} else {
		add("Possibly", m.WrittenBy)
	}
	add("Perhaps", m.Candidates)
	if len(shown.Credits) == 0 {
		add("Committed by", m.CommittedBy)
	}
	return shown
}
