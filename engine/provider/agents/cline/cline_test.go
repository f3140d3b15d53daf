package cline_test

import (
	"reflect"
	"strings"
	"testing"

	"ctx/engine/internal/tool"
	"ctx/engine/provider/agents"
	"ctx/engine/provider/agents/cline"
	"ctx/engine/provider/providertest"
)

const clineSample = `{"sessionId":"f","messages":[
{"id":"u1","role":"user","ts":1767261600000,"content":[{"type":"text","text":"<user_input mode=\"act\">Why is the kettle slow?</user_input>"}]},
{"id":"a1","role":"assistant","ts":1767348000000,"content":[{"type":"tool_use","id":"t1","name":"run_commands","input":{"commands":["ls",{"command":"descale","args":["a b"]}]}}]},
{"id":"r1","role":"user","ts":1767348001000,"content":[
 {"type":"tool_result","tool_use_id":"t1","content":[{"query":"ls","result":"kettle.go","success":true},{"query":"descale","result":"no vinegar","error":"Command exited with code 3","success":false}]},
 {"type":"tool_result","tool_use_id":"t2","name":"editor","content":"{\"query\":\"edit:a\",\"result\":\"\",\"error\":\"text not found\",\"success\":false}"}]}]}`

const taskSample = `[
{"role":"user","content":[{"type":"text","text":"<task>\nFix the kettle.\n</task>"},{"type":"text","text":"<environment_details>\n# Current Working Directory (/p) Files\n</environment_details>"}]},
{"role":"assistant","content":[{"type":"text","text":"<thinking>Limescale.</thinking>\nWriting a <b>page</b>.\n<write_to_file>\n<path>a.html</path>\n<content>\n<path>x</path>\n</content>\n</write_to_file>"}]},
{"role":"user","content":[{"type":"text","text":"[write_to_file for 'a.html'] Result:"},{"type":"text","text":"The user denied this operation and provided the following feedback:\n<feedback>\nDescale it.\n</feedback>"}]},
{"role":"assistant","content":"<execute_command>\n<command>descale</command>\n</execute_command>"},
{"role":"user","content":[{"type":"text","text":"[execute_command for 'descale'] Result:"},{"type":"text","text":"Command executed in terminal. Exit code: 3\nOutput:\n<feedback>no vinegar</feedback>"}]},
{"role":"assistant","content":[{"type":"tool_use","id":"t","name":"attempt_completion","input":{"result":"Buy vinegar."}}]},
{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","content":"<user_message>Thanks.</user_message>"}]}]`

func TestClineGolden(t *testing.T) {
	a := providertest.Load(t, cline.Provider(), map[string]string{
		".cline/data/sessions/f/f.messages.json":            clineSample,
		".cline/data/sessions/f/f.json":                     `{"session_id":"f","cwd":"/p","metadata":{"title":"Kettle","fork":{"forkedFromSessionId":"s","forkedAt":"2026-01-02T00:00:00Z"}}}`,
		".cline/data/tasks/1/api_conversation_history.json": taskSample,
		".cline/data/tasks/1/ui_messages.json":              `[{"ts":1767261600000,"conversationHistoryIndex":-1},{"ts":1767261605000,"conversationHistoryIndex":0}]`,
	})
	providertest.Golden(t, "cline", a)
	for phrase, want := range map[string]tool.Call{
		`"a b"`:    {Commands: []tool.Command{{Script: "ls"}, {Script: "descale 'a b'"}}},
		`"a.html"`: {Edits: []tool.Edit{{Kind: tool.Write, Path: "a.html", New: "<path>x</path>\n"}}},
	} {
		if call := a.One(phrase); !reflect.DeepEqual(tool.Parse(call.Tool, call.Arguments), want) {
			t.Errorf("%s gives %+v", call.Arguments, tool.Parse(call.Tool, call.Arguments))
		}
	}
	if time := a.One("Limescale.").Time; time != 1767261605000 {
		t.Errorf("the answer is dated %d", time)
	}
}

func TestRewoundTaskKeepsBothEndings(t *testing.T) {
	for name, extension := range map[string]string{"roo": "rooveterinaryinc.roo-cline", "kilo": "kilocode.kilo-code"} {
		path := "Library/Application Support/Cursor/User/globalStorage/" + extension + "/tasks/1/api_conversation_history.json"
		home, a := t.TempDir(), providertest.New(t)
		for _, content := range []string{taskSample, strings.Replace(taskSample, "Buy vinegar.", "Buy some lemons.", 1)} {
			providertest.Write(t, home, path, content)
			a.Import(agents.Named(name), home)
		}
		if a.One("Buy vinegar.").Key == a.One("Buy some lemons.").Key || a.Changed != 0 {
			t.Error(a.Listing(name))
		}
		if sources, _ := agents.Detect(home); len(sources) != 1 || sources[0].Provider.Name != name {
			t.Errorf("%s is detected as %v", name, sources)
		}
	}
}
