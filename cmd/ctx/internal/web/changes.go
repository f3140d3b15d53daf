package web

import (
	"html/template"
	"net/http"
	"strings"

	"ctx/cmd/ctx/internal/web/markup"
	"ctx/engine"
	"ctx/engine/excerpt"
)

// patchChars is the most of a patch that one page shows.
const patchChars = 500_000

type changesPage struct {
	sessionFrame
	Changes engine.Changes
	File    string // the only one that was asked for, if any
	Diff    template.HTML
	IsCut   bool
}

func (s *site) changesPage(w http.ResponseWriter, r *http.Request) error {
	changes, err := s.engine.Changes(r.Context(), engine.ChangesRequest{Session: r.PathValue("id"), File: r.FormValue("file"), Patch: true, Refresh: engine.RefreshOff})
	if err != nil {
		return err
	}
	page := changesPage{sessionFrame: frameOf(changes.Session, "changes"), Changes: changes, File: s.typed(r, "file")}
	patch := excerpt.Prefix(changes.Patch, patchChars)
	page.IsCut = len(patch) < len(changes.Patch)
	if patch != "" {
		page.Diff, _, _ = markup.Diff(uncommented(patch))
	}
	return s.render(w, "changes-page", page)
}

// uncommented gives a reader the parts of a patch that are comments only so that Git does not apply them.
func uncommented(patch string) string {
	var plain strings.Builder
	for line := range strings.Lines(patch) {
		if rest, ok := strings.CutPrefix(line, "# "); ok && strings.IndexAny(rest, "+- @\n") == 0 {
			line = rest
		}
		plain.WriteString(line)
	}
	return plain.String()
}
