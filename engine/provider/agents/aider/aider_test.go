package aider

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ctx/engine/internal/tool"
	"ctx/engine/record"

	"ctx/engine/provider/providertest"
)

func TestAiderTellsSpeakersAndEdits(t *testing.T) {
	history := strings.NewReplacer("␣", " ", "~~~", "```", "\n", "\r\n").Replace(`
# aider chat started at 2026-06-01 10:00:00

> Aider v0.86.2␣␣

# aider chat started at 2026-06-01 11:00:00

> Main model: big with diff edit format␣␣

#### Fix␣␣
#### ␣␣
#### it␣␣

<thinking-content-7b>
Hmm.
</thinking-content-7b>
#### A heading
> a quote

a.go
~~~go
<<<<<<< SEARCH
x
=======
y
>>>>>>> REPLACE
~~~

b.go
~~~
z
~~~

> Applied edit to a.go␣␣
> Applied edit to b.go␣␣
> A long
message␣␣

#### /ask why␣␣

~~~ never closed

> Tokens: 1 sent␣␣
`)
	a := providertest.Load(t, Provider(), map[string]string{historyFile: history})
	var got []string
	for _, e := range a.Events {
		text := e.Text[:min(len(e.Text), 24)]
		if e.Type == record.ToolCall {
			for _, edit := range tool.Parse(e.Tool, e.Arguments).Edits {
				text += fmt.Sprintf("%d %s %s>%s", edit.Kind, edit.Path, edit.Old, edit.New)
			}
		}
		got = append(got, e.Role.String()+": "+text)
	}
	want := []string{
		"tool: Main model: big with dif", "user: Fix\n\nit", "assistant: Hmm.", "assistant: #### A heading\n> a quote",
		"assistant: 0 a.go x\n>y\n", "tool: Applied edit to a.go", "assistant: 1 b.go >z\n", "tool: Applied edit to b.go",
		"tool: A long\nmessage", "user: /ask why", "assistant: ``` never closed", "tool: Tokens: 1 sent",
	}
	if !slices.Equal(got, want) || len(a.Sessions) != 1 || a.Sessions[a.Events[0].Native].Model != "big" {
		t.Errorf("got %q in %d sessions", got, len(a.Sessions))
	}
}
