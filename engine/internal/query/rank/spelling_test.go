package rank_test

import (
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
)

func TestOnlySlipsAreCorrected(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("The scheduler rejected the connection, a problem of the server with retryCount.").Assistant("Новая подписка")
	h.Refresh()
	for text, want := range map[string]string{
		"schedular conection":                      "scheduler connection", //nolint:misspell // on purpose
		"why did the café's schedular stop":        "scheduler",
		"почему schedular падает":                  "scheduler",
		"pourquoi le serveur refuse retryCuont":    "retryCount",
		"pourquoi le serveur refuse la connexion":  "",
		"warum gibt es ein problema":               "",
		"connexion rejetée":                        "",
		"problème":                                 "",
		"подпуска":                                 "",
		"miksi serveri hylkasi yhteyden yllattaen": "",
	} {
		var got []string
		for _, c := range h.Find(engine.SearchRequest{Query: text}).Corrections {
			got = append(got, c.To)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q is corrected with %q, want %q", text, got, want)
		}
	}
}

func TestAnyCaseOfANounFindsTheOthers(t *testing.T) {
	h := enginetest.New(t)
	for _, said := range []string{"Новая подписка оформлена", "Отмени подписку клиента", "Проблема с подпиской решена"} {
		h.Transcript(strings.Repeat("a", len(said))).User(said)
	}
	h.Refresh()
	if resp := h.Find(engine.SearchRequest{Query: "подписка", Events: true}); len(resp.Results) != 3 {
		t.Errorf("%+v", resp)
	}
}
