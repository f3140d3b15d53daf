package gemini

import (
	"testing"

	"ctx/engine/provider/providertest"
)

const qwenSample = `{"uuid":"u1","sessionId":"f","timestamp":"2026-01-01T10:00:00Z","type":"user","forkedFrom":{"sessionId":"s"},"message":{"parts":[{"text":"Why is the kettle slow?"}]}}
{"uuid":"a1","sessionId":"f","timestamp":"2026-01-02T10:00:00Z","type":"assistant","cwd":"/p","message":{"parts":[{"text":"Limescale.","thought":true},{"functionCall":{"id":"t1","name":"run_shell_command","args":{"command":"descale"}}}]}}
{"uuid":"m1","sessionId":"f","type":"system","subtype":"ui_telemetry","systemPayload":{"response_text":"Limescale."}}
{"uuid":"r1","sessionId":"f","type":"tool_result","message":{"parts":[{"functionResponse":{"id":"t1","name":"run_shell_command","response":{"error":"no vinegar"}}}]},"toolCallResult":{"status":"error","resultDisplay":{"exitCode":3}}}
{"uuid":"n1","sessionId":"f","type":"user","subtype":"notification","provenance":"system","message":{"parts":[{"text":"A task ended."}]}}
{"uuid":"w1","sessionId":"f","type":"system","subtype":"rewind"}
{"uuid":"c1","sessionId":"f","type":"system","subtype":"chat_compression","systemPayload":{"compressedHistory":[{"parts":[{"text":"So far: a slow kettle."}]}]}}
{"uuid":"t1","sessionId":"f","type":"system","subtype":"custom_title","systemPayload":{"customTitle":"Kettle"}}
{"uuid":"t2","sessionId":"f","type":"system","subtype":"custom_title","systemPayload":{"customTitle":"Slowness","titleSource":"auto"}}
`

func TestQwenGolden(t *testing.T) {
	providertest.Golden(t, "qwen-code", providertest.Load(t, Qwen(), map[string]string{
		".qwen/projects/p/chats/f.jsonl":                 qwenSample,
		".qwen/projects/p/subagents/f/agent-h.jsonl":     `{"uuid":"h1","sessionId":"f","agentId":"h","isSidechain":true,"type":"assistant","message":{"parts":[{"text":"Found lemons."}]}}`,
		".qwen/projects/p/subagents/f/agent-h.meta.json": `{"description":"Find acid"}`,
	}))
}
