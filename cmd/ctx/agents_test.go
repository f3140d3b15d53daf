package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/testenv/agentbox"
)

func ctxJSON[T any](t *testing.T, box *agentbox.Box, command string) (answer T) {
	t.Helper()
	out := box.Ctx(append(strings.Fields(command), "--json")...)
	if err := json.Unmarshal([]byte(out.Stdout), &answer); err != nil {
		t.Fatalf("ctx %s: %v\n%s", command, err, out)
	}
	return answer
}

// TestRealAgents has each agent work in one session and recall it in a second, then checks ctx on what they wrote.
func TestRealAgents(t *testing.T) {
	agentbox.Require(t, agentbox.All()...)
	bin := agentbox.BuildCtx(t)
	for _, agent := range agentbox.All() {
		t.Run(agent.Name, func(t *testing.T) {
			t.Parallel()
			box := agentbox.New(t, bin)
			// Codex's skill goes where other agents look too.
			box.Ctx("integrations", "install", "--agent", "codex,"+agent.Integration)
			file := filepath.Join(box.Project, "greeting.txt")
			out := box.Ask(agent, "Greet the walrus",
				agent.Write(file, "Good morning, dear marmoset.\n"),
				agent.Shell("echo pangolin | rev"))
			if strings.Contains(strings.ToLower(out.Stdout+out.Stderr), "conflict") {
				t.Errorf("the agent warns of ctx's integration:\n%s", out)
			}
			box.Ctx("setup", "--wait")
			sessions := ctxJSON[engine.SessionList](t, box, "list sessions").Sessions
			if len(sessions) != 1 || sessions[0].Provider != agent.Provider {
				t.Fatalf("sessions: %+v", sessions)
			}
			checkPhrases(t, box, sessions[0])
			checkBlame(t, box, sessions[0])
			checkRecall(t, box, agent, sessions[0])
			checkNoWarning(t, box)
		})
	}
}

func checkPhrases(t *testing.T, box *agentbox.Box, session engine.Session) {
	for _, search := range []string{
		"walrus --role user",
		"marmoset --content-scope calls",
		"pangolin --content-scope calls",
		"nilognap --content-scope outputs",
		agentbox.Answer + " --role assistant",
	} {
		found := ctxJSON[engine.SearchResponse](t, box, "search "+search)
		if len(found.Results) != 1 || found.Results[0].SessionID != session.ID || len(found.Corrections) > 0 {
			t.Errorf("search %s: %+v", search, found)
		}
	}
}

func checkBlame(t *testing.T, box *agentbox.Box, session engine.Session) {
	box.Run("git add . && git -c user.name=Test -c user.email=test@example.com commit -qm Greet")
	blame := box.Ctx("blame", "greeting.txt:1").Stdout
	if !strings.Contains(strings.ToLower(blame), "written by") || !strings.Contains(blame, session.ID.Short()) {
		t.Errorf("blame:\n%s", blame)
	}
}

// checkRecall looks at what a second session is told: of the first, and never of itself.
func checkRecall(t *testing.T, box *agentbox.Box, agent agentbox.Agent, first engine.Session) {
	steps := []agentbox.Step{
		agent.Shell("ctx recap"),
		agent.Shell("ctx search walrus"),
		agent.MCP("recap", agentbox.Arguments{}),
		agent.MCP("search", agentbox.Arguments{"query": "walrus"}),
	}
	box.Ask(agent, "What about the walrus?", steps...)
	told := box.LastRequest()
	box.Ctx("import")
	sessions := ctxJSON[engine.SessionList](t, box, "list sessions").Sessions
	if len(sessions) != 2 {
		t.Fatalf("sessions: %+v", sessions)
	}
	if n := strings.Count(told, "Greet the walrus"); n < len(steps) || !strings.Contains(told, first.ID.Short()) {
		t.Errorf("the first session came back %d times from %d calls", n, len(steps))
	}
	if _, after, found := strings.Cut(told, sessions[0].ID.Short()); found {
		t.Errorf("the caller was told of itself: %.300s", after)
	}
}

func checkNoWarning(t *testing.T, box *agentbox.Box) {
	if troubled := ctxJSON[engine.Status](t, box, "status").Refresh.Troubled; len(troubled) > 0 {
		t.Errorf("status: %+v", troubled)
	}
	for _, check := range ctxJSON[engine.Diagnosis](t, box, "doctor").Checks {
		// With no daemon, there is always advice about snapshots and about agents that delete transcripts.
		if check.Status != engine.CheckOK && check.Name != "backup" && check.Name != "agent deletion" {
			t.Errorf("doctor: %+v", check)
		}
	}
}

// Claude Code's server keeps the id of the session that started it.
func TestRealAgentsAfterClear(t *testing.T) {
	claude := agentbox.Claude()
	agentbox.Require(t, claude)
	box := agentbox.New(t, agentbox.BuildCtx(t))
	box.Ctx("setup")
	box.Ctx("integrations", "install", "mcp", "--agent", "claude")
	var turns strings.Builder
	for _, prompt := range []string{
		"Greet the walrus " + box.Script("before", claude.Shell("sleep 1")), // the server starts meanwhile
		"/clear",
		"Where were we? " + box.Script("after",
			claude.Shell("sleep 1"), // a real model takes longer than Claude Code does to write the prompt
			claude.MCP("recap", agentbox.Arguments{"refresh": "wait"})),
	} {
		// Each prompt waits for the result of the one before.
		line := `{"type":"user","message":{"role":"user","content":"` + prompt + `"}}`
		turns.WriteString("echo " + agentbox.Quote(line) + ` >&${COPROC[1]}; while read -r line <&${COPROC[0]} && [[ $line != *'"type":"result"'* ]]; do :; done` + "\n")
	}
	box.Run("coproc claude --input-format stream-json --output-format stream-json --verbose " + claude.Flags + "\n" + turns.String() + "ctx import")
	sessions := ctxJSON[engine.SessionList](t, box, "list sessions").Sessions
	if len(sessions) != 2 {
		t.Fatalf("sessions: %+v", sessions)
	}
	told := box.LastRequest()
	if !strings.Contains(told, sessions[1].ID.Short()) || strings.Contains(told, sessions[0].ID.Short()) {
		_, recap, _ := strings.Cut(told, "[Quoted history")
		t.Errorf("the recap should have the cleared session alone: %.400s", recap)
	}
}
