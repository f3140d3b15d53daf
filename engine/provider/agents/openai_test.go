package agents

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

// told returns an archive's events in short, one a line.
func told(a *providertest.Archive) string {
	var lines []string
	for _, e := range a.Events {
		line := fmt.Sprintf("%s %s: %s", e.Role, e.Type, cmp.Or(e.Text, e.Arguments))
		if e.Status == record.Failed {
			line += fmt.Sprintf(" (failed %d)", e.ExitCode)
		}
		if e.Flags.Has(record.Injected) {
			line += " (injected)"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// kettle is the conversation that each agent below writes in its own way.
const kettle = `user message: Why so slow?
assistant reasoning: Limescale.
assistant tool_call: {"command":"descale"}
tool tool_output: no vinegar (failed 0)
assistant message: Buy some.`

// These are shapes that the agents write and that their samples lack.
func TestShapesBeyondTheSamples(t *testing.T) {
	const arguments = `"{\"command\":\"descale\"}"`
	update := func(body string) string {
		return `{"timestamp":1767261600,"params":{"update":{"sessionUpdate":` + body + "}}}\n"
	}
	step := func(body string) string {
		return `{"kind":"SessionA2uxEvent","event":{"agentEvent":{"kind":` + body + "}}}\n"
	}
	wire := func(kind, payload string) string {
		return `{"timestamp":1767261600.5,"message":{"type":"` + kind + `","payload":` + payload + "}}\n"
	}
	for name, files := range map[string]map[string]string{
		"auggie": {".augment/sessions/s.json": `{"sessionId":"s","chatHistory":[
			{"exchange":{"request_message":"Why so slow?","request_nodes":[{"type":0,"text_node":{"content":"Why so slow?"}}],"response_nodes":[
				{"type":8,"thinking":{"summary":"Limescale."}},{"type":5,"tool_use":{"tool_use_id":"t","tool_name":"launch-process","input_json":` + arguments + `}}]}},
			{"exchange":{"request_nodes":[{"type":1,"tool_result_node":{"tool_use_id":"t","content":"no vinegar","is_error":true}}],
				"response_text":"Buy some.","response_nodes":[{"type":0,"content":"Buy some."}]}}]}`},
		"rovodev": {".rovodev/sessions/s/session_context.json": `{"message_history":[
			{"kind":"request","parts":[{"part_kind":"system-prompt","content":"Be brief."},{"part_kind":"user-prompt","content":"Why so slow?"}]},
			{"kind":"response","parts":[{"part_kind":"thinking","content":"Limescale."},{"part_kind":"tool-call","tool_name":"bash","args":` + arguments + `,"tool_call_id":"t"}]},
			{"kind":"request","parts":[{"part_kind":"retry-prompt","tool_name":"bash","tool_call_id":"t","content":"no vinegar"}]},
			{"kind":"response","parts":[{"part_kind":"text","content":"Buy some."}]}]}`},
		"codebuddy": {".codebuddy/projects/p/s.jsonl": `{"type":"message","role":"user","content":[{"type":"input_text","text":"<user_query>Why so slow?</user_query>"}]}
			{"type":"reasoning","rawContent":[{"type":"reasoning_text","text":"Limescale."}]}
			{"type":"function_call","name":"Bash","callId":"t","arguments":` + arguments + `}
			{"type":"function_call_result","callId":"t","status":"incomplete","output":{"type":"text","text":"no vinegar"}}
			{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Buy some."}]}`},
		"grok-build": {".grok/sessions/%2Fp/s/updates.jsonl": update(`"user_message_chunk","content":{"text":"Why so slow?"}`) +
			update(`"agent_thought_chunk","content":{"text":"Lime"}`) + update(`"agent_thought_chunk","content":{"text":"scale."}`) +
			update(`"tool_call","toolCallId":"t","title":"bash","rawInput":{"command":"descale"}`) +
			update(`"tool_call_update","toolCallId":"t","status":"failed","content":[{"content":{"text":"no vinegar"}}]`) +
			update(`"agent_message_chunk","content":{"text":"Buy "}`) + update(`"agent_message_chunk","content":{"text":"some."}`)},
		"kimi-code-cli": {".kimi/sessions/h/s/wire.jsonl": wire("TurnBegin", `{"user_input":"Why so slow?"}`) +
			wire("ContentPart", `{"type":"think","think":"Limescale."}`) +
			wire("ToolCall", `{"id":"t","function":{"name":"Shell","arguments":"{\"command\":"}}`) + wire("ToolCallPart", `{"arguments_part":"\"descale\"}"}`) +
			wire("ToolResult", `{"tool_call_id":"t","return_value":{"is_error":true,"output":"no vinegar"}}`) +
			wire("ContentPart", `{"type":"text","text":"Buy "}`) + wire("ContentPart", `{"type":"text","text":"some."}`)},
		"deepseek-harness": {".dsh/sessions/p/s/session.jsonl": `{"type":"session","id":"s"}
			{"type":"user/message","data":{"source":{"kind":"user"},"content":[{"type":"text","text":"Why so slow?"}]}}
			{"type":"reasoning-chunks","data":{"turn":1,"step":1,"texts":["Lime","scale."]}}
			{"type":"assistant/message","data":{"turn":1,"step":1,"message":{"content":[{"type":"reasoning","text":"Limescale."}]}}}
			{"type":"tool/call","data":{"callId":"t","name":"bash","arguments":` + arguments + `}}
			{"type":"tool/result","data":{"message":{"content":[{"toolCallId":"t","isError":true,"content":[{"type":"text","text":"no vinegar"}]}]}}}
			{"type":"text-chunks","data":{"turn":1,"step":2,"texts":["Buy"," some"]}}
			{"type":"assistant/chunk","data":{"turn":1,"step":2,"chunk":{"type":"text-delta","text":"."}}}`},
		"junie": {".junie/sessions/s/events.jsonl": `{"kind":"UserPromptEvent","prompt":"Why so slow?"}` + "\n" +
			step(`"EnvironmentVariablesUpdatedEvent","env":{"TOKEN":"secret"}`) + step(`"AgentThoughtBlockUpdatedEvent","stepId":"1","text":"Limescale."`) +
			step(`"TerminalBlockUpdatedEvent","stepId":"2","command":"descale","status":"IN_PROGRESS"`) + step(`"ResultBlockUpdatedEvent","stepId":"3","result":"Buy some."`) +
			step(`"TerminalBlockUpdatedEvent","stepId":"2","command":"descale","status":"FAILED","output":"no vinegar"`)},
		"openhands": {
			".openhands/v1_conversations/s/d.json": `{"id":"d","timestamp":"2026-01-01T10:00:01","kind":"MessageEvent","llm_message":{"role":"user","content":"Why so slow?"}}`,
			".openhands/v1_conversations/s/c.json": `{"id":"c","timestamp":"2026-01-01T10:00:02","kind":"ActionEvent","reasoning_content":"Limescale.","tool_name":"terminal","action":{"command":"descale"}}`,
			".openhands/v1_conversations/s/b.json": `{"id":"b","timestamp":"2026-01-01T10:00:03","kind":"AgentErrorEvent","error":"no vinegar"}`,
			".openhands/v1_conversations/s/a.json": `{"id":"a","timestamp":"2026-01-01T10:00:04","kind":"ActionEvent","tool_name":"finish","action":{"message":"Buy some."}}`,
		},
		"mux": {
			".mux/sessions/s/chat-archive.jsonl": `{"id":"u","role":"user","parts":[{"type":"text","text":"Why so slow?"}]}`,
			".mux/sessions/s/chat.jsonl": `{"id":"a","role":"assistant","parts":[{"type":"reasoning","text":"Lime"},{"type":"reasoning","text":"scale."},` +
				`{"type":"dynamic-tool","toolCallId":"t","toolName":"bash","input":{"command":"descale"},"output":{"success":false,"output":"no vinegar"}},{"type":"text","text":"Buy some."}]}`,
			".mux/sessions/s/partial.json": `{"id":"a","role":"assistant","parts":[{"type":"reasoning","text":"Lime"}]}`,
		},
	} {
		a := providertest.Load(t, Named(name), files)
		if got := told(a); got != kettle || a.Sessions["s"] == nil || len(a.Raws) > 0 {
			t.Errorf("%s has sessions %v, problems %v and\n%s", name, a.Sessions, a.Problems(), got)
		}
	}
}

const (
	hermesSchema = `
CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT, title TEXT, parent_session_id TEXT, started_at REAL, ended_at REAL);
CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT DEFAULT 's', role TEXT, content TEXT, tool_calls TEXT, tool_call_id TEXT,
	reasoning TEXT, timestamp REAL DEFAULT 1767261600.5, active INTEGER DEFAULT 1);
CREATE INDEX by_session ON messages (session_id, timestamp);`
	forgeSchema = `
CREATE TABLE conversations (conversation_id TEXT PRIMARY KEY, title TEXT, workspace_id BIGINT, context TEXT, created_at TIMESTAMP, updated_at TIMESTAMP);
CREATE INDEX updated ON conversations (workspace_id, updated_at DESC) WHERE context IS NOT NULL;`
)

func TestHermesHoldsEachMessageOnce(t *testing.T) {
	home := t.TempDir()
	providertest.Write(t, home, ".hermes/profiles/work/sessions/session_s.json", `{"messages":[{"role":"user","content":"Why so slow?"}]}`)
	run := providertest.LiveDatabase(t, home, ".hermes/profiles/work/state.db", hermesSchema)
	run(`INSERT INTO sessions VALUES ('s', 'cli', NULL, NULL, 1767261600, NULL), ('helper', 'cli', NULL, 's', 1767261601, NULL)`)
	run(`INSERT INTO messages (role, content) VALUES ('user', ?)`, "\x00json:"+`[{"type":"text","text":"Why so slow?"}]`)
	run(`INSERT INTO messages (role, reasoning, tool_calls) VALUES ('assistant', 'Limescale.', '[{"id":"t","function":{"name":"terminal","arguments":{"command":"descale"}}}]')`)
	run(`INSERT INTO messages (role, tool_call_id, content) VALUES ('tool', 't', '{"output":"","exit_code":null,"error":"no vinegar"}')`)
	a := providertest.New(t).Import(Named("hermes"), home)

	run(`UPDATE messages SET active = 0; UPDATE sessions SET title = 'Kettle' WHERE id = 's';
		INSERT INTO messages (role, content) VALUES ('user', 'Why so slow?'), ('assistant', 'Buy some.')`)
	sent := a.Sent
	if got := told(a.Import(Named("hermes"), home)); got != kettle || a.Sent != sent+1 || a.Sessions["s"].Title != "Kettle" {
		t.Errorf("sent %d more events of %+v:\n%s", a.Sent-sent, a.Sessions["s"], got)
	}
	run(`INSERT INTO messages (session_id, role, content) VALUES ('helper', 'user', 'Find vinegar.')`)
	if s := a.Import(Named("hermes"), home).Sessions["helper"]; s.Parent != "s" || s.Relation != record.Subagent {
		t.Errorf("the delegate is %+v", s)
	}
}

func TestCompactedRowLosesNothing(t *testing.T) {
	home := t.TempDir()
	run := providertest.LiveDatabase(t, home, ".forge/.forge.db", forgeSchema)
	context := func(text string) string {
		return `{"messages":[{"message":{"text":{"role":"User","content":"` + text + `"}}}]}`
	}
	run(`INSERT INTO conversations (conversation_id, context, updated_at) VALUES ('s', ?, '2020-01-01 10:00:00.5'), ('wrong clock', ?, '2999-01-01 00:00:00')`,
		context("First."), context("Other."))
	a := providertest.New(t).Import(Named("forgecode"), home)
	run(`UPDATE conversations SET context = ?, updated_at = '2020-01-01 10:00:01' WHERE conversation_id = 's'`, context("Second."))
	if got := told(a.Import(Named("forgecode"), home)); got != "user message: First.\nuser message: Other.\nuser message: Second." {
		t.Error(got)
	}
}
