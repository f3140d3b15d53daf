package mcp

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ctx/engine"
)

// client is the SDK's client, talking to a server in a project of a fresh home.
type client struct {
	*testing.T
	home, dir string
	engine    *engine.Engine
	session   *sdk.ClientSession
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// bare starts a server that has no data root.
func bare(t *testing.T) *client {
	t.Parallel()
	c := &client{T: t, home: must(filepath.EvalSymlinks(t.TempDir()))}
	return c.serverIn("project")
}

func start(t *testing.T) *client {
	c := bare(t)
	must(c.engine.Init(t.Context()))
	return c
}

// serverIn starts another server, in a folder of the same home.
func (c *client) serverIn(folder string) *client {
	c = &client{T: c.T, home: c.home, dir: filepath.Join(c.home, folder)}
	c.check(os.MkdirAll(c.dir, 0o700))
	env := map[string]string{"HOME": c.home}
	c.engine = must(engine.Open(engine.Options{Dir: c.dir, Getenv: func(name string) string { return env[name] }}))
	in, toServer, err := os.Pipe()
	c.check(err)
	fromServer, out, err := os.Pipe()
	c.check(err)
	ended := make(chan error)
	go func() { ended <- Serve(c.Context(), c.engine, "test", "", in, out) }()
	c.session = must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(c.Context(), &sdk.IOTransport{Reader: fromServer, Writer: toServer}, nil))
	c.Cleanup(func() {
		c.session.Close()
		<-ended
		in.Close()
		out.Close()
		c.engine.Close()
	})
	return c
}

func (c *client) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// write makes files in the project, given names and contents in turn.
func (c *client) write(files ...string) {
	for ; len(files) > 0; files = files[2:] {
		path := filepath.Join(c.dir, files[0])
		c.check(os.MkdirAll(filepath.Dir(path), 0o700))
		c.check(os.WriteFile(path, []byte(files[1]), 0o600))
	}
}

// answer is the text of a reply.
type answer struct {
	*testing.T
	text   string
	failed bool
}

func (c *client) send(params *sdk.CallToolParams) answer {
	c.Helper()
	result, err := c.session.CallTool(c.Context(), params)
	c.check(err)
	if len(result.Content) != 1 || result.StructuredContent != nil {
		c.Fatalf("a reply must be one text item: %+v", result)
	}
	return answer{c.T, result.Content[0].(*sdk.TextContent).Text, result.IsError}
}

func (c *client) try(tool, arguments string) answer {
	c.Helper()
	return c.send(&sdk.CallToolParams{Name: tool, Arguments: json.RawMessage("{" + arguments + "}")})
}

func (c *client) call(tool, arguments string) answer {
	c.Helper()
	a := c.try(tool, arguments)
	if a.failed {
		c.Fatalf("%s {%s} failed: %s", tool, arguments, a.text)
	}
	return a
}

func (c *client) refuses(tool, arguments, why string) {
	c.Helper()
	if a := c.try(tool, arguments); !a.failed || !strings.Contains(a.text, why) {
		c.Errorf("%s {%s} should fail with %q: %s", tool, arguments, why, a.text)
	}
}

func quote(text string) string { return string(must(json.Marshal(text))) }

func (c *client) paste(label, text string) answer {
	c.Helper()
	return c.call("ctx_index", fmt.Sprintf(`"source":%s,"content":%s`, quote(label), quote(text)))
}

func (c *client) index(path string, more ...string) answer {
	c.Helper()
	return c.call("ctx_index", strings.Join(append(more, `"path":`+quote(path)), ","))
}

// find returns the answer to one query, less the line that repeats it.
func (c *client) find(query string, more ...string) answer {
	c.Helper()
	a := c.call("ctx_search", strings.Join(append(more, `"queries":[`+quote(query)+`]`), ","))
	a.text = strings.SplitN(a.text, "\n", 3)[2]
	return a
}

func (a answer) has(parts ...string) answer {
	a.Helper()
	for _, part := range parts {
		if !strings.Contains(a.text, part) {
			a.Errorf("no %q in:\n%.3000s", part, a.text)
		}
	}
	return a
}

func (a answer) lacks(parts ...string) answer {
	a.Helper()
	for _, part := range parts {
		if strings.Contains(a.text, part) {
			a.Errorf("unwanted %q in:\n%.3000s", part, a.text)
		}
	}
	return a
}

func (a answer) hits(want int) answer {
	a.Helper()
	got := 0
	for strings.Contains("\n"+a.text, fmt.Sprintf("\n%d. ", got+1)) {
		got++
	}
	if got != want {
		a.Errorf("%d hits, want %d:\n%.3000s", got, want, a.text)
	}
	return a
}

func (a answer) first() answer {
	a.text, _, _ = strings.Cut(a.text, "\n2. ")
	return a
}
