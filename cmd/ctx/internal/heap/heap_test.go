package heap

import (
	"strings"
	"testing"
)

func TestServersAreKnownByTheirArguments(t *testing.T) {
	for line, want := range map[string]bool{
		"mcp serve": true, "--data-root x daemon run": true, "daemon run --init": true,
		"": false, "daemon status": false, "search daemon": false,
	} {
		if got := isServer(strings.Fields(line)); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}
