package corpus

import (
	"fmt"
	"path/filepath"
	"strings"
)

// codex writes as Codex does: items for the model, and events that repeat them.
type codex struct{ s *session }

func (c codex) path() string {
	return filepath.Join(".codex", "sessions", filepath.FromSlash(c.s.now.Format("2006/01/02/rollout-2006-01-02T15-04-05-"))+c.s.id+".jsonl")
}

func (c codex) record(kind, payload string) {
	c.s.line(`{"timestamp":"` + c.s.tick() + `","type":"` + kind + `","payload":{` + payload + `}}`)
}

func (c codex) message(role, kind, text string) {
	c.record("response_item", fmt.Sprintf(`"type":"message","role":"%s","content":[{"type":"%s","text":"%s"}]`, role, kind, text))
}

func (c codex) begin() {
	c.record("session_meta", fmt.Sprintf(`"id":"%s","timestamp":"%s","cwd":"%s","originator":"codex_cli_rs","cli_version":"0.120.0","source":"cli","git":{"branch":"main"}`,
		c.s.id, c.s.tick(), c.s.cwd))
}

func (c codex) request(text string) {
	c.record("turn_context", `"cwd":"`+c.s.cwd+`","approval_policy":"on-request","sandbox_policy":{"type":"workspace-write"},"model":"model-2"`)
	c.message("user", "input_text", text)
	c.record("event_msg", `"type":"user_message","message":"`+text+`","images":[]`)
}

func (c codex) inject(text string) { c.message("developer", "input_text", text) }

func (c codex) think(text string) {
	c.record("response_item", `"type":"reasoning","summary":[{"type":"summary_text","text":"`+text+`"}],"encrypted_content":"`+noise(c.s.r, spread{900, 3200, 40e3}.draw(c.s.r))+`"`)
}

func (c codex) answer(text string) {
	c.record("event_msg", `"type":"agent_message","message":"`+text+`"`)
	c.message("assistant", "output_text", text)
}

func (c codex) use(t call) {
	id := `"call_id":"call_` + t.id + `"`
	if t.new != "" {
		marked := func(mark, text string) string {
			return mark + strings.ReplaceAll(strings.TrimSuffix(text, `\n`), `\n`, `\n`+mark) + `\n`
		}
		c.record("response_item", `"type":"custom_tool_call","status":"completed",`+id+`,"name":"apply_patch","input":"*** Begin Patch\n*** Update File: `+
			t.path+`\n@@\n`+marked("-", t.old)+marked("+", t.new)+`*** End Patch"`)
		c.record("response_item", `"type":"custom_tool_call_output",`+id+`,"output":"Success. Updated the following files:\nM `+t.path+`\n"`)
	} else {
		c.record("response_item", `"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"`+t.command+`\",\"workdir\":\"`+c.s.cwd+`\"}",`+id)
		if c.s.r.IntN(3) == 0 {
			c.record("event_msg", fmt.Sprintf(`"type":"exec_command_end",%s,"command":["bash","-lc","%s"],"aggregated_output":"%s","exit_code":%d`, id, t.command, t.output, t.exit))
		}
		c.record("response_item", fmt.Sprintf(`"type":"function_call_output",%s,"output":"Wall time: 0.0100 seconds\nProcess exited with code %d\nOutput:\n%s"`, id, t.exit, t.output))
	}
	usage := fmt.Sprintf(`{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d,"reasoning_output_tokens":0}`, c.s.written/4, c.s.written/5, c.s.r.IntN(500))
	c.record("event_msg", `"type":"token_count","info":{"total_token_usage":`+usage+`,"last_token_usage":`+usage+`,"model_context_window":258400},"rate_limits":null`)
}
