package gemini

import (
	"fmt"
	"strings"
	"testing"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

const chatPath = ".gemini/tmp/p/chats/session-1.jsonl"

func load(t *testing.T, lines ...string) *providertest.Archive {
	t.Helper()
	start := []string{
		`{"sessionId":"s","startTime":"2026-01-01T10:00:00Z"}`,
		`{"id":"u","type":"user","content":[{"text":"Why?"}]}`,
		`{"id":"a","type":"gemini","model":"m","content":"Lime"}`,
	}
	return providertest.LoadLines(t, Provider(), chatPath, append(start, lines...)...)
}

func TestAPatchAddsOnlyNewText(t *testing.T) {
	a := load(t,
		`{"$patch":{"updates":[{"id":"a","content":[{"text":"Lime"}],"toolCalls":[{"id":"t","result":"masked"}]}],"removeIds":["u"],"orderIds":["a"]}}`,
		`{"$patch":{"id":"a","content":[{"text":"Limescale."}]}}`,
		`{"$patch":{"updates":[{"id":"u","content":[{"text":"They asked why."}]}]}}`)
	if len(a.Events) != 3 || a.One("Lime").Text != "Limescale." || a.One("Lime").Model != "m" || !a.One("They asked").Flags.Has(record.Injected) {
		t.Error(a.Listing("gemini"))
	}
	providertest.WantTexts(t, a.Typed(), "Why?")
}

func TestACompressionDoublesNothing(t *testing.T) {
	a := load(t,
		`{"id":"n1","type":"user","content":[{"text":"<state_snapshot>A kettle.</state_snapshot>"}]}`,
		`{"id":"n2","type":"user","content":[{"text":"Why?"}]}`,
		`{"$patch":{"removeIds":["u","a"]}}`,
		`{"id":"u2","type":"user","content":[{"text":"User steering update:\n<user_input>\nHurry\n</user_input>\nInternal instruction: adapt."}]}`,
		`{"id":"u3","type":"user","content":[{"text":"Why?"}]}`)
	providertest.WantTexts(t, a.Typed(), "Why?", "Hurry", "Why?")
}

func TestRewinds(t *testing.T) {
	providertest.WantTexts(t, load(t, `{"id":"u2","type":"user","content":"Buy one."}`, `{"$rewindTo":"u2"}`).Abandoned(), "Buy one.")

	line := func(id, parent, kind string) string {
		return fmt.Sprintf(`{"uuid":%[1]q,"parentUuid":%[2]q,"sessionId":"s","type":%[3]q,"message":{"parts":[{"text":%[1]q}]}}`, id, parent, kind)
	}
	a := providertest.LoadLines(t, Qwen(), ".qwen/projects/p/chats/s.jsonl",
		line("1", "", "user"), line("2", "1", "assistant"), line("3", "2", "user"), line("4", "3", "assistant"),
		`{"uuid":"5","parentUuid":"2","sessionId":"s","type":"system","subtype":"rewind"}`, line("6", "5", "user"))
	providertest.WantTexts(t, a.Abandoned(), "3", "4")
}

func TestALargeOutputIsWhole(t *testing.T) {
	whole := "first\n" + strings.Repeat("middle\n", 100) + "last"
	const cut = "Output too large. Showing first 5 and last 4 characters. For full output see: /moved/tool-outputs/session-s/t.txt\n" +
		"<untrusted_context>\nOutput: first\n\n... [700 characters omitted] ...\n\nlast\nExit Code: 2\n</untrusted_context>"
	chat := func(displayed string) string {
		return `{"sessionId":"s","startTime":"2026-01-01T10:00:00Z"}` + "\n" + providertest.OneLine(fmt.Sprintf(`{"id":"a","type":"gemini","toolCalls":[
{"id":"t","name":"run_shell_command","resultDisplay":%q,"result":[{"functionResponse":{"name":"run_shell_command","response":{"output":%q}}}]}]}`, displayed, cut))
	}
	for name, files := range map[string]map[string]string{
		"from its file":   {chatPath: chat(""), ".gemini/tmp/p/tool-outputs/session-s/t.txt": "<untrusted_context>\nOutput: " + whole + "\nExit Code: 2\n</untrusted_context>"},
		"from the screen": {chatPath: chat(whole)},
	} {
		if e := providertest.Load(t, Provider(), files).One("first"); e.Text != whole || e.ExitCode != 2 || len(e.Omitted) > 0 {
			t.Errorf("%s: %+v", name, e)
		}
	}
	if e := providertest.Load(t, Provider(), map[string]string{chatPath: chat("")}).One("first"); !e.Lacks(record.OutputGone) {
		t.Errorf("%+v passes for whole", e)
	}
}
