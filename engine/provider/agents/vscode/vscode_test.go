package vscode

import (
	"path/filepath"
	"testing"

	"ctx/engine/provider/providertest"
)

func TestVSCodeLogGolden(t *testing.T) {
	const folder = ".config/Code/User/workspaceStorage/1/"
	log := `{"kind":0,"v":{"sessionId":"s","creationDate":1780000000000,"requests":[]}}
{"kind":2,"k":["requests"],"v":[{"requestId":"r0","timestamp":1780000001000,"message":{"text":"Taken back"},"response":[]}]}
{"kind":2,"k":["requests"],"i":0,"v":[{"requestId":"r1","timestamp":1780000002000,"message":{"text":"Fix it"},"response":[{"value":"Lo"}]}]}
{"kind":1,"k":["customTitle"],"v":"Kettle"}
{"kind":1,"k":["inputState","inputText"],"v":"never sent"}
{"kind":3,"k":["inputState"]}
` + providertest.OneLine(`{"kind":2,"k":["requests",0,"response"],"i":0,"v":[{"kind":"thinking","value":"Hmm."},{"value":"Look at "},
{"kind":"inlineReference","inlineReference":{"path":"/w/a.go"}},{"value":"."},{"kind":"toolInvocationSerialized","toolId":"run_in_terminal","toolCallId":"c",
"toolSpecificData":{"commandLine":{"original":"make"},"terminalCommandState":{"exitCode":2}}},{"value":"It fails."}]}`) +
		providertest.OneLine(`{"kind":1,"k":["requests",0,"result"],"v":{"metadata":{"toolCallRounds":[{"toolCalls":[{"id":"c__vscode-1","name":"run_in_terminal","arguments":"{\"command\":\"make\"}"}]}],
"toolCallResults":{"c__vscode-1":{"content":[{"value":{"node":{"children":[{"text":"no"},{"text":"rule","lineBreakBefore":true}]}}}]}}}}}`) +
		providertest.OneLine(`{"kind":2,"k":["requests"],"v":[{"requestId":"r2","timestamp":1780000003000,"message":{"text":"Edit it"},"isCanceled":true,
"response":[{"kind":"textEditGroup","uri":{"path":"/c:/w/a.go"},"edits":[[{"text":"one"}],[{"text":"\ntwo"}]]}]}]}`) + `{"kind":1,"k":["custom`
	a := providertest.Load(t, Provider(), map[string]string{
		folder + "chatSessions/s.jsonl": log,
		folder + "chatSessions/s.json":  `{"requests":[{"message":{"text":"An older copy"}}]}`,
		folder + "workspace.json":       `{"folder":"file:///c%3A/w"}`,
	})
	providertest.Golden(t, "vscode-copilot", a)
	if len(a.Problems()) > 0 {
		t.Error(a.Problems())
	}
}

func TestOnlyChatsAreLookedAtInAnEditorsStorage(t *testing.T) {
	p, root := Provider(), filepath.Join(t.TempDir(), "workspaceStorage")
	const chat = `{"responderUsername":"x","requests":[]}`
	want := providertest.Write(t, root, "1/chatSessions/s.json", chat)
	other := providertest.Write(t, root, "1/extension/s.json", chat)
	providertest.Write(t, root, "stray file", "")
	found, err := p.Find(root)
	found = append(found, p.FindChanged(root, []string{other, filepath.Join(root, "1")})...)
	if err != nil || len(found) != 2 || found[0].Path != want || found[1].Path != want {
		t.Errorf("found %v, %v", found, err)
	}
	if !p.Skips(root, filepath.Dir(other)) || p.Skips(root, filepath.Join(root, "2")) || p.Skips(root, root) {
		t.Error("the wrong folders are ignored")
	}
}

func TestCopilotsOwnTranscript(t *testing.T) {
	for _, user := range []string{".vscode-server/data/User", ".windsurf-server/data/User"} {
		workspace := user + "/workspaceStorage/ab/"
		a := providertest.Load(t, Provider(), map[string]string{
			workspace + "workspace.json": `{"folder":"file:///w"}`,
			workspace + "GitHub.copilot-chat/transcripts/s.jsonl": `{"type":"session.start","id":"0","data":{"sessionId":"s","vscodeVersion":"1.137.0"}}
{"type":"user.message","id":"1","data":{"content":"Why so slow?"}}
{"type":"assistant.message","id":"2","data":{"content":"Limescale.","toolRequests":[]}}
`,
		})
		if e := a.One("Why so slow?"); e.Native != "s" || e.Cwd != "/w" || len(a.Events) != 2 {
			t.Error(a.Listing("vscode-copilot"))
		}
	}
}
