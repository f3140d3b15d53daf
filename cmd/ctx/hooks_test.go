package main

import (
	"path/filepath"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/testenv/agentbox"
)

// TestRealAgentsGetTheHooks has each agent overcome an error in one session, and meet it again in a second.
func TestRealAgentsGetTheHooks(t *testing.T) {
	agents := []agentbox.Agent{agentbox.Claude(), agentbox.Codex(), agentbox.Gemini()}
	agentbox.Require(t, agents...)
	bin := agentbox.BuildCtx(t)
	for _, agent := range agents {
		t.Run(agent.Name, func(t *testing.T) {
			box := agentbox.New(t, bin)
			// The model would follow the first session's trigger if the recap quoted it, so that comes late in the prompt.
			prompt := "Feed the walrus. " + strings.Repeat("It has been waiting by the pool since the morning. ", 6)
			box.WriteFile(filepath.Join(box.Project, "feed"), "test -e bucket || { echo 'fatal: there is no herring left' >&2; exit 3; }\n")
			box.Ask(agent, prompt, agent.Shell("sh feed"), agent.Shell("touch bucket kipper"), agent.Shell("sh feed"), agent.Shell("rm bucket"))
			box.Ctx("setup", "--wait")
			box.Ctx("integrations", "install", "hooks", "--agent", agent.Provider)
			if agent.Name == "codex" { // a person trusts a hook in Codex's own screen
				agent.Flags += " --dangerously-bypass-hook-trust"
			}
			// A hook gives up on a busy machine, so there are a few tries.
			reached := false
			for try := 0; try < 4 && !reached; try++ {
				box.Run(agent.Command("Once more " + box.Script("again", agent.Shell("sh feed"))))
				sent := box.LastRequest()
				reached = strings.Contains(sent, "where the latest sessions in this project stopped") && strings.Contains(sent, "Then ran: touch bucket kipper")
			}
			if !reached {
				t.Fatalf("the model was sent:\n%s", box.LastRequest())
			}
			box.Ctx("import")
			for _, word := range []string{"walrus", "kipper"} {
				if found := ctxJSON[engine.SearchResponse](t, box, "search "+word); len(found.Results) != 1 {
					t.Errorf("what the hooks injected is ranked: %+v", found.Results)
				}
			}
			if failed := ctxJSON[engine.EventList](t, box, "list events --status failed --event-type tool_output"); len(failed.Events) < 2 {
				t.Errorf("a hint hid a command's failure: %+v", failed.Events)
			}
		})
	}
}
