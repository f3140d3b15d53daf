package derived_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/remedy"
	"ctx/segment/storage/vfs"
	"ctx/vector/encoder"
	"ctx/vector/hub"
	"ctx/vector/modeltest"
)

func embed(t *testing.T, h *enginetest.Home, model string) {
	t.Helper()
	h.Refresh()
	h.Check(h.InstallModel(t.Context(), model))
	h.Check(h.Complete(t.Context()))
}

func TestSearchByMeaningNeedsAModel(t *testing.T) {
	h := enginetest.New(t)
	for _, req := range []engine.SearchRequest{{Query: "x", Semantic: true}, {Query: "x", Backend: engine.Semantic}} {
		if _, err := h.Search(t.Context(), req); !errors.Is(err, engine.ErrNoModel) {
			t.Errorf("%+v: %v", req, err)
		}
	}
}

func TestMeaningFindsOtherWordsAndShowsTheWindow(t *testing.T) {
	h := enginetest.New(t)
	filler := strings.Repeat("The quarterly newsletter layout uses two columns and a serif font. ", 60)
	h.Transcript("memory").Assistant(filler + "\n\n" + strings.Repeat("The process was killed after it used up all available RAM. ", 30) + "\n\n" + filler)
	h.Transcript("colour").Assistant("The button is now a darker shade of blue.")
	h.Transcript("tests").Assistant("I added unit tests for the date parser.")
	embed(t, h, modeltest.Dir(t))
	resp := h.Find(enginetest.Query("OOM crash"))
	if r := resp.Results[0]; resp.Retrieval.EffectiveMode != engine.Hybrid || r.ProviderSessionID != "memory" || !strings.Contains(r.Snippet, "available RAM") {
		t.Errorf("%+v", resp)
	}
}

func TestTextNotYetEmbeddedCompetesByKeyword(t *testing.T) {
	h := enginetest.New(t)
	for i := range 20 {
		h.Transcript(fmt.Sprint("old", i)).User(fmt.Sprint("routine deploy number ", i))
	}
	embed(t, h, modeltest.Tiny(t, 1))
	h.Transcript("new").User("the zeppelin deploy")
	h.Refresh()
	resp := h.Find(engine.SearchRequest{Query: "deploy zeppelin", Semantic: true})
	if c := resp.Retrieval.Coverage; resp.Results[0].ProviderSessionID != "new" || c.Covered != 20 || c.Total != 21 {
		t.Errorf("%+v, %+v", resp.Results[0], c)
	}
}

func TestSymbolsAndUnknownHashesHaveNoMeaning(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("1").Assistant("done")
	embed(t, h, modeltest.Tiny(t, 1))
	h.ExpectSessions(t, enginetest.Query(":="))
	h.ExpectSessions(t, enginetest.Query("876a350f"))
	h.ExpectSessions(t, enginetest.Query("unheard"), "a")
}

func TestFiltersApplyBeforeTheNearestAreChosen(t *testing.T) {
	h := enginetest.New(t)
	crowd := h.Transcript("crowd")
	for i := range 400 {
		crowd.Assistant(fmt.Sprint("database backup ", i))
	}
	h.Transcript("tiny").In("/work/tiny").User("something quite unlike it")
	embed(t, h, modeltest.Tiny(t, 1))
	h.ExpectSessions(t, engine.SearchRequest{Query: "database backup", Backend: engine.Semantic, Filter: engine.Filter{Workspace: "tiny"}}, "tiny")
}

func TestAChangeOfModelNeverMixesVectors(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("plaintextmarker one").Assistant("two")
	embed(t, h, modeltest.Tiny(t, 1))
	h.Check(h.InstallModel(t.Context(), modeltest.Tiny(t, 2)))
	if resp := h.Find(enginetest.Query("one")); resp.Retrieval.Coverage.Covered != 0 || resp.Retrieval.EffectiveMode != engine.Lexical || len(resp.Results) != 1 {
		t.Errorf("%+v", resp)
	}
	h.Check(h.Complete(t.Context()))
	resp := h.Find(engine.SearchRequest{Query: "two", Backend: engine.Semantic, Explain: true})
	if !resp.Retrieval.Coverage.Complete() || resp.Results[0].Explain.Cosine < 0.999 {
		t.Errorf("%+v", resp.Results[0].Explain)
	}
	files, err := filepath.Glob(filepath.Join(h.Root(), "search", "semantic", "*"))
	h.Check(err)
	for _, file := range files {
		if data, err := os.ReadFile(file); err != nil || strings.Contains(string(data), "plaintextmarker") {
			t.Errorf("%s holds text (%v)", file, err)
		}
	}
}

func TestADamagedModelIsNamedAndInstalledAgain(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("one")
	h.Refresh()
	h.Check(h.InstallModel(t.Context(), modeltest.Tiny(t, 1)))
	h.Check(os.Truncate(h.Files(filepath.Join(h.Root(), "models"))[0], 1000))
	if _, err := h.Search(t.Context(), engine.SearchRequest{Query: "one", Semantic: true}); !errors.Is(err, engine.ErrBadModel) {
		t.Errorf("a search by meaning failed with %v", err)
	}
	if resp := h.Find(enginetest.Query("one")); len(resp.Results) != 1 || resp.Retrieval.Coverage.Remedy().Action != remedy.InstallModel {
		t.Errorf("%+v", resp)
	}
	embed(t, h, "")
	if resp := h.Find(enginetest.Query("one")); resp.Retrieval.EffectiveMode != engine.Hybrid {
		t.Errorf("%+v", resp)
	}
}

func TestAQuestionInAnotherLanguageFindsEnglish(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("memory").Assistant("The process was killed after it used up all available memory.")
	h.Transcript("colour").Assistant("The button is now a darker shade of blue.")
	h.Transcript("tests").Assistant("I added unit tests for the date parser.")
	embed(t, h, modeltest.Dir(t))
	for text, want := range map[string]string{"按钮的颜色": "colour", "почему закончилась память": "memory", "pruebas para analizar fechas": "tests"} {
		if got := h.Find(enginetest.Query(text)).Results[0].ProviderSessionID; got != want {
			t.Errorf("%q finds %s", text, got)
		}
	}
}

func TestARootKeepsMiniLMUntilAsked(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("one")
	h.Refresh()
	folders := map[string]string{hub.MiniLM: modeltest.Named(t, hub.MiniLM), hub.Granite: modeltest.Named(t, hub.Granite)}
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		model, rest, _ := strings.Cut(r.URL.Path[1:], "/resolve/")
		_, file, _ := strings.Cut(rest, "/")
		http.ServeFile(w, r, filepath.Join(folders[model], file))
	}))
	defer mirror.Close()
	t.Setenv("HF_ENDPOINT", mirror.URL)
	// This is what setup once did by default: it installed MiniLM, and wrote no setting.
	h.Check(encoder.Install(t.Context(), vfs.OS{}, filepath.Join(h.Root(), "models"), encoder.Spec{Model: hub.MiniLM}, nil))
	h.Check(h.Complete(t.Context()))
	for _, step := range []struct {
		model   string
		covered uint64
	}{{"", 1}, {"multilingual", 0}, {"", 0}, {"english", 1}} {
		h.Check(h.InstallModel(t.Context(), step.model))
		if c := h.Find(enginetest.Query("one")).Retrieval.Coverage; c.Covered != step.covered {
			t.Errorf("after installing %q: %+v", step.model, c)
		}
	}
}
