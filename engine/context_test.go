package engine_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
)

// argumentFor returns a value that passes a request's checks.
func argumentFor(method string, of reflect.Type) reflect.Value {
	text := "a note"
	for _, sample := range []any{
		engine.SearchRequest{Query: "flaky"}, engine.ShowRequest{ID: "a"}, engine.BlameRequest{Commit: "HEAD"},
		engine.ForgetRequest{Sessions: []string{"a"}}, engine.NoteRequest{Content: &text}, engine.NoteSearchRequest{Queries: []string{"a"}},
	} {
		if reflect.TypeOf(sample) == of {
			return reflect.ValueOf(sample)
		}
	}
	switch {
	case method == "SetMode":
		return reflect.ValueOf("manual")
	case method == "RunBuilder":
		return reflect.ValueOf(engine.Attribution)
	case of.Kind() == reflect.String && !slices.Contains([]string{"Rebuild", "Backup", "InstallModel", "LocateSession"}, method):
		return reflect.ValueOf("a").Convert(of)
	}
	return reflect.Zero(of)
}

func TestEveryCallTakesAContextAndHonoursIt(t *testing.T) {
	// The first five touch no storage. The others are released forms of calls that take one.
	without := []string{"Close", "Root", "Reveal", "Masked", "Mask", "ShowSession", "ListSessions"}
	h := enginetest.New(t)
	h.Transcript("a").User("flaky test")
	h.Refresh()
	before, err := h.Status(t.Context())
	h.Check(err)
	h.Transcript("b").User("not to be imported")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()

	for method := range reflect.TypeOf(h.Engine).Methods() {
		if slices.Contains(without, method.Name) {
			continue
		}
		if method.Type.NumIn() < 2 || method.Type.In(1) != reflect.TypeFor[context.Context]() {
			t.Errorf("%s takes no context", method.Name)
			continue
		}
		args := []reflect.Value{reflect.ValueOf(h.Engine), reflect.ValueOf(cancelled)}
		for i := len(args); i < method.Type.NumIn(); i++ {
			args = append(args, argumentFor(method.Name, method.Type.In(i)))
		}
		results := method.Func.Call(args)
		if len(results) == 0 {
			continue
		}
		// A request may be refused before the context is looked at.
		err, _ := results[len(results)-1].Interface().(error)
		if !errors.Is(err, context.Canceled) && !errors.Is(err, engine.ErrInvalid) {
			t.Errorf("%s gave %v", method.Name, err)
		}
	}
	after, err := h.Status(t.Context())
	h.Check(err)
	if after.Generation != before.Generation || after.Mode != before.Mode {
		t.Errorf("cancelled calls changed the root: %+v, then %+v", before, after)
	}
}

func TestAWholeSessionComesInPages(t *testing.T) {
	h := enginetest.New(t)
	const events = 70
	transcript := h.Transcript("long")
	for range events {
		transcript.User(githubToken + strings.Repeat(" word", 50_000))
	}
	h.Refresh()
	var pages []engine.Page
	seen := 0
	h.Check(h.ShowSessionPages(t.Context(), engine.ShowRequest{ID: "long"}, func(page engine.Page) error {
		if strings.Contains(page.Events[0].Text, githubToken) {
			t.Error("a page is not masked")
		}
		seen += len(page.Events)
		pages = append(pages, engine.Page{First: page.First, Last: page.Last})
		return nil
	}))
	if seen != events || len(pages) < 2 || !pages[0].First || pages[0].Last || !pages[len(pages)-1].Last {
		t.Errorf("%d events in %d pages", seen, len(pages))
	}
}
