package codex

import (
	"fmt"
	"strings"
	"testing"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

func load(t *testing.T, lines ...string) *providertest.Archive {
	t.Helper()
	return providertest.LoadLines(t, Provider(), rolloutPath, append([]string{meta(""), logged("turn_context", `{"model":"m"}`)}, lines...)...)
}

func logged(kind, payload string) string {
	return fmt.Sprintf(`{"timestamp":"2026-01-01T10:00:00Z","type":%q,"payload":%s}`, kind, payload)
}

func meta(more string) string { return logged("session_meta", `{"id":"s"`+more+`}`) }

func said(role, text string) string {
	return logged("response_item", fmt.Sprintf(`{"type":"message","role":%q,"content":[{"type":"text","text":%q}]}`, role, text))
}

// counted returns a count for a thread that has had some replies, each of 10 new tokens, 100 cached and 1 of output.
func counted(replies int) string {
	usage := func(n int) string {
		return fmt.Sprintf(`{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d}`, 110*n, 100*n, n)
	}
	return logged("event_msg", `{"type":"token_count","info":{"total_token_usage":`+usage(replies)+`,"last_token_usage":`+usage(1)+`}}`)
}

func TestEachReplyCountsOnce(t *testing.T) {
	one, two := said("assistant", "One"), said("assistant", "Two")
	recorded := logged("token_usage_record", `{"thread_id":"s","usage":{"input_tokens":110,"cached_input_tokens":100,"output_tokens":1}}`)
	ended := logged("event_msg", `{"type":"task_complete"}`)
	for name, lines := range map[string][]string{
		"recorded too":         {one, recorded, counted(1), two, recorded, ended, counted(2)},
		"only recorded":        {one, recorded, two, recorded, ended},
		"repeated":             {one, counted(1), counted(1), said("user", "More"), counted(1), two, counted(2)},
		"before its reply":     {counted(1), one, counted(2), two},
		"with no reply":        {one, counted(1), counted(2)},
		"a total that fell":    {one, counted(9), two, counted(1)},
		"inherited":            {logged("session_meta", `{"id":"parent"}`), said("assistant", "Copied"), counted(1), meta(""), one, counted(2), two, counted(3)},
		"going on from a file": {meta(`,"history_base":{"thread_id":"parent"}`), counted(5), one, counted(6), two, counted(7)},
	} {
		t.Run(name, func(t *testing.T) {
			a := load(t, lines...)
			if want := (record.Tokens{Input: 20, Output: 2, CacheRead: 200}); a.Tokens() != want || a.One("One").Model != "m" {
				t.Errorf("got %+v, and %+v", a.Tokens(), a.One("One"))
			}
		})
	}
}

func TestRollbacksAddUp(t *testing.T) {
	back := logged("event_msg", `{"type":"thread_rolled_back","num_turns":1}`)
	a := load(t, said("user", "First"), said("user", "Second"), said("assistant", "Two"), said("user", "Third"), back, back, said("user", "Fourth"))
	providertest.WantTexts(t, a.Abandoned(), "Second", "Two", "Third")
}

func TestARevertGoesOnInAnotherFile(t *testing.T) {
	kept := meta("") + "\n" + said("user", "First") + "\n"
	later := meta(fmt.Sprintf(`,"history_base":{"thread_id":"s","end_byte_offset":%d}`, len(kept))) + "\n" + said("user", "Third")
	a := providertest.Load(t, Provider(), map[string]string{
		".codex/sessions/2026/01/01/rollout-x-s.jsonl":      kept + said("user", "Second") + "\n" + said("assistant", "Two"),
		".codex/sessions/2026/01/02/rollout-y-s_next.jsonl": strings.ReplaceAll(later, "01-01", "01-02"),
	})
	providertest.WantTexts(t, a.Abandoned(), "Second", "Two")
}

func TestWhoSpoke(t *testing.T) {
	const goal, element = `{"type":"thread_goal_updated","goal":{"objective":"Descale"}}`, "<my_task>Boil</my_task>"
	shown := logged("event_msg", `{"type":"user_message","message":"`+element+`"}`)
	for name, c := range map[string]struct{ lines, want []string }{
		"files before a request":    {[]string{said("user", "\n# Files mentioned:\n\n## a.png\n\n## My request:\nBoil\n")}, []string{"Boil"}},
		"an element before one":     {[]string{said("user", "<in-app-browser a=\"b\">\n# x\n</in-app-browser>\n\n## My request for Codex:\nBoil")}, []string{"Boil"}},
		"the person's own heading":  {[]string{said("user", "Hello\n## My request:\nBoil")}, []string{"Hello\n## My request:\nBoil"}},
		"an unknown wrapper":        {[]string{said("user", `<codex_internal_context source="goal">Go on</codex_internal_context>`)}, nil},
		"an element that was shown": {[]string{said("user", element), shown}, []string{element}},
		"and was shown first":       {[]string{shown, said("user", element)}, []string{element}},
		"a goal":                    {[]string{logged("event_msg", goal), logged("event_msg", goal)}, []string{"Descale"}},
		"the model's goal":          {[]string{logged("response_item", `{"type":"function_call","name":"create_goal","call_id":"c"}`), logged("event_msg", goal)}, nil},
	} {
		t.Run(name, func(t *testing.T) { providertest.WantTexts(t, load(t, c.lines...).Typed(), c.want...) })
	}
}

func program(id, source string) string {
	return logged("response_item", fmt.Sprintf(`{"type":"custom_tool_call","name":"exec","call_id":%q,"input":%q}`, id, source))
}

func printed(id, state, text string) string {
	return logged("response_item", fmt.Sprintf(`{"type":"custom_tool_call_output","call_id":%q,
"output":[{"type":"input_text","text":"Script %s\nWall time 1 seconds\nOutput:\n"},{"type":"input_text","text":%q}]}`, id, state, text))
}

func TestAProgramHasItsCommandsOutput(t *testing.T) {
	const run = `text(await tools.exec_command({cmd: "descale"}))`
	const failed = `{"chunk_id":"a","wall_time_seconds":1,"exit_code":3,"output":"no\nvinegar"}`
	for name, lines := range map[string][]string{
		"at once":   {printed("c", "completed", failed)},
		"in a list": {printed("c", "completed", "["+failed+"]")},
		"from a poll": {
			printed("c", "completed", `{"session_id":7,"output":""}`),
			program("poll", `text(await tools.write_stdin({session_id: 7}))`), printed("poll", "completed", failed),
		},
		"from a wait": {
			printed("c", "running with cell ID 2", ""),
			logged("response_item", `{"type":"function_call","name":"wait","call_id":"w","arguments":"{\"cell_id\":\"2\"}"}`), printed("w", "completed", failed),
		},
	} {
		t.Run(name, func(t *testing.T) {
			if e := load(t, append([]string{program("c", run)}, lines...)...).One("vinegar"); e.Text != "no\nvinegar" || e.ExitCode != 3 || e.CallID != "c" {
				t.Errorf("%+v", e)
			}
		})
	}
}
