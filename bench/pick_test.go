package bench

import (
	"testing"

	"ctx/engine"
)

// BenchmarkPick times what `ctx pick` asks of the engine for one key: the list for
// all projects, and the preview of its first session. Each question is typed letter by letter.
func BenchmarkPick(b *testing.B) {
	const typedLetters, listed, previewChars = 24, 30, 3600
	s := imported(b)
	e := s.open(b)
	keystroke := func(typed string) job {
		return call(typed, func() {
			choices, err := e.Pick(b.Context(), engine.PickRequest{Query: typed, Limit: listed, Refresh: engine.RefreshOff})
			noError(b, err)
			if len(choices.Sessions) > 0 {
				first := choices.Sessions[0]
				_, err = e.ShowSessionContext(b.Context(), engine.ShowRequest{
					ID: first.ID.String(), Query: choices.Sought, At: first.At, Tail: first.At == 0, Diffs: true, MaxChars: previewChars,
				})
				noError(b, err)
			}
		})
	}
	jobs := []job{keystroke("")}
	for _, q := range queries(b) {
		for end := range q.req.Query[:min(len(q.req.Query), typedLetters)] {
			if end > 0 {
				jobs = append(jobs, keystroke(q.req.Query[:end]))
			}
		}
	}
	measure(b, jobs...)
}
