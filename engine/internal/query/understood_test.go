package query_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
)

func TestAQuestionFavoursItsTimeAndProject(t *testing.T) {
	const month = 31 * 24 * time.Hour
	h := enginetest.New(t)
	h.Wait(10 * 24 * time.Hour)
	h.Transcript("march").User("we saw that the upload test is flaky on some of the runners")
	h.Wait(month)
	h.Transcript("hk").In("/work/hk").User("we saw that the upload test is flaky on some of the machines")
	h.Wait(month)
	for i := range 160 { // more than are gathered
		h.Transcript(fmt.Sprint("may", i)).User(fmt.Sprint("flaky upload test ", i))
	}
	h.Refresh()

	for query, want := range map[string]string{"flaky upload in March 2026": "march", "flaky upload in the hk repo": "hk"} {
		resp := h.Find(engine.SearchRequest{Query: query})
		if len(resp.Results) != 10 || resp.Results[0].ProviderSessionID != want {
			t.Errorf("%q gives %v", query, h.Sessions(engine.SearchRequest{Query: query}))
		}
		if resp.Query != query || resp.Understood == nil || resp.Partial || len(resp.Missing)+len(resp.Corrections) > 0 {
			t.Errorf("%q is answered as %q, %+v; partial %t, missing %v", query, resp.Query, resp.Understood, resp.Partial, resp.Missing)
		}
	}
	want := engine.Understood{Query: "flaky", Since: time.Date(2026, 3, 1, 0, 0, 0, 0, time.Local), Workspace: "hk"}
	if got := h.Find(engine.SearchRequest{Query: "flaky in the hk repo since March 2026"}).Understood; got == nil || *got != want {
		t.Errorf("understood %+v", got)
	}
	if got := h.Find(engine.SearchRequest{Query: "flaky upload in the main repo"}).Understood; got != nil {
		t.Errorf("understood %+v, of a project that there is not", got)
	}
	filtered := engine.SearchRequest{Query: "flaky upload in March 2026", Filter: engine.Filter{Since: "april 2026", Until: "2026-04"}}
	if got := h.Sessions(filtered); !slices.Equal(got, []string{"hk"}) {
		t.Errorf("a filter in words, which outranks the question, gives %v", got)
	}
}
