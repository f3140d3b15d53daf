package agents

import (
	"testing"

	"ctx/engine/provider/providertest"
)

func TestAntigravityGolden(t *testing.T) {
	const folder, at = ".gemini/antigravity-cli/", `"created_at":"2026-06-01T10:00:00Z"`
	providertest.Golden(t, "antigravity", providertest.Load(t, Named("antigravity"), map[string]string{
		folder + "history.jsonl": `{"workspace":"/other","conversationId":"x"}` + "\n" + `{"workspace":"/w","conversationId":"s"}`,
		folder + "brain/s/.system_generated/logs/transcript.jsonl": providertest.OneLine(`{"step_index":0,"source":"USER_EXPLICIT","type":"USER_INPUT",`+at+`,
"content":"<USER_REQUEST>\nFix it\n</USER_REQUEST>\n<ADDITIONAL_METADATA>x</ADDITIONAL_METADATA>"}`) +
			providertest.OneLine(`{"step_index":1,"source":"MODEL","type":"PLANNER_RESPONSE",`+at+`,"tool_calls":[
{"name":"run_command","args":{"CommandLine":"\"make\"","WaitMsBeforeAsync":"10"}},{"name":"invoke_subagent","args":{"Task":"Help"}}]}`) +
			providertest.OneLine(`{"step_index":2,"source":"MODEL","type":"RUN_COMMAND","status":"DONE",`+at+`,"content":"Created At: x\n\n\tThe command failed with exit code: 2\n\tOutput:"}`) +
			providertest.OneLine(`{"step_index":3,"source":"MODEL","type":"INVOKE_SUBAGENT","status":"DONE",`+at+`,"content":"Created:\n{\"conversationId\": \"child\"}"}`) +
			providertest.OneLine(`{"step_index":4,"source":"MODEL","type":"PLANNER_RESPONSE",`+at+`,"content":"Done."}`),
	}))
}
