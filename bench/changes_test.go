package bench

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ctx/engine"
)

// spread returns up to n items, evenly spaced.
func spread[T engine.Session | engine.Event](items []T, n int) (some []T) {
	for i := 0; i < len(items); i += (len(items) + n - 1) / n {
		some = append(some, items[i])
	}
	return some
}

// BenchmarkChanges times the patch of sessions from all over the history. The goal is 30 ms at the median on 1 GB.
func BenchmarkChanges(b *testing.B) {
	s := imported(b)
	var jobs []job
	for _, session := range spread(decoded[engine.SessionList](b, s, "list", "sessions", "--primary-only", "--limit", "100000").Sessions, 60) {
		jobs = append(jobs, s.process(b, session.ID.Short(), "changes", session.ID.String(), "--patch", "--refresh", "off"))
	}
	compare(b, s.emptyProcess(b), jobs...)
}

// hookEvent is what Claude Code writes to a hook.
type hookEvent struct {
	Name  string `json:"hook_event_name"`
	Cwd   string `json:"cwd"`
	Error string `json:"error,omitempty"`
	Input struct {
		Command string `json:"command"`
	} `json:"tool_input"`
}

// hook returns the job of answering an event.
func (s store) hook(b *testing.B, name string, event hookEvent) job {
	input := filepath.Join(b.TempDir(), "event.json")
	text, err := json.Marshal(event)
	noError(b, err)
	noError(b, os.WriteFile(input, text, 0o600))
	return job{name, func() time.Duration {
		stdin, err := os.Open(input)
		noError(b, err)
		defer stdin.Close()
		cmd := s.command("hook", "claude")
		cmd.Stdin = stdin
		return timeProcess(b, cmd)
	}}
}

// BenchmarkHooks times each hook beside a search that refreshes as it does. The goal is to cost no more.
func BenchmarkHooks(b *testing.B) {
	s := imported(b)
	failures := decoded[engine.EventList](b, s, "list", "events", "--status", "failed", "--event-type", "tool_output", "--limit", "2000").Events
	var starts, hints []job
	for _, e := range spread(failures, 30) {
		folder := decoded[engine.Transcript](b, s, "show", "event", e.ID.String()).Session.Cwd
		starts = append(starts, s.hook(b, folder, hookEvent{Name: "SessionStart", Cwd: folder}))
		failed := hookEvent{Name: "PostToolUseFailure", Cwd: folder, Error: e.Text}
		failed.Input.Command = strings.TrimPrefix(e.Call, "$ ")
		hints = append(hints, s.hook(b, e.ID.Short(), failed))
	}
	search := []string{"search", "why did the test fail", "--backend", "lexical"}
	b.Run("start", func(b *testing.B) { compare(b, s.process(b, "search", search...), starts...) })
	b.Run("failure", func(b *testing.B) {
		compare(b, s.process(b, "search", append(search, "--refresh", "off")...), hints...)
	})
}
