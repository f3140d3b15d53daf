package bench

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ctx/engine"
	"ctx/vector/modeltest"
)

// BenchmarkSearch times keyword search.
func BenchmarkSearch(b *testing.B) { searchBenchmarks(b, imported(b), engine.Lexical) }

// BenchmarkCommand times the commands that read, as whole processes.
func BenchmarkCommand(b *testing.B) {
	s := imported(b)
	hit := s.anyHit(b)
	session, event := hit.SessionID.String(), hit.EventID.String()
	for _, c := range []struct{ name, args, want string }{
		{"show-event", "show event " + event, event[:12]},
		{"show-session", "show session " + session, session[:12]},
		{"locate", "locate session " + session, session[:12]},
		{"list-sessions", "list sessions", "ctx_session_id"},
		{"list-events", "list events", "ctx_event_id"},
		{"recap", "recap --refresh off " + session, session[:12]},
		{"status", "status", "session"},
	} {
		b.Run(c.name, func(b *testing.B) {
			args := strings.Fields(c.args)
			if out := s.output(b, append(args, "--json")...); !bytes.Contains(out, []byte(c.want)) {
				b.Fatalf("no %q in %.2000s", c.want, out)
			}
			compare(b, s.emptyProcess(b), s.process(b, c.name, args...))
		})
	}
}

// BenchmarkMCP times round trips to a running server, the client's work included.
func BenchmarkMCP(b *testing.B) {
	s := imported(b)
	hit := s.anyHit(b)
	session, event := hit.SessionID.String(), hit.EventID.String()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(b.Context(), &sdk.CommandTransport{Command: s.command("mcp", "serve")}, nil)
	noError(b, err)
	defer client.Close()
	for _, c := range []struct{ tool, args, want string }{
		{"search", `{"query":"the test","role":"assistant","backend":"lexical","refresh":"off"}`, session[:12]},
		{"show_event", `{"id":"` + event + `"}`, event[:12]},
		{"show_session", `{"id":"` + session + `"}`, session[:12]},
		{"recap", `{"session":"` + session + `","refresh":"off"}`, session[:12]},
		{"status", `{}`, "ession"},
	} {
		b.Run(c.tool, func(b *testing.B) {
			compare(b, s.emptyProcess(b), call(c.tool, func() {
				result, err := client.CallTool(b.Context(), &sdk.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.args)})
				noError(b, err)
				if text := result.Content[0].(*sdk.TextContent).Text; result.IsError || !strings.Contains(text, c.want) {
					b.Fatalf("no %q in %s", c.want, text)
				}
			}))
		})
	}
}

// BenchmarkHybrid times search by keywords and meaning together.
func BenchmarkHybrid(b *testing.B) {
	s := imported(b)
	s.output(b, "setup", "--semantic", "--model", modeltest.Dir(b), "--wait")
	searchBenchmarks(b, s, engine.Hybrid)
}

func searchBenchmarks(b *testing.B, s store, backend string) {
	list := queries(b)
	b.Run("process", func(b *testing.B) {
		byClass(b, list, func(b *testing.B, list []query) { compare(b, s.emptyProcess(b), s.searches(b, list, backend)...) })
	})
	b.Run("cold", func(b *testing.B) {
		jobs := s.searches(b, list, backend)
		for i := range jobs {
			jobs[i] = s.cold(b, jobs[i])
		}
		compare(b, s.emptyProcess(b), jobs...)
	})
	b.Run("engine", func(b *testing.B) {
		e := s.open(b)
		byClass(b, list, func(b *testing.B, list []query) {
			var jobs []job
			for _, q := range list {
				q.req.Backend, q.req.Refresh = backend, "off"
				search := call(q.String(), func() {
					resp, err := e.Search(b.Context(), q.req)
					noError(b, err)
					q.verify(b, backend, resp)
				})
				search.run() // warms the map
				jobs = append(jobs, search)
			}
			measure(b, jobs...)
		})
	})
}

// searches checks each query's answer, and returns the jobs of running it as a process.
func (s store) searches(b *testing.B, list []query, backend string) (jobs []job) {
	b.Helper()
	for _, q := range list {
		q.verify(b, backend, decoded[engine.SearchResponse](b, s, q.args(backend)...))
		jobs = append(jobs, s.process(b, q.String(), q.args(backend)...))
	}
	return jobs
}
