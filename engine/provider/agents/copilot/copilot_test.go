package copilot

import (
	"testing"

	"ctx/engine/provider/providertest"
)

const copilotSample = `{"type":"session.start","id":"0","data":{"sessionId":"s","startTime":"2026-01-01T10:00:00Z","context":{"cwd":"/p","repository":"o/r"}}}
{"type":"system.message","id":"1","data":{"content":"You are an assistant."}}
{"type":"user.message","id":"2","data":{"content":"Why is the kettle slow?","transformedContent":"<current_datetime/>Why is the kettle slow?"}}
{"type":"assistant.reasoning","id":"3","data":{"content":"Limescale."}}
{"type":"assistant.message","id":"4","data":{"content":"Descaling.","reasoningText":"Limescale.","toolRequests":[{"toolCallId":"t1","name":"bash","arguments":{"command":"descale"}}]}}
{"type":"tool.execution_start","id":"5","data":{"toolCallId":"t1","toolName":"bash","arguments":{"command":"descale"}}}
{"type":"subagent.started","id":"6","agentId":"h","data":{"agentDescription":"Find acid"}}
{"type":"assistant.message","id":"7","agentId":"h","data":{"content":"Found lemons."}}
{"type":"tool.execution_complete","id":"8","data":{"toolCallId":"t1","success":true,"result":{"content":"no vinegar\n<exited with exit code 3>","detailedContent":"diff --git"}}}
{"type":"tool.user_requested","id":"9","data":{"toolCallId":"t2","toolName":"local_shell","arguments":{"command":"git push"}}}
{"type":"tool.execution_complete","id":"10","data":{"toolCallId":"t2","isUserRequested":true,"success":false,"error":{"message":"rejected"}}}
{"type":"abort","id":"11","data":{"reason":"user_initiated"}}
{"type":"session.snapshot_rewind","id":"12","data":{"upToEventId":"4"}}
{"type":"session.compaction_complete","id":"13","data":{"summaryContent":"So far: a slow kettle."}}
{"type":"session.new_counter","id":"14","data":{"count":1}}
{"type":"assistant.new_speech","id":"15","data":{"content":"Hello"}}
`

func TestCopilotGolden(t *testing.T) {
	a := providertest.Load(t, Provider(), map[string]string{
		".copilot/session-state/s/events.jsonl":   copilotSample,
		".copilot/session-state/s/workspace.yaml": "id: s\nname: Kettle\n",
	})
	providertest.Golden(t, "copilot-cli", a)
	if problems := a.Problems(); len(problems) != 1 || problems[`unknown record type "assistant.new_speech"`] != 1 {
		t.Errorf("got problems %v", problems)
	}
}

func TestCopilotTitleInAnyYAMLForm(t *testing.T) {
	for _, name := range []string{`'fix: the kettle'`, `"fix: the kettle"`, ">-\n  fix:\n  the kettle"} {
		a := providertest.Load(t, Provider(), map[string]string{
			".copilot/session-state/s/events.jsonl":   copilotSample,
			".copilot/session-state/s/workspace.yaml": "id: s\nname: " + name + "\ncreated_at: 2026-01-02T07:18:35.149Z\n",
		})
		if title := a.Sessions["s"].Title; title != "fix: the kettle" {
			t.Errorf("name: %s gave the title %q", name, title)
		}
	}
}
