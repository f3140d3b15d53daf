// Package enginetest gives tests a scratch home with an engine on it, and writes
// Claude Code transcripts there.
package enginetest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"ctx/engine"
)

// Home is a scratch home folder with a data root in it.
type Home struct {
	*engine.Engine
	Dir string
	Env map[string]string // the engine's environment; tests may add to it

	t     testing.TB
	clock time.Time
}

// New returns an empty home.
func New(t testing.TB) *Home { return Over(t, t.TempDir()) }

// Over returns a home at an existing folder, which is only read: the data root is elsewhere.
func Over(t testing.TB, dir string) *Home {
	t.Helper()
	h := &Home{Dir: dir, Env: map[string]string{"HOME": dir, "USERPROFILE": dir}, t: t, clock: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)}
	h.Engine = h.Open(engine.Options{DataRoot: filepath.Join(t.TempDir(), "root")})
	if _, err := h.Init(t.Context()); err != nil {
		t.Fatal(err)
	}
	return h
}

// Open returns another engine in the home, by default on the same data root.
func (h *Home) Open(opts engine.Options) *engine.Engine {
	h.t.Helper()
	if opts.DataRoot == "" {
		opts.DataRoot = h.Root()
	}
	opts.Getenv = func(name string) string { return h.Env[name] }
	e, err := engine.Open(opts)
	h.Check(err)
	h.t.Cleanup(e.Close)
	return e
}

// Check ends the test if there is an error.
func (h *Home) Check(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

// Refresh imports everything.
func (h *Home) Refresh() engine.ImportReport {
	h.t.Helper()
	report, err := h.Import(h.t.Context(), engine.ImportRequest{})
	h.Check(err)
	return report
}

// Find searches what has been imported.
func (h *Home) Find(req engine.SearchRequest) engine.SearchResponse {
	h.t.Helper()
	req.Refresh = engine.RefreshOff
	resp, err := h.Search(h.t.Context(), req)
	h.Check(err)
	return resp
}

// Sessions returns the agent's ids of the sessions that a search gives, in order.
func (h *Home) Sessions(req engine.SearchRequest) (ids []string) {
	h.t.Helper()
	for _, r := range h.Find(req).Results {
		ids = append(ids, r.ProviderSessionID)
	}
	return ids
}

// ExpectSessions fails the test unless a search finds those sessions, in that order.
func (h *Home) ExpectSessions(t testing.TB, req engine.SearchRequest, want ...string) {
	t.Helper()
	if got := h.Sessions(req); !slices.Equal(got, want) {
		t.Errorf("%q %+v gave %q, want %q", req.Query, req.Filter, got, want)
	}
}

// Query returns a search for a text, with no options.
func Query(text string) engine.SearchRequest { return engine.SearchRequest{Query: text} }

// Wait moves the time of later lines on. Each line also takes a second.
func (h *Home) Wait(d time.Duration) { h.clock = h.clock.Add(d) }

// SetClock sets the time of the next line that is written.
func (h *Home) SetClock(now time.Time) { h.clock = now.UTC() }

// Transcript is a session's file. Each method appends to it.
type Transcript struct {
	ID, Path, Cwd string

	home  *Home
	lines int
}

// Transcript starts a session in the folder /work/project.
func (h *Home) Transcript(id string) *Transcript {
	return &Transcript{ID: id, Path: filepath.Join(h.Dir, ".claude", "projects", "p", id+".jsonl"), Cwd: "/work/project", home: h}
}

// In sets the folder of later lines.
func (s *Transcript) In(cwd string) *Transcript {
	s.Cwd = cwd
	return s
}

type block struct {
	Type      string            `json:"type"`
	Text      string            `json:"text,omitempty"`
	ID        string            `json:"id,omitempty"`
	Name      string            `json:"name,omitempty"`
	Input     map[string]string `json:"input,omitempty"`
	ToolUseID string            `json:"tool_use_id,omitempty"`
	Content   string            `json:"content,omitempty"`
	IsError   bool              `json:"is_error,omitempty"`
}

type line struct {
	Type      string    `json:"type"`
	UUID      string    `json:"uuid"`
	SessionID string    `json:"sessionId"`
	Timestamp time.Time `json:"timestamp"`
	Cwd       string    `json:"cwd"`
	Message   struct {
		Role    string  `json:"role"`
		Content []block `json:"content"`
	} `json:"message"`
}

func (s *Transcript) add(role string, b block) *Transcript {
	s.lines++
	s.home.Wait(time.Second)
	l := line{Type: role, UUID: fmt.Sprintf("%s-%d", s.ID, s.lines), SessionID: s.ID, Timestamp: s.home.clock, Cwd: s.Cwd}
	l.Message.Role, l.Message.Content = role, []block{b}
	data, err := json.Marshal(l)
	s.home.Check(err)
	return s.Raw(string(data) + "\n")
}

// Raw appends bytes as they are.
func (s *Transcript) Raw(text string) *Transcript {
	s.home.Check(os.MkdirAll(filepath.Dir(s.Path), 0o700))
	f, err := os.OpenFile(s.Path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	s.home.Check(err)
	_, err = f.WriteString(text)
	s.home.Check(err)
	s.home.Check(f.Close())
	return s
}

// User appends a request.
func (s *Transcript) User(text string) *Transcript {
	return s.add("user", block{Type: "text", Text: text})
}

// Assistant appends an answer.
func (s *Transcript) Assistant(text string) *Transcript {
	return s.add("assistant", block{Type: "text", Text: text})
}

// Call appends a tool call.
func (s *Transcript) Call(tool string, input map[string]string) *Transcript {
	return s.add("assistant", block{Type: "tool_use", ID: fmt.Sprintf("call-%s-%d", s.ID, s.lines+1), Name: tool, Input: input})
}

// Result appends the result of the call on the line before.
func (s *Transcript) Result(output string, ok bool) *Transcript {
	return s.add("user", block{Type: "tool_result", ToolUseID: fmt.Sprintf("call-%s-%d", s.ID, s.lines), Content: output, IsError: !ok})
}

// Run appends a shell command and its result.
func (s *Transcript) Run(command, output string, ok bool) *Transcript {
	return s.Call("Bash", map[string]string{"command": command}).Result(output, ok)
}
