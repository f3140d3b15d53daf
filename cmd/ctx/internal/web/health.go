package web

import (
	"net/http"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

// problemsListed bounds the list of troubled sources.
const problemsListed = 100

type healthPage struct {
	frame
	Diagnosis render.AdvisedDiagnosis
	Status    *engine.Status // nil if the store is too damaged to give one
	Problems  []engine.SourceHealth
}

func (s *site) healthPage(w http.ResponseWriter, r *http.Request) error {
	diagnosis, err := s.engine.Doctor(r.Context(), false)
	if err != nil {
		return err
	}
	page := healthPage{frame: frame{"Health", "health"}, Diagnosis: render.Advised(diagnosis, s.dataRoot)}
	if status, err := s.engine.Status(r.Context()); err == nil { // else the diagnosis says why
		page.Status, page.Problems = &status, status.Refresh.Troubled[:min(status.Refresh.Problems(), problemsListed)]
	}
	return s.render(w, "health-page", page)
}
