package codex

import (
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

const (
	rolloutPath = ".codex/sessions/2026/01/01/rollout-2026-01-01T10-00-00-s.jsonl"
	codexHeader = `{"timestamp":"2026-01-01T10:00:00Z","type":"session_meta","payload":{"id":"s","cwd":"/p","git":{"branch":"main"}}}` + "\n"
	codexSample = codexHeader + `{"timestamp":"2026-01-01T10:00:00Z","type":"event_msg","payload":{"type":"task_started","turn_id":"turn"}}
{"timestamp":"2026-01-01T10:00:01Z","type":"response_item","payload":{"type":"message","role":"developer","content":[{"type":"input_text","text":"Rules."}]}}
{"timestamp":"2026-01-01T10:00:01Z","type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"<environment_context>bash</environment_context>"},{"type":"input_text","text":"Why is the kettle slow?"}]}}
{"timestamp":"2026-01-01T10:00:02Z","type":"event_msg","payload":{"type":"user_message","message":"Why is the kettle slow?"}}
{"timestamp":"2026-01-01T10:00:03Z","type":"response_item","payload":{"type":"reasoning","summary":[{"type":"summary_text","text":"Limescale."}],"encrypted_content":"xx"}}
{"timestamp":"2026-01-01T10:00:03Z","type":"response_item","payload":{"type":"function_call","name":"exec_command","call_id":"c1","arguments":"{\"cmd\":\"descale\"}"}}
{"timestamp":"2026-01-01T10:00:04Z","type":"response_item","payload":{"type":"function_call_output","call_id":"c1","output":"Chunk ID: 1\nProcess running with session ID 5\nOutput:\nsoaking"}}
{"timestamp":"2026-01-01T10:00:05Z","type":"event_msg","payload":{"type":"exec_command_end","call_id":"c1","aggregated_output":"soaking\nno vinegar","exit_code":3}}
{"timestamp":"2026-01-01T10:00:06Z","type":"response_item","payload":{"type":"function_call","name":"shell","call_id":"c1","arguments":"{\"command\":[\"ls\"]}"}}
{"timestamp":"2026-01-01T10:00:06Z","type":"response_item","payload":{"type":"function_call_output","call_id":"c1","output":"{\"output\":\"lemon\",\"metadata\":{\"exit_code\":0}}"}}
{"timestamp":"2026-01-01T10:00:07Z","type":"response_item","payload":{"type":"custom_tool_call","name":"exec","call_id":"c2","input":"text(await tools.apply_patch(p))"}}
{"timestamp":"2026-01-01T10:00:07Z","type":"event_msg","payload":{"type":"item_completed","item":{"type":"FileChange","id":"e1","changes":{"/p/a":{"type":"add","content":"acid"}},"status":"completed","stdout":"Success."}}}
{"timestamp":"2026-01-01T10:00:07Z","type":"response_item","payload":{"type":"custom_tool_call_output","call_id":"c2","output":[{"type":"input_text","text":"Script completed\nOutput:\n"},{"type":"input_text","text":"Success."}]}}
{"timestamp":"2026-01-01T10:00:08Z","type":"event_msg","payload":{"type":"agent_message","message":"Descaled."}}
{"timestamp":"2026-01-01T10:00:09Z","type":"response_item","payload":{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Descaled."}]}}
{"timestamp":"2026-01-01T10:00:10Z","type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"e2","command":["git","push"],"cwd":"file:///p%20q","source":"user_shell","aggregated_output":"pushed","exit_code":0}}}
{"timestamp":"2026-01-01T10:00:10Z","type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"<user_shell_command><command>git push</command><result>pushed</result></user_shell_command>"}]}}
{"timestamp":"2026-01-01T10:00:11Z","type":"event_msg","payload":{"type":"turn_aborted","reason":"interrupted"}}
`
)

func TestCodexGolden(t *testing.T) {
	a := providertest.Load(t, Provider(), map[string]string{rolloutPath: codexSample, ".codex/session_index.jsonl": `{"id":"s","thread_name":"Kettle"}`})
	providertest.Golden(t, "codex", a)
	if cwd := a.One(`"push"`).Cwd; cwd != "/p q" {
		t.Errorf("the command ran in %q", cwd)
	}
}

func TestCodexTwinsHaveTheSameEvents(t *testing.T) {
	want := providertest.Load(t, Provider(), map[string]string{rolloutPath: codexSample})
	migrated := strings.NewReplacer(
		`{"type":"user_message","message":"Why is the kettle slow?"}`,
		`{"type":"task_started","turn_id":"turn"}}`+"\n"+`{"type":"event_msg","payload":`+
			`{"type":"item_completed","item":{"type":"UserMessage","id":"new","content":[{"type":"text","text":"Why is the kettle slow?"}]}}`,
		`{"type":"agent_message","message":"Descaled."}`,
		`{"type":"item_completed","item":{"type":"AgentMessage","id":"newer","content":[{"type":"Text","text":"Descaled."}]}}`,
	).Replace(codexSample)
	encoder, _ := zstd.NewWriter(nil)
	compressed := string(encoder.EncodeAll([]byte(codexSample), nil))
	for name, files := range map[string]map[string]string{
		"migrated":   {rolloutPath: migrated},
		"compressed": {rolloutPath + ".zst": compressed},
		"both":       {rolloutPath: codexSample, rolloutPath + ".zst": compressed},
		"archived":   {".codex/archived_sessions/rollout-renamed.jsonl": codexSample},
	} {
		t.Run(name, func(t *testing.T) {
			got := providertest.Load(t, Provider(), files)
			providertest.Equal(t, got, want)
		})
	}
}

func TestCodexReadsTurnsThatAreOnlyItems(t *testing.T) {
	a := providertest.Load(t, Provider(), map[string]string{rolloutPath: codexSample +
		`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"UserMessage","content":[{"type":"text","text":"And the toaster?"}]}}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"AgentMessage","content":[{"type":"Text","text":"Crumbs."}]}}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"Hologram"}}}`})
	if a.One("toaster").Role != record.User || a.One("Crumbs.").Role != record.Assistant || a.Problems()[`unknown item type "Hologram"`] != 1 {
		t.Errorf("%s%v", a.Listing("codex"), a.Problems())
	}
}

func TestCodexChildTellsItsOwnTurnsFromInheritedOnes(t *testing.T) {
	const id = "019d7e36-577c-7d90-9f1c-a447ba2254b4"
	line := func(second, kind, payload string) string {
		return `{"timestamp":"2026-04-11T20:23:` + second + `Z","type":"` + kind + `","payload":` + payload + "}\n"
	}
	turn := func(second, id, text string) string {
		return line(second, "event_msg", `{"type":"task_started","turn_id":"`+id+`"}`) +
			line(second, "response_item", `{"type":"message","role":"user","content":"`+text+`"}`)
	}
	own, ancestor := line("03", "session_meta", `{"id":"`+id+`","forked_from_id":"parent"}`), line("03", "session_meta", `{"id":"parent"}`)
	inherited := turn("03", "019d7d08-f1d2-7000-8000-000000000000", "Inherited.")
	for name, content := range map[string]string{
		"by turn id":       own + ancestor + inherited + turn("03", "019d7e36-577d-7000-8000-000000000000", "Own."),
		"migrated":         strings.Replace(own, `"forked`, `"subagent_history_start_ordinal":99,"forked`, 1) + inherited + turn("03", "019d7e36-577d-7000-8000-000000000000", "Own."),
		"by the pause":     own + ancestor + inherited + turn("09", "", "Own."),
		"own header later": ancestor + inherited + own + turn("03", "", "Own."),
	} {
		t.Run(name, func(t *testing.T) {
			a := providertest.Load(t, Provider(), map[string]string{
				".codex/sessions/rollout-x-" + id + ".jsonl": content, ".codex/sessions/rollout-x-parent.jsonl": ancestor + inherited,
			})
			copies := a.Holding("Inherited.")
			child := slices.IndexFunc(copies, func(e providertest.Event) bool { return e.Native == id })
			if len(copies) != 2 || child < 0 || a.Original(copies[child]) || !a.Original(copies[1-child]) || copies[0].Origin != copies[1].Origin ||
				!a.Original(a.One("Own.")) || a.One("Own.").Native != id || a.Sessions[id].Parent != "parent" {
				t.Error(a.Listing("codex"))
			}
		})
	}
}

func TestCodexSubagentIsTitledByItsTask(t *testing.T) {
	a := providertest.Load(t, Provider(), map[string]string{".codex/sessions/rollout-x-child.jsonl": `{"type":"session_meta","payload":{"id":"child","source":{"subagent":{"thread_spawn":{"parent_thread_id":"p","agent_path":"/root/currency_hunt"}}}}}
{"type":"response_item","payload":{"type":"message","role":"assistant","content":[{"type":"output_text","text":"None."}]}}`})
	if a.Sessions["child"].Title != "currency hunt" {
		t.Error(a.Listing("codex"))
	}
}

func TestCodexPollEndsTheCommandThatItAsksAfter(t *testing.T) {
	a := providertest.Load(t, Provider(), map[string]string{rolloutPath: codexHeader +
		`{"type":"response_item","payload":{"type":"function_call","name":"exec_command","call_id":"commit","arguments":"{}"}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"commit","output":"Chunk ID: 1\nProcess running with session ID 5\nOutput:\nlinting"}}
{"type":"response_item","payload":{"type":"function_call","name":"write_stdin","call_id":"poll","arguments":"{\"session_id\":5}"}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"poll","output":"Chunk ID: 2\nProcess exited with code 0\nOutput:\n[main abc1234] Descale"}}`})
	if end := a.One("abc1234"); end.CallID != "commit" || end.Status != record.OK || a.One("linting").Status != 0 {
		t.Error(a.Listing("codex"))
	}
}

func TestCodexFirstVersionsHaveNoEnvelope(t *testing.T) {
	a := providertest.Load(t, Provider(), map[string]string{rolloutPath: `{"id":"s","timestamp":"2025-08-01T10:00:00Z","instructions":null}
{"record_type":"state"}
{"type":"message","role":"user","content":[{"type":"input_text","text":"Hello"}]}`})
	if e := a.One("Hello"); e.Native != "s" || e.Time == 0 || len(a.Problems()) > 0 {
		t.Errorf("%+v, %v", e, a.Problems())
	}
}
