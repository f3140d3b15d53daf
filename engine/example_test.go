package engine_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"ctx/engine"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// openSample returns an engine on a temporary root that holds the demo's history.
func openSample() (e *engine.Engine, remove func()) {
	dir := must(os.MkdirTemp("", "ctx-example-"))
	e = must(engine.Open(engine.Options{DataRoot: filepath.Join(dir, "root")}))
	must(e.Init(context.Background()))
	must(e.Import(context.Background(), engine.ImportRequest{Path: "../cmd/ctx/sample"}))
	return e, func() {
		e.Close()
		os.RemoveAll(dir)
	}
}

func ExampleEngine_Search() {
	e, remove := openSample()
	defer remove()

	resp := must(e.Search(context.Background(), engine.SearchRequest{
		Query:   "git push",
		Filter:  engine.Filter{Workspace: "ledger", Status: "failed"},
		Refresh: engine.RefreshOff,
	}))
	for _, r := range resp.Results {
		fmt.Println(r.Title, "|", r.Call, "|", r.Outcome.Text)
	}
	// Output:
	// Publish the rounding branch | $ git push | A formatting bot had added a commit to the branch. I rebased onto it, and it went through.
}

func ExampleEngine_ShowSession() {
	e, remove := openSample()
	defer remove()

	latest := must(e.ListSessions(engine.ListRequest{Filter: engine.Filter{Provider: "codex", Workspace: "tides"}, Limit: 1}))
	transcript := must(e.ShowSession(engine.ShowRequest{ID: latest.Sessions[0].ID.String(), Mode: engine.Lite}))
	for _, event := range transcript.Events {
		fmt.Printf("%s: %s\n", event.Role, event.Text)
	}
	// Output:
	// user: TestForecastCache is flaky in CI
	// assistant: refresh wrote to the map without the lock. It now swaps in a new map under the mutex; 500 runs pass with -race.
}

func ExampleEngine_SearchNotes() {
	e, remove := openSample()
	defer remove()

	text := "# Release\n\n## Rolling back\n\nRevert the tag, then deploy again.\n\n## Announcing\n\nWrite to the list."
	must(e.AddNotes(context.Background(), engine.NoteRequest{Content: &text, Source: "checklist"}))
	found := must(e.SearchNotes(context.Background(), engine.NoteSearchRequest{Queries: []string{"revert"}}))
	for _, hit := range found.Answers[0].Hits {
		fmt.Println(hit.Source, "|", hit.Heading)
	}
	// Output:
	// checklist | Release > Rolling back
}
