package bench

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ctx/engine"
)

// operation is one thing to ask of ctx, through each interface that has it.
type operation struct {
	name, args string
	tool, json string
	want       string // in what the command and the tool print
	call       func(*engine.Engine) error
}

func errOf[T any](_ T, err error) error { return err }

// storeOperations need no history. It adds a note to s for them.
func (s store) storeOperations(b *testing.B) []operation {
	ctx, file := b.Context(), filepath.Join(repository(b), "main.go")
	s.output(b, "notes", "add", file)
	search := engine.SearchRequest{Query: "test", Backend: engine.Lexical, Refresh: engine.RefreshOff}
	return []operation{
		{"search", "search test --backend lexical --refresh off", "search", `{"query":"test","backend":"lexical","refresh":"off"}`, "",
			func(e *engine.Engine) error { return errOf(e.Search(ctx, search)) }},
		{"grep", "grep quokka --refresh off", "grep", `{"pattern":"quokka","refresh":"off"}`, "quokka",
			func(e *engine.Engine) error {
				return errOf(e.Grep(ctx, engine.GrepRequest{Pattern: "quokka", Refresh: engine.RefreshOff}))
			}},
		{"list-sessions", "list sessions", "list_sessions", `{}`, "", func(e *engine.Engine) error { return errOf(e.ListSessions(engine.ListRequest{})) }},
		{name: "projects", args: "projects", call: func(e *engine.Engine) error { return errOf(e.Projects(ctx)) }},
		{name: "list-events", args: "list events", call: func(e *engine.Engine) error { return errOf(e.ListEvents(context.Background(), engine.ListRequest{})) }},
		{"status", "status", "status", `{}`, "session", func(e *engine.Engine) error { return errOf(e.Status(context.Background())) }},
		{"sources", "sources", "sources", `{}`, "", func(e *engine.Engine) error { return errOf(e.Sources(context.Background())) }},
		{"stats", "stats", "stats", `{}`, "", func(e *engine.Engine) error { return errOf(e.Stats(context.Background(), engine.Filter{})) }},
		{name: "doctor", args: "doctor", call: func(e *engine.Engine) error { return errOf(e.Doctor(ctx, false)) }},
		{name: "db-list", args: "db list", call: func(e *engine.Engine) error { return errOf(e.Backups(ctx)) }},
		{name: "import-unchanged", args: "import", call: func(e *engine.Engine) error { return errOf(e.Import(ctx, engine.ImportRequest{})) }},
		{"blame", "blame file " + file, "blame", `{"file":"` + filepath.ToSlash(file) + `"}`, "1-3",
			func(e *engine.Engine) error { return errOf(e.Blame(ctx, engine.BlameRequest{File: file})) }},
		{"notes-unchanged", "notes add " + file, "ctx_index", `{"path":"` + filepath.ToSlash(file) + `"}`, "",
			func(e *engine.Engine) error { return errOf(e.AddNotes(ctx, engine.NoteRequest{Path: file})) }},
		{"notes-search", "search quokka --content-scope notes --refresh off", "ctx_search", `{"queries":["quokka"]}`, "quokka",
			func(e *engine.Engine) error {
				return errOf(e.SearchNotes(ctx, engine.NoteSearchRequest{Queries: []string{"quokka"}}))
			}},
		{name: "notes-list", args: "notes list", want: "main.go", call: func(e *engine.Engine) error { return errOf(e.ListNotes(context.Background(), "")) }},
	}
}

