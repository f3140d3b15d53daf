package engine_test

import (
	"testing"

	"ctx/engine/enginetest"
)

func TestAnUndatedEventIsInNoWeek(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("dated")
	h.Transcript("b").Raw(`{"type":"user","uuid":"u","sessionId":"b","message":{"role":"user","content":"undated"}}` + "\n")
	h.Refresh()
	stats, err := h.Stats(t.Context())
	h.Check(err)
	if stats.Events != 2 || len(stats.Weeks) != 1 || stats.Weeks[0].Events != 1 {
		t.Errorf("%d events, in the weeks %v", stats.Events, stats.Weeks)
	}
}
