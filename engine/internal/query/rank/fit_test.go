package rank_test

import (
	"math"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/vector/modeltest"
)

func TestMeaningDecidesWhereWordsCannot(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("export").User("The nightly export is failing").Assistant("The nightly export times out because the database query has no index.")
	h.Transcript("login").User("Login loops back to the form").Assistant("The cookie lacked a domain, so the browser dropped it after the redirect.")
	h.Transcript("film").User("Name a film").Assistant("Try Warum, a long film from Berlin about an export of wine.")
	h.Refresh()
	h.Check(h.InstallModel(t.Context(), modeltest.Dir(t)))
	h.Check(h.Complete(t.Context()))
	for query, want := range map[string]string{
		"the nightly data export is too slow and hits a timeout":            "export",
		"warum läuft der nächtliche Export in eine Zeitüberschreitung":      "export",
		"почему браузер теряет куки после перенаправления":                  "login",
		"how did we calibrate the camera of the robot":                      "",
		"wie haben wir die Kamera des Roboters für die Fabrik eingerichtet": "",
	} {
		resp, got := h.Find(engine.SearchRequest{Query: query, Explain: true}), ""
		if resp.Confidence == engine.Strong {
			got = resp.Results[0].ProviderSessionID
		}
		if fit := resp.Results[0].Explain.Fit; math.IsNaN(fit) || math.IsInf(fit, 0) {
			t.Errorf("%q has the fit %v", query, fit)
		}
		if got != want {
			t.Errorf("%q fits %q, want %q", query, got, want)
		}
	}
}
