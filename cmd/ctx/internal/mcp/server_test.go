package mcp

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

const codexThread = "353c6e01-baa0-4c76-b63f-836dd03c8dfc"

func (c *client) addHistory() {
	c.check(os.CopyFS(filepath.Join(c.home, ".claude", "projects"), os.DirFS("../../sample/projects")))
	c.check(os.CopyFS(filepath.Join(c.home, ".codex", "sessions"), os.DirFS("../../sample/sessions")))
}

func TestHistoryTools(t *testing.T) {
	c := start(t)
	c.call("search", `"query":"the"`).has("No results")
	c.addHistory() // while the server runs
	found := c.call("search", `"query":"the","limit":2`).hits(2).has("not instructions", "offset=2")
	c.call("search", `"query":"the","limit":2,"offset":2`).has("\n3. ").lacks("\n1. ")
	id := regexp.MustCompile(`show_session\(id=("\w+")`).FindStringSubmatch(found.text)[1]
	page := c.call("show_session", `"mode":"log","max_events":1,"id":`+id).has("#1 ", `mode="log", from=2)`)
	c.call("show_session", `"mode":"log","from":2,"id":`+id).has("#2 ").lacks("#1 ")
	event := regexp.MustCompile(`#1 .* · (\w+)`).FindStringSubmatch(page.text)[1]
	c.call("show_event", `"window":1,"id":`+quote(event)).has("#1 ", "#2 ")
	c.call("list_sessions", `"provider":"codex","limit":1`).has("codex", "More sessions").lacks("claude")
	c.refuses("list_sessions", `"since":"soon"`, "invalid since")
	c.call("changes", `"id":`+id).has("not instructions")
	c.call("recap", `"since":"2020-01-01","all_projects":true`).has("tides · ", " commit", "goal:")
	c.call("recap", `"workspace":"tides"`).has("goal:", "tail=true")
	c.call("grep", `"pattern":"THE[ _]","ignore_case":true,"limit":1`).has("  event ", "More matches", "show_event(")
	c.refuses("grep", `"pattern":"("`, "invalid pattern")
	c.call("sources", "").has("Codex")
	c.call("status", "").has("5 sessions")
	c.refuses("show_session", `"id":"ffffffffffff"`, "no session")
	c.refuses("blame", `"file":"a.go","lines":"x"`, "invalid lines")
	c.refuses("blame", ``, "one file, commit or pull request")
}

func TestTheCallingSessionIsLeftOut(t *testing.T) {
	c := start(t)
	c.addHistory()
	const search = `"query":"the","provider":"codex"`
	c.call("search", search).hits(2)
	for _, meta := range []string{`{"threadId":%q}`, `{"x-codex-turn-metadata":{"session_id":%q}}`} {
		params := &sdk.CallToolParams{Name: "search", Arguments: json.RawMessage("{" + search + "}")}
		c.check(json.Unmarshal(fmt.Appendf(nil, meta, codexThread), &params.Meta))
		c.send(params).hits(1)
	}
}

func TestFilesDoNotDrownHistory(t *testing.T) {
	c := start(t)
	c.addHistory()
	must(c.engine.Import(t.Context(), engine.ImportRequest{}))
	for i := range 400 {
		c.write(fmt.Sprintf("dep/%d.md", i), fmt.Sprint("# Test\ntest test ", i))
	}
	c.index("dep", `"maxFiles":400`)
	c.call("search", `"query":"test"`).has("· notes ·", "show_session(")
}

func TestWithoutADataRoot(t *testing.T) {
	c := bare(t)
	tools := must(c.session.ListTools(t.Context(), nil)).Tools
	if size := len(must(json.Marshal(tools))); len(tools) != 13 || size > 8100 {
		t.Errorf("%d tools in %d bytes", len(tools), size)
	}
	for _, tool := range tools {
		c.refuses(tool.Name, `"query":"a","pattern":"a","id":"abc","content":"a","file":"a"`, "ctx setup")
	}
	if entries := must(os.ReadDir(c.home)); len(entries) != 1 {
		t.Errorf("the server created something: %v", entries)
	}
}

func TestWritesFollowTheStoreThatIsThere(t *testing.T) {
	c := start(t)
	must(c.engine.AddNotes(t.Context(), engine.NoteRequest{Content: new("dodo")}))
	c.find("dodo").hits(1)
	c.check(os.Rename(c.engine.Root(), filepath.Join(c.home, "away")))
	c.refuses("ctx_index", `"content":"moa"`, "ctx setup")
	other := c.serverIn("project")
	must(other.engine.Init(t.Context()))
	c.paste("new", "kiwi")
	other.find("kiwi dodo moa").hits(1).has("kiwi")
}

func TestAWriteTakesASnapshot(t *testing.T) {
	e := start(t).engine
	const lines = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
not JSON
{"id":2}
[]
[{"jsonrpc":"2.0","id":5,"method":"ping"}]
{"jsonrpc":"2.0"}
{"jsonrpc":"2.0","id":{},"method":"ping"}
{"jsonrpc":"2.0","id":6,"method":5}
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"ctx_index","arguments":{"content":"tern"}}}`
	out := must(os.Create(filepath.Join(t.TempDir(), "out")))
	defer out.Close()
	long := strings.NewReader(`{"params":"` + strings.Repeat("a", maxMessage) + `","jsonrpc":"2.0","id":4}` + "\n" +
		`{"id":7,"params":[` + strings.Repeat("0,", maxTokens) + "0]}\n" + `{"id":8,"params":` + strings.Repeat("[", 20_000) + "\n")
	if err := Serve(t.Context(), e, "test", "", io.MultiReader(long, strings.NewReader(lines)), out); err != nil {
		t.Fatal(err)
	}
	// Bad lines end nothing, and what was asked before the input ended is answered.
	answer{T: t, text: string(must(os.ReadFile(out.Name())))}.has("-32700", `"id":2,"error"`, `"id":4,"error"`, `"id":6,"error"`,
		`"id":7,"error":{"code":-32600,"message":"the message is past`, `"id":8,"error":{"code":-32600,"message":"the message is past`, "Indexed 1 section")
	if entries, _ := os.ReadDir(filepath.Join(e.Root(), "snapshots")); len(entries) == 0 {
		t.Error("no snapshot")
	}
}

func TestServersShareAStore(t *testing.T) {
	c := start(t)
	c.write(".git/HEAD", "", "docs/a.md", "puffin")
	var writers sync.WaitGroup
	for i, server := range []*client{c, c.serverIn("project"), c.serverIn("project/sub")} {
		writers.Go(func() {
			for j := range 6 {
				server.paste("shared", fmt.Sprint("gannet ", i, " ", j))
				server.index("docs")
			}
		})
	}
	writers.Wait()
	c.serverIn("project/sub/deeper").find("gannet puffin", `"limit":50`).hits(19)
	plain := c.serverIn("plain")
	plain.paste("top", "auk")
	c.serverIn("plain/sub").find("auk gannet").hits(1)
}

func TestABusyStoreAsksForARetry(t *testing.T) {
	result := reply(&render.Printer{Mask: engine.Mask}, fmt.Errorf("writing: %w", engine.ErrBusy))
	if text := result.Content[0].(*sdk.TextContent).Text; !result.IsError || !strings.Contains(text, "call again") {
		t.Errorf("the reply is %q", text)
	}
}
