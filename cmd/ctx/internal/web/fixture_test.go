package web

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
)

// fixture is a home with a server on it, and a client that has opened a link.
type fixture struct {
	*enginetest.Home
	t      *testing.T
	server *Server
	stop   func()
	client *http.Client
	base   string // the address at which the link landed
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{Home: enginetest.New(t), t: t}
	f.Env["CTX_NO_DAEMON"] = "1"
	var err error
	f.server, err = Start(t.Context(), f.Reveal(), 0) // the pages must mask even so
	f.Check(err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := f.server.Serve(ctx); err != nil {
			t.Error(err)
		}
	}()
	f.stop = func() {
		cancel()
		<-done
	}
	t.Cleanup(f.stop)
	f.client = newClient()
	landing, _ := f.fetch(f.client, f.request(http.MethodGet, f.server.Link()))
	f.base = landing.Request.URL.String()
	return f
}

func newClient() *http.Client {
	jar, _ := cookiejar.New(nil) // it has no way to fail
	return &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}
}

func (f *fixture) request(method, address string) *http.Request {
	req, err := http.NewRequestWithContext(f.t.Context(), method, address, nil)
	f.Check(err)
	return req
}

func (f *fixture) fetch(client *http.Client, req *http.Request) (*http.Response, string) {
	f.t.Helper()
	resp, err := client.Do(req)
	f.Check(err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	f.Check(err)
	return resp, string(body)
}

// page returns a page, which must come with that status.
func (f *fixture) page(status int, path string) string {
	f.t.Helper()
	resp, body := f.fetch(f.client, f.request(http.MethodGet, f.base+path))
	if resp.StatusCode != status {
		f.t.Fatalf("%s gave %d, not %d:\n%s", path, resp.StatusCode, status, body)
	}
	return body
}

func (f *fixture) write(path, text string) {
	f.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	f.Check(os.WriteFile(path, []byte(text), 0o600))
}

// eventID returns ctx's id for a line of a test's transcript, such as "long-7".
func (f *fixture) eventID(line string) string {
	f.t.Helper()
	shown, err := f.ShowEvent(f.t.Context(), engine.ShowRequest{ID: line})
	f.Check(err)
	return shown.Events[0].ID.String()
}

const (
	totalCode = "package cart\n\n// Total adds up the prices of a basket.\nfunc Total(prices []int) (sum int) {\n\tfor _, price := range prices {\n\t\tsum += price\n\t}\n\treturn sum\n}\n"
	// hostile would run a script, load an image or link to a script wherever it was not treated as text.
	hostile = `zebra <script>window.ran=1</script> <img src=x onerror="window.ran=1"> "><svg onload=window.ran=1> ` +
		`[click](javascript:window.ran=1) <javascript:window.ran=1> ![pixel](http://127.0.0.1:1/pixel.png) [page](data:text/html,x)`
	longTurns = 700
)

// withHistory fills the home with something for every page.
func (f *fixture) withHistory() *fixture {
	repo := f.Repository("shop", "https://example.test/shop.git")
	file := filepath.Join(repo, "cart", "total.go")
	f.SetClock(time.Now().Add(-time.Hour))
	cart := f.Transcript("cart").In(repo).User("Add up the basket's prices").
		Call("Write", map[string]string{"file_path": file, "content": totalCode}).Result("File created successfully at: "+file, true).
		Run("go test ./cart", "FAIL: TestTotal\n"+strings.Repeat("a line of a long log\n", 400)+"the walrus is at the end", false).
		Call("Task", map[string]string{"prompt": "Look for rounding faults"})
	f.subagent(cart, "Look for rounding faults", "No rounding faults were found.")
	f.Wait(time.Minute)
	cart.Result("done", true).Assistant("## Done\n\nIt is **summed** now:\n\n```go\nreturn sum\n```\n\n| a | b |\n|---|--:|\n| 1 | 2 |").
		User("It looks like this").Raw(f.pasted(cart)).
		Raw(f.line("cart", "cart-reply", repo, "assistant", `"id":"m1","model":"test-model","usage":{"input_tokens":1200,"output_tokens":300},"content":[{"type":"text","text":"I see."}]`))
	f.write(file, totalCode)
	f.Git(repo, "add", ".")
	f.Git(repo, "commit", "-m", "Add the total")

	f.SetClock(time.Date(2026, 3, 2, 12, 0, 0, 0, time.Local))
	long := f.Transcript("long").In("/work/tides")
	for i := 1; i <= longTurns; i++ {
		long.User(fmt.Sprintf("Request %d about soundings", i)).Assistant(fmt.Sprintf("Answer %d.", i))
	}
	f.Transcript("hostile").In("/work/<b>zoo").User(hostile).Run(hostile, hostile, false).
		Call("Edit", map[string]string{"file_path": "/work/<b>zoo/<i>.js", "old_string": "a", "new_string": hostile}).Result("ok", true).Assistant(hostile + "\n```\"><b>\n" + hostile + "\n```")
	f.Refresh()
	note := "# Deploying\n\nRun the **heron** script. " + hostile
	_, err := f.AddNotes(f.t.Context(), engine.NoteRequest{Content: &note, Source: "runbook"})
	f.Check(err)
	f.Check(f.Engine.Wait(f.t.Context()))
	return f
}

func (f *fixture) line(session, id, cwd, role, message string) string {
	return fmt.Sprintf(`{"type":%q,"uuid":%q,"sessionId":%q,"timestamp":%q,"cwd":%q,"message":{"role":%q,%s}}`+"\n",
		role, id, session, time.Now().Add(-30*time.Minute).UTC().Format(time.RFC3339), cwd, role, message)
}

// pasted returns the line of a picture, whose id is the session's and "-picture".
func (f *fixture) pasted(s *enginetest.Transcript) string {
	return f.line(s.ID, s.ID+"-picture", s.Cwd, "user", `"content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"`+picture()+`"}}]`)
}

func (f *fixture) subagent(parent *enginetest.Transcript, brief, answer string) {
	child := f.Transcript(parent.ID + "-helper").In(parent.Cwd).User(brief).Assistant(answer)
	lines, err := os.ReadFile(child.Path)
	f.Check(err)
	f.Check(os.Remove(child.Path))
	marks := `"isSidechain":true,"agentId":"helper","sessionId":"` + parent.ID + `"`
	f.write(filepath.Join(filepath.Dir(parent.Path), parent.ID, "subagents", "agent-helper.jsonl"), strings.ReplaceAll(string(lines), `"sessionId":"`+child.ID+`"`, marks))
}

// picture returns a PNG of 48 by 32 pixels, in base 64.
func picture() string {
	img := image.NewGray(image.Rect(0, 0, 48, 32))
	rand.NewChaCha8([32]byte{}).Read(img.Pix) //nolint:errcheck // it never fails
	var file bytes.Buffer
	_ = png.Encode(&file, img) // to memory
	return base64.StdEncoding.EncodeToString(file.Bytes())
}

// everyPage has the address of each page and part, over the history of withHistory.
var everyPage = []string{
	"", "search?q=zebra", "search?q=zebra&mode=pattern", "results?q=basket", "search?project=shop&agent=claude&since=7d",
	"session/cart", "session/hostile?find=zebra", "session/hostile?view=talk", "session/hostile/changes", "session/cart/changes", "session/long/steps?from=900",
	"session/long/outline?near=900", "session/long/matches?find=answer", "event/cart-3", "event/cart-picture/image/0",
	"blame", "blame?project=shop", "files?project=shop&q=total", "blame?project=shop&file=cart/total.go", "activity", "activity/plots?by=tokens",
	"notes", "notes?label=runbook", "health", "assets/base.css",
}
