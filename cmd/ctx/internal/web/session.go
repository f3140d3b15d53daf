package web

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"ctx/cmd/ctx/internal/web/markup"
	"ctx/engine"
	"ctx/engine/record"
)

// A page holds a few stretches of a session, and long texts only in part until they are asked for.
const (
	stretchEvents = 120
	messageChars  = 20_000
	detailChars   = 4_000
	wholeChars    = 1_000_000
	outlineTurns  = 150
	mostMatches   = 200
)

// talkView is the view of a session that has only its requests and their closing answers.
const talkView = "talk"

type sessionPage struct {
	sessionFrame
	Stretch stretch
	Outline outline
	Matches matches
}

// sessionFrame is what each view of a session has around it.
type sessionFrame struct {
	frame
	Session engine.Session
	View    string
}

// Path is the address of the session's page.
func (f sessionFrame) Path() string { return "session/" + f.Session.ID.String() }

func frameOf(session engine.Session, view string) sessionFrame {
	f := sessionFrame{frame{cmp.Or(session.Title, "Untitled"), "search"}, session, view}
	if session.Provider == record.NotesProvider {
		f.Section = "notes"
	}
	return f
}

// stretch is consecutive steps, with the ways on from them.
type stretch struct {
	sessionFrame
	Steps       []step
	Target      record.ID
	First, Next uint64
	HasEarlier  bool
}

// Version changes when a session does.
func (s stretch) Version() string { return versionOf(s.Session) }

func versionOf(s engine.Session) string {
	return fmt.Sprintf("%d-%d", s.EventCount, s.UpdatedAt.UnixMilli())
}

type outline struct {
	sessionFrame
	engine.Outline
}

// matches are the lines of a session that have some text.
type matches struct {
	sessionFrame
	Sought  string
	Lines   []match
	HasMore bool
}

type match struct {
	EventID record.ID
	Text    template.HTML
}

func (s *site) sessionPage(w http.ResponseWriter, r *http.Request) error {
	part, err := s.readStretch(r)
	if err != nil {
		return err
	}
	page := sessionPage{sessionFrame: part.sessionFrame, Stretch: part}
	if page.Outline, err = s.readOutline(r, part.sessionFrame, part.First); err != nil {
		return err
	}
	if page.Matches, err = s.readMatches(r, part.sessionFrame); err != nil {
		return err
	}
	return s.render(w, "session-page", page)
}

// steps answers a page that scrolls, or that follows a live session and names the version that it has seen.
func (s *site) steps(w http.ResponseWriter, r *http.Request) error {
	if seen := r.FormValue("seen"); seen != "" {
		f, err := s.readFrame(r)
		if err != nil {
			return err
		}
		if versionOf(f.Session) == seen {
			w.WriteHeader(http.StatusNoContent)
			return nil
		}
	}
	part, err := s.readStretch(r)
	if err != nil {
		return err
	}
	return s.render(w, "stretch", part)
}

func (s *site) readFrame(r *http.Request) (sessionFrame, error) {
	found, err := s.engine.LocateSession(r.Context(), r.PathValue("id"), "")
	return frameOf(found.Session, viewOf(r)), err
}

func viewOf(r *http.Request) string {
	if r.FormValue("view") == talkView {
		return talkView
	}
	return ""
}

func (s *site) readStretch(r *http.Request) (stretch, error) {
	from, badFrom := number(r, "from")
	before, badBefore := number(r, "before")
	if err := cmp.Or(badFrom, badBefore); err != nil {
		return stretch{}, err
	}
	req := engine.StretchRequest{
		ID: r.PathValue("id"), Around: r.FormValue("at"), From: from, Before: before, Tail: r.Form.Has("end"),
		MaxEvents: stretchEvents, MessageChars: messageChars, DetailChars: detailChars,
	}
	if viewOf(r) == talkView {
		req.Mode, req.MaxEvents = engine.Lite, stretchEvents/3
	}
	if whole := r.FormValue("whole"); whole != "" {
		req.Around, req.MaxEvents, req.MessageChars, req.DetailChars = whole, 1, wholeChars, wholeChars
	}
	found, err := s.engine.Stretch(r.Context(), req)
	part := stretch{sessionFrame: frameOf(found.Session, viewOf(r)), Target: found.Target, First: found.First, Next: found.Next, HasEarlier: found.HasEarlier}
	for _, each := range found.Steps {
		if shown, ok := stepOf(each, found.Session); ok {
			shown.IsWhole = r.Form.Has("whole")
			part.Steps = append(part.Steps, shown)
		}
	}
	return part, err
}

func (s *site) outline(w http.ResponseWriter, r *http.Request) error {
	near, badNear := number(r, "near")
	f, err := s.readFrame(r)
	if err := cmp.Or(badNear, err); err != nil {
		return err
	}
	part, err := s.readOutline(r, f, near)
	if err != nil {
		return err
	}
	return s.render(w, "outline", part)
}

func (s *site) readOutline(r *http.Request, f sessionFrame, near uint64) (outline, error) {
	found, err := s.engine.Outline(r.Context(), engine.OutlineRequest{ID: f.Session.ID.String(), Near: near, Limit: outlineTurns})
	return outline{f, found}, err
}

func (s *site) matches(w http.ResponseWriter, r *http.Request) error {
	f, err := s.readFrame(r)
	if err != nil {
		return err
	}
	part, err := s.readMatches(r, f)
	if err != nil {
		return err
	}
	return s.render(w, "matches", part)
}

// readMatches gives the first matching line of each event, in the session's order.
func (s *site) readMatches(r *http.Request, f sessionFrame) (matches, error) {
	part := matches{sessionFrame: f, Sought: s.typed(r, "find")}
	if strings.TrimSpace(part.Sought) == "" {
		return part, nil
	}
	filter := engine.Filter{Session: f.Session.ID.String()}
	if f.View == talkView {
		filter.EventType = record.Message.String()
	}
	resp, err := s.engine.Grep(r.Context(), engine.GrepRequest{
		Pattern: r.FormValue("find"), Fixed: true, IgnoreCase: true, Filter: filter, Limit: 5 * mostMatches, Refresh: engine.RefreshOff,
	})
	found := slices.CompactFunc(resp.Matches, func(a, b engine.Match) bool { return a.EventID == b.EventID })
	part.HasMore = resp.Window.MoreAvailable || len(found) > mostMatches
	for _, m := range slices.Backward(found[:min(len(found), mostMatches)]) {
		part.Lines = append(part.Lines, match{m.EventID, markup.Line(m.Text, m.Spans, 90)})
	}
	return part, err
}

// eventPage leads to an event's place in its session.
func (s *site) eventPage(w http.ResponseWriter, r *http.Request) error {
	t, err := s.engine.ShowEvent(r.Context(), engine.ShowRequest{ID: r.PathValue("id"), MaxChars: 1})
	if err != nil {
		return err
	}
	http.Redirect(w, r, s.base+eventAddress(t.Session.ID, t.Events[0].ID), http.StatusSeeOther)
	return nil
}

// image serves a picture from a session's original. The engine finds only kinds that can hold no script.
func (s *site) image(w http.ResponseWriter, r *http.Request) error {
	images, err := s.engine.EventImages(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	at, err := strconv.Atoi(r.PathValue("number"))
	if err != nil || at < 0 || at >= len(images) {
		return errNoPage
	}
	w.Header().Set("Content-Type", images[at].MediaType)
	_, _ = w.Write(images[at].Data) // it fails only if the browser has gone
	return nil
}
