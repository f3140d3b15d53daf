package query_test

import (
	"slices"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
)

func TestWhichSessionIsCalling(t *testing.T) {
	const searchTool = "mcp__ctx__search"
	flaky := map[string]string{"query": "flaky test"}
	shell := func(command string) map[string]string { return map[string]string{"command": command} }
	for _, c := range []struct {
		name     string
		inEnv    string // the session that the environment names
		isServer bool
		age      time.Duration
		goOn     func(a, b *enginetest.Transcript) // a has ended a turn, and b has not begun
		want     []string
	}{
		{name: "a command's environment is believed", inEnv: "a", want: []string{"b"},
			goOn: func(_, b *enginetest.Transcript) { b.User("flaky").Call(searchTool, flaky) }},
		{name: "an unanswered command", want: []string{"a"},
			goOn: func(_, b *enginetest.Transcript) {
				b.User("flaky").Call("Bash", shell(`ctx search "flaky test" | head`))
			}},
		{name: "one of several calls", want: []string{"a"},
			goOn: func(_, b *enginetest.Transcript) { b.User("flaky").Call(searchTool, flaky).Run("ls", "a.go", true) }},
		{name: "an answered call", want: []string{"a", "b"},
			goOn: func(_, b *enginetest.Transcript) { b.User("flaky").Call(searchTool, flaky).Result("none", true) }},
		{name: "another query", want: []string{"a", "b"},
			goOn: func(_, b *enginetest.Transcript) { b.User("flaky").Call("Bash", shell("ctx search slow")) }},
		{name: "another program", want: []string{"a", "b"},
			goOn: func(_, b *enginetest.Transcript) { b.User("flaky").Call("Bash", shell("npm search flaky")) }},
		{name: "a session that died in a call", age: 3 * time.Hour, want: []string{"a", "b"},
			goOn: func(_, b *enginetest.Transcript) { b.User("flaky").Call(searchTool, flaky) }},
		{name: "a server after /clear", inEnv: "a", isServer: true, want: []string{"a"},
			goOn: func(_, b *enginetest.Transcript) { b.User("flaky").Call(searchTool, flaky) }},
		{name: "a server after /clear, before the call is written", inEnv: "a", isServer: true, want: []string{"a"},
			goOn: func(_, b *enginetest.Transcript) { b.User("flaky") }},
		{name: "a server after /clear in the middle of a turn", inEnv: "a", isServer: true, want: []string{"a"},
			goOn: func(a, b *enginetest.Transcript) { a.User("go on").Run("ls", "a.go", true); b.User("flaky") }},
		{name: "a server beside a second window", inEnv: "a", isServer: true, want: []string{"b"},
			goOn: func(a, b *enginetest.Transcript) { b.User("flaky"); a.User("go on"); b.Run("ls", "a.go", true) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := enginetest.New(t)
			h.SetClock(time.Now().Add(-time.Minute - c.age))
			h.Env["CLAUDE_CODE_SESSION_ID"] = c.inEnv
			a := h.Transcript("a").In(h.Dir).User("flaky test").Assistant("fixed")
			c.goOn(a, h.Transcript("b").In(h.Dir))
			ctx := t.Context()
			if c.isServer {
				ctx = engine.AsServer(ctx)
			}
			resp, err := h.Open(engine.Options{Dir: h.Dir}).Search(ctx, engine.SearchRequest{Query: "flaky test", Refresh: engine.RefreshWait})
			h.Check(err)
			var got []string
			for _, r := range resp.Results {
				got = append(got, r.ProviderSessionID)
			}
			slices.Sort(got)
			if !slices.Equal(got, c.want) {
				t.Errorf("found %v, want %v", got, c.want)
			}
		})
	}
}