// hitOperations follow up a search.
func hitOperations(b *testing.B, hit engine.Result) []operation {
	ctx, session, event := b.Context(), hit.SessionID.String(), hit.EventID.String()
	return []operation{
		{"show-event", "show event " + event, "show_event", `{"id":"` + event + `"}`, event[:12],
			func(e *engine.Engine) error {
				return errOf(e.ShowEvent(context.Background(), engine.ShowRequest{ID: event}))
			}},
		{"show-session", "show session " + session, "show_session", `{"id":"` + session + `"}`, session[:12],
			func(e *engine.Engine) error {
				return errOf(e.ShowSession(engine.ShowRequest{ID: session, MaxChars: 8000}))
			}},
		{name: "locate", args: "locate session " + session, want: session[:12], call: func(e *engine.Engine) error { return errOf(e.LocateSession(context.Background(), session, "")) }},
		{"recap", "recap --refresh off " + session, "recap", `{"session":"` + session + `","refresh":"off"}`, session[:12],
			func(e *engine.Engine) error {
				return errOf(e.Recap(ctx, engine.RecapRequest{Session: session, Refresh: engine.RefreshOff}))
			}},
		{"changes", "changes --refresh off " + session, "changes", `{"id":"` + session + `","refresh":"off"}`, "",
			func(e *engine.Engine) error {
				return errOf(e.Changes(ctx, engine.ChangesRequest{Session: session, Refresh: engine.RefreshOff}))
			}},
		{name: "export-session", args: "export --refresh off --session " + session, want: hit.ProviderSessionID,
			call: func(e *engine.Engine) error {
				return errOf(e.Export(ctx, engine.ExportRequest{Filter: engine.Filter{Session: session}, Refresh: engine.RefreshOff}, io.Discard))
			}},
	}
}

// BenchmarkCommand times each operation on the history.
func BenchmarkCommand(b *testing.B) {
	s := imported(b).clone(b)
	s.output(b, "import", "--all")
	s.timeOperations(b, slices.Concat(hitOperations(b, s.anyHit(b)), s.storeOperations(b)))
}

// BenchmarkEmpty times each operation on a store without history.
func BenchmarkEmpty(b *testing.B) {
	s := imported(b).at(folder(b))
	s.home = folder(b)
	s.output(b, "setup")
	s.timeOperations(b, s.storeOperations(b))
}

// timeOperations goes through the Go API, MCP (the client's work included), a
// whole process, and last a process with the store out of the page cache.
func (s store) timeOperations(b *testing.B, list []operation) {
	each := func(face string, jobOf func(*testing.B, operation) job) {
		for _, op := range list {
			if face != "mcp" || op.tool != "" {
				b.Run(face+"/"+op.name, func(b *testing.B) { compare(b, s.emptyProcess(b), jobOf(b, op)) })
			}
		}
	}
	process := func(b *testing.B, op operation) job {
		args := strings.Fields(op.args)
		if out := s.output(b, args...); !strings.Contains(string(out), op.want) {
			b.Fatalf("no %q in %.2000s", op.want, out)
		}
		return s.process(b, op.name, args...)
	}
	each("process", process)

	e := s.open(b)
	each("engine", func(b *testing.B, op operation) job { return call(op.name, func() { noError(b, op.call(e)) }) })
	e.Close()

	client, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(b.Context(), &sdk.CommandTransport{Command: s.command("mcp", "serve")}, nil)
	noError(b, err)
	each("mcp", func(b *testing.B, op operation) job {
		return call(op.tool, func() {
			result, err := client.CallTool(b.Context(), &sdk.CallToolParams{Name: op.tool, Arguments: json.RawMessage(op.json)})
			noError(b, err)
			if text := result.Content[0].(*sdk.TextContent).Text; result.IsError || !strings.Contains(text, op.want) {
				b.Fatalf("no %q in %s", op.want, text)
			}
		})
	})
	noError(b, client.Close()) // mapped pages would stay in the cache

	each("cold", func(b *testing.B, op operation) job { return s.cold(b, process(b, op)) })
}

// BenchmarkForget times the erasing of one session beside a rebuild of the keyword index.
func BenchmarkForget(b *testing.B) {
	s := imported(b)
	session := s.anyHit(b).SessionID.String()
	onClone := func(name string, args ...string) job {
		return job{name, func() time.Duration {
			twin := s.clone(b)
			defer os.RemoveAll(twin.root)
			return timeProcess(b, twin.command(args...))
		}}
	}
	compare(b, onClone("rebuild", "index", "rebuild", "--only", "lexical"), onClone("forget", "forget", "--session", session, "--yes"))
}

// repository returns a Git repository that holds main.go.
func repository(b *testing.B) string {
	dir := folder(b)
	noError(b, os.WriteFile(filepath.Join(dir, "main.go"), []byte("package main\n\nfunc quokka() {}\n"), 0o600))
	for _, args := range []string{"init -q", "add .", "-c user.name=bench -c user.email=bench@example.com commit -qm first"} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir, git.Env = dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}
		noError(b, git.Run())
	}
	return dir
}
