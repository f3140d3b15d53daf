package kiro

import (
	"testing"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

func TestTheCurrentLayout(t *testing.T) {
	const folder = ".kiro/sessions/0f3c/sess_1/"
	a := providertest.Load(t, Provider(), map[string]string{
		folder + "session.json": `{"id":"sess_1","title":"Kettle","workspacePaths":["/w"],"createdAt":"2026-01-01T10:00:00Z"}`,
		folder + "messages.jsonl": `{"id":"1","timestamp":"2026-01-01T10:00:01Z","payload":{"type":"user","content":"Why so slow?"}}
{"id":"2","payload":{"type":"turn_start"}}
{"id":"3","payload":{"type":"assistant","operationType":"Reasoning","content":"..."}}
{"id":"4","payload":{"type":"tool_call","toolCallId":"c","toolName":"execute_bash","args":{"command":"descale"},"status":"executing"}}
{"id":"5","payload":{"type":"tool_call","toolCallId":"c","toolName":"execute_bash","args":{"command":"descale"},"status":"completed"}}
{"id":"6","payload":{"type":"tool_result","toolCallId":"c","content":"Output:\nno vinegar\nExit Code: 3","success":true}}
{"id":"7","payload":{"type":"user","content":"Go on.","_meta":{"kiro":{"syntheticUserMessageReason":"steer"}}}}
{"id":"8","payload":{"type":"assistant","operationType":"Say","content":"Limescale."}}
`,
		folder + "sub-executions/helper.jsonl": `{"id":"1","payload":{"type":"assistant","content":"Found lemons."}}` + "\n",
		folder + "snapshots/1/data.jsonl":      `{"id":"1","payload":{"type":"user","content":"a project's own file"}}` + "\n",
	})
	if s := a.Sessions["sess_1"]; len(a.Events) != 6 || s.Title != "Kettle" || s.Cwd != "/w" || len(a.Problems()) > 0 {
		t.Fatal(a.Listing("kiro-cli"), a.Problems())
	}
	if a.One("no vinegar").ExitCode != 3 || !a.One("Go on.").Flags.Has(record.Injected) || a.Sessions[a.One("lemons").Native].Parent != "sess_1" {
		t.Error(a.Listing("kiro-cli"))
	}
}
