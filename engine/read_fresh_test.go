package engine_test

import (
	"reflect"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
)

// A search starts before its refresh has ended, and that must never show.
func TestASearchAnswersAsIfItFollowedItsRefresh(t *testing.T) {
	h := enginetest.New(t)
	h.Env["CTX_NO_DAEMON"] = "1"
	session := h.Transcript("s")
	for lines := 1; lines <= 3; lines++ {
		session.User("the walrus asks again")
		session.Assistant("and gets no answer")
		for range 2 { // with news, and then without
			got, err := h.Grep(t.Context(), engine.GrepRequest{Pattern: "walrus"})
			h.Check(err)
			want, err := h.Grep(t.Context(), engine.GrepRequest{Pattern: "walrus", Refresh: engine.RefreshOff})
			h.Check(err)
			want.Freshness.Refresh, want.Freshness.State = engine.RefreshBackground, engine.Current
			if len(got.Matches) != lines || !reflect.DeepEqual(got, want) {
				t.Fatalf("after %d lines got %+v, want %+v", lines, got, want)
			}
		}
	}
}
