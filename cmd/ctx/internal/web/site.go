package web

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

//go:embed templates assets
var files embed.FS

// site answers the requests that the guard lets through.
type site struct {
	engine    *engine.Engine
	base      string
	dataRoot  string // as in Server, but masked
	templates *template.Template
}

func newSite(e *engine.Engine, base, dataRoot string) *site {
	dataRoot = e.Mask(dataRoot)
	return &site{engine: e, base: base, dataRoot: dataRoot, templates: parseTemplates(base, dataRoot)}
}

// parseTemplates returns the templates for pages under base, or for a file that stands alone if base is empty.
func parseTemplates(base, dataRoot string) *template.Template {
	return template.Must(template.New("").Funcs(templateFuncs(base, dataRoot)).ParseFS(files, "templates/*.html"))
}

// handler writes a page or a part of one. An error that it returns is shown in place of that.
type handler func(http.ResponseWriter, *http.Request) error

func (s *site) routes() http.Handler {
	mux := http.NewServeMux()
	page := func(pattern string, h handler) { mux.Handle(s.base+pattern, s.showingErrors("failure-page", h)) }
	part := func(pattern string, h handler) { mux.Handle(s.base+pattern, s.showingErrors("failure", h)) }

	page("{$}", s.searchPage)
	page("search", s.searchPage)
	part("results", s.results)
	page("session/{id}", s.sessionPage)
	part("session/{id}/steps", s.steps)
	part("session/{id}/outline", s.outline)
	part("session/{id}/matches", s.matches)
	page("session/{id}/changes", s.changesPage)
	page("event/{id}", s.eventPage)
	part("event/{id}/image/{number}", s.image)
	page("blame", s.blamePage)
	part("files", s.fileList)
	page("activity", s.activityPage)
	part("activity/plots", s.plots)
	page("notes", s.notesPage)
	page("health", s.healthPage)
	part("assets/{name}", asset)
	page("", func(http.ResponseWriter, *http.Request) error { return errNoPage })
	return mux
}

var errNoPage = errors.New("there is no page at this address")

// frame is what every page tells the layout.
type frame struct {
	Title   string
	Section string // the entry of the menu that it belongs to
}

// failure is an error as a page shows it.
type failure struct {
	frame
	Message string
}

func (s *site) showingErrors(name string, h handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := h(w, r); err != nil && r.Context().Err() == nil {
			status, shown := s.explain(err)
			_ = s.write(w, status, name, shown) // the template has nothing in it that can fail
		}
	})
}

func (s *site) explain(err error) (status int, f failure) {
	f.Message = s.engine.Mask(render.Explain(err, s.dataRoot).Message)
	switch {
	case errors.Is(err, engine.ErrNotFound), errors.Is(err, errNoPage):
		status, f.Title = http.StatusNotFound, "Not found"
	case errors.Is(err, engine.ErrInvalid), errors.Is(err, engine.ErrAmbiguous):
		status, f.Title = http.StatusBadRequest, "That cannot be looked up"
	default:
		status, f.Title = http.StatusInternalServerError, "That did not work"
	}
	return status, f
}

func (s *site) render(w http.ResponseWriter, name string, data any) error {
	return s.write(w, http.StatusOK, name, data)
}

func (s *site) write(w http.ResponseWriter, status int, name string, data any) error {
	var page bytes.Buffer
	if err := s.templates.ExecuteTemplate(&page, name, data); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // it fails only if the browser has gone
	return nil
}

func asset(w http.ResponseWriter, r *http.Request) error {
	content, err := fs.ReadFile(files, "assets/"+r.PathValue("name"))
	if err != nil {
		return errNoPage
	}
	// The system's own table of types may call a script plain text, which a browser then refuses.
	kind := map[string]string{".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}[path.Ext(r.PathValue("name"))]
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	w.Header().Set("Cache-Control", "private, max-age=86400, immutable") // each server has a path of its own
	_, _ = w.Write(content)
	return nil
}

// typed returns a parameter of the address as a page may repeat it, with credentials masked.
func (s *site) typed(r *http.Request, name string) string { return s.engine.Mask(r.FormValue(name)) }

// number reads a parameter that counts something. It is 0 if absent.
func number(r *http.Request, name string) (n uint64, err error) {
	if text := strings.TrimSpace(r.FormValue(name)); text != "" {
		if n, err = strconv.ParseUint(text, 10, 31); err != nil {
			return 0, fmt.Errorf("%w: %s is not a number", engine.ErrInvalid, name)
		}
	}
	return n, nil
}
