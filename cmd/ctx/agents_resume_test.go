package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/testenv/agentbox"
)

// TestRealAgentsResume has each of three agents go on with a session of each, whose transcript is gone.
func TestRealAgentsResume(t *testing.T) {
	agents := []agentbox.Agent{agentbox.Claude(), agentbox.Codex(), agentbox.Gemini()}
	agentbox.Require(t, agents...)
	bin := agentbox.BuildCtx(t)
	for _, from := range agents {
		t.Run(from.Name, func(t *testing.T) {
			t.Parallel()
			box := agentbox.New(t, bin)
			origin := deletedSession(t, box, from)
			for _, to := range agents {
				if to.Name == from.Name {
					continue // last, since it adds to the origin
				}
				plan := ctxJSON[engine.ResumePlan](t, box, "resume "+origin.ID.Short()+" --in "+to.Provider)
				if plan.Way != engine.Rebuilt || plan.Cwd != box.Project {
					t.Fatalf("%s: %+v", to.Name, plan)
				}
				goOn(t, box, to, plan)
				checkNothingDoubled(t, box, origin, plan)
			}

			plan := ctxJSON[engine.ResumePlan](t, box, "resume "+origin.ID.Short())
			if plan.Way != engine.Restored || plan.ProviderSessionID != origin.ProviderSessionID {
				t.Fatalf("%+v", plan)
			}
			goOn(t, box, from, plan)
			checkNothingDoubled(t, box, origin, plan)
			checkNoWarning(t, box)

			elsewhere := filepath.Join(box.Home, "Übung 二", strings.Repeat("deep.er/", 30))
			box.Run("git init -q " + agentbox.Quote(elsewhere))
			box.Project = elsewhere
			goOn(t, box, from, ctxJSON[engine.ResumePlan](t, box, "resume --here "+origin.ID.Short()))
		})
	}
}

// deletedSession has an agent work, ages its transcript past any agent's retention, imports it and deletes it.
func deletedSession(t *testing.T, box *agentbox.Box, agent agentbox.Agent) engine.Session {
	box.Ask(agent, "Greet the walrus",
		agent.Write(filepath.Join(box.Project, "greeting.txt"), "Good morning, dear marmoset.\n"),
		agent.Shell("echo pangolin | rev"))
	root := " --data-root " + t.TempDir() // only to find the transcript
	session := ctxJSON[engine.SessionList](t, box, "list sessions --init"+root).Sessions[0]
	path := ctxJSON[engine.Location](t, box, "locate session "+session.ID.Short()+root).Path
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	box.WriteFile(path, regexp.MustCompile(`"\d{4}(-\d\d-\d\dT)`).ReplaceAllString(string(text), `"2024$1`))
	box.Ctx("setup", "--wait")
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	return session
}

// goOn runs a plan's command for one turn, and checks that the model is told of the earlier one.
func goOn(t *testing.T, box *agentbox.Box, agent agentbox.Agent, plan engine.ResumePlan) {
	t.Helper()
	command := agent.Program + " " + strings.Join(plan.Command[1:], " ") + " " + agent.Flags
	if agent.Name == "codex" { // `exec` is the form of it that needs no terminal
		command = agent.Program + " " + agent.Flags + " " + strings.Join(plan.Command[1:], " ")
	}
	box.Run("cd " + agentbox.Quote(plan.Cwd) + " && " + command + " " + agentbox.Quote("Now the narwhal "+box.Script(agent.Name)))
	request := box.LastRequest()
	for _, word := range []string{"Greet the walrus", "dear marmoset", "nilognap", agentbox.Answer, "Now the narwhal"} {
		if !strings.Contains(request, word) {
			t.Errorf("%s, %s: the model's request lacks %q", agent.Name, plan.Way, word)
		}
	}
}

func checkNothingDoubled(t *testing.T, box *agentbox.Box, origin engine.Session, plan engine.ResumePlan) {
	t.Helper()
	for _, search := range []string{"walrus", "nilognap", agentbox.Answer} {
		found := ctxJSON[engine.SearchResponse](t, box, "search --events --refresh wait "+search).Results
		if len(found) != 1 || found[0].SessionID != origin.ID {
			t.Errorf("after %s, a search for %s gives %+v", plan.Provider, search, found)
		}
	}
	own := ctxJSON[engine.SearchResponse](t, box, "search narwhal --session "+plan.ProviderSessionID)
	if len(own.Results) != 1 {
		t.Errorf("the new turn in %s: %+v", plan.Provider, own)
	}
	session := ctxJSON[engine.Location](t, box, "locate session "+plan.ProviderSessionID)
	if plan.Way == engine.Rebuilt && (session.Parent == nil || *session.Parent != origin.ID || session.Tokens.Output != 5) {
		t.Errorf("the session in %s: %+v", plan.Provider, session)
	}
}

// TestRealAgentsResumeByBrief gives a brief to the agents whose transcripts ctx does not write.
func TestRealAgentsResumeByBrief(t *testing.T) {
	agents := []agentbox.Agent{agentbox.Copilot(), agentbox.OpenCode1()}
	agentbox.Require(t, append(agents, agentbox.Claude())...)
	box := agentbox.New(t, agentbox.BuildCtx(t))
	origin := deletedSession(t, box, agentbox.Claude())
	box.Script("ask") // the brief quotes this trigger
	for _, agent := range agents {
		plan := ctxJSON[engine.ResumePlan](t, box, "resume "+origin.ID.Short()+" --in "+agent.Provider)
		if help := box.Run(agent.Program + " --help"); !strings.Contains(help.Stdout+help.Stderr, plan.Command[1]+" ") {
			t.Errorf("%s has no flag %s", agent.Name, plan.Command[1])
		}
		box.Run(agent.Command(plan.Command[len(plan.Command)-1]))
		if request := box.LastRequest(); !strings.Contains(request, "Greet the walrus") || !strings.Contains(request, "greeting.txt") {
			t.Errorf("%s: the model's request lacks the brief", agent.Name)
		}
		found := ctxJSON[engine.SearchResponse](t, box, "search --events --refresh wait walrus").Results
		if len(found) != 1 || found[0].SessionID != origin.ID {
			t.Errorf("after %s, a search gives %+v", agent.Name, found)
		}
	}
}
