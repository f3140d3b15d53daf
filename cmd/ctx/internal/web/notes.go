package web

import (
	"net/http"

	"ctx/engine"
)

type notesPage struct {
	frame
	Labels         []engine.NoteLabel
	Label, Project string // the one whose notes are listed, if any
	Notes          engine.SessionList
}

// notesPage lists the labels, or the notes under one. A note opens as a session does.
func (s *site) notesPage(w http.ResponseWriter, r *http.Request) (err error) {
	page := notesPage{frame: frame{"Notes", "notes"}, Label: s.typed(r, "label"), Project: s.typed(r, "project")}
	if page.Label == "" {
		page.Labels, err = s.engine.ListNotes(r.Context(), engine.Global)
	} else {
		filter := engine.Filter{Source: r.FormValue("label"), Workspace: r.FormValue("project")}
		page.Notes, err = s.engine.ListSessionsContext(r.Context(), engine.ListRequest{Filter: filter, Limit: mostListed})
	}
	if err != nil {
		return err
	}
	return s.render(w, "notes-page", page)
}
