package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ctx/engine/provider"
	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

// oneLine joins a record that a test spreads over lines.
func oneLine(text string) string { return strings.ReplaceAll(text, "\n", "") + "\n" }

func TestCursorGolden(t *testing.T) {
	const folder = ".cursor/projects/gone-my-kettle/agent-transcripts/s/"
	const prompt = `{"role":"user","message":{"content":[{"type":"text","text":
"<timestamp>Monday, Jun 1, 2026, 3:30 PM (UTC+5:30)</timestamp>\n<attached_files>a.go</attached_files>\n<user_query>\nFix it\n</user_query>"}]}}`
	golden(t, "cursor", load(t, "cursor", map[string]string{
		folder + "s.jsonl": oneLine(prompt) + oneLine(`{"role":"assistant","message":{"content":[{"type":"text","text":"Fixing.\n\n[REDACTED]"},
{"type":"tool_use","name":"StrReplace","input":{"path":"/gone/my_kettle/src/a.go","old_string":"x","new_string":"y"}}]}}`) + `{"type":"turn_ended"}`,
		folder + "subagents/child.jsonl": oneLine(prompt),
	}))
}

func TestCursorFindsAFolderByItsSlug(t *testing.T) {
	top := t.TempDir()
	providertest.Write(t, top, "my/other/file", "")
	want := filepath.Dir(providertest.Write(t, top, "my-kettle.v2/src/file", ""))
	if got := slugIn(top, "my-kettle-v2-src"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestVSCodeLogGolden(t *testing.T) {
	const folder = ".config/Code/User/workspaceStorage/1/"
	log := `{"kind":0,"v":{"sessionId":"s","creationDate":1780000000000,"requests":[]}}
{"kind":2,"k":["requests"],"v":[{"requestId":"r0","timestamp":1780000001000,"message":{"text":"Taken back"},"response":[]}]}
{"kind":2,"k":["requests"],"i":0,"v":[{"requestId":"r1","timestamp":1780000002000,"message":{"text":"Fix it"},"response":[{"value":"Lo"}]}]}
{"kind":1,"k":["customTitle"],"v":"Kettle"}
{"kind":1,"k":["inputState","inputText"],"v":"never sent"}
{"kind":3,"k":["inputState"]}
` + oneLine(`{"kind":2,"k":["requests",0,"response"],"i":0,"v":[{"kind":"thinking","value":"Hmm."},{"value":"Look at "},
{"kind":"inlineReference","inlineReference":{"path":"/w/a.go"}},{"value":"."},{"kind":"toolInvocationSerialized","toolId":"run_in_terminal","toolCallId":"c",
"toolSpecificData":{"commandLine":{"original":"make"},"terminalCommandState":{"exitCode":2}}},{"value":"It fails."}]}`) +
		oneLine(`{"kind":1,"k":["requests",0,"result"],"v":{"metadata":{"toolCallRounds":[{"toolCalls":[{"id":"c__vscode-1","name":"run_in_terminal","arguments":"{\"command\":\"make\"}"}]}],
"toolCallResults":{"c__vscode-1":{"content":[{"value":{"node":{"children":[{"text":"no"},{"text":"rule","lineBreakBefore":true}]}}}]}}}}}`) +
		oneLine(`{"kind":2,"k":["requests"],"v":[{"requestId":"r2","timestamp":1780000003000,"message":{"text":"Edit it"},"isCanceled":true,
"response":[{"kind":"textEditGroup","uri":{"path":"/c:/w/a.go"},"edits":[[{"text":"one"}],[{"text":"\ntwo"}]]}]}]}`) + `{"kind":1,"k":["custom`
	a := load(t, "vscode-copilot", map[string]string{
		folder + "chatSessions/s.jsonl": log,
		folder + "chatSessions/s.json":  `{"requests":[{"message":{"text":"An older copy"}}]}`,
		folder + "workspace.json":       `{"folder":"file:///c%3A/w"}`,
	})
	golden(t, "vscode-copilot", a)
	if len(a.Problems()) > 0 {
		t.Error(a.Problems())
	}
}

func TestAntigravityGolden(t *testing.T) {
	const folder, at = ".gemini/antigravity-cli/", `"created_at":"2026-06-01T10:00:00Z"`
	golden(t, "antigravity", load(t, "antigravity", map[string]string{
		folder + "history.jsonl": `{"workspace":"/other","conversationId":"x"}` + "\n" + `{"workspace":"/w","conversationId":"s"}`,
		folder + "brain/s/.system_generated/logs/transcript.jsonl": oneLine(`{"step_index":0,"source":"USER_EXPLICIT","type":"USER_INPUT",`+at+`,
"content":"<USER_REQUEST>\nFix it\n</USER_REQUEST>\n<ADDITIONAL_METADATA>x</ADDITIONAL_METADATA>"}`) +
			oneLine(`{"step_index":1,"source":"MODEL","type":"PLANNER_RESPONSE",`+at+`,"tool_calls":[
{"name":"run_command","args":{"CommandLine":"\"make\"","WaitMsBeforeAsync":"10"}},{"name":"invoke_subagent","args":{"Task":"Help"}}]}`) +
			oneLine(`{"step_index":2,"source":"MODEL","type":"RUN_COMMAND","status":"DONE",`+at+`,"content":"Created At: x\n\n\tThe command failed with exit code: 2\n\tOutput:"}`) +
			oneLine(`{"step_index":3,"source":"MODEL","type":"INVOKE_SUBAGENT","status":"DONE",`+at+`,"content":"Created:\n{\"conversationId\": \"child\"}"}`) +
			oneLine(`{"step_index":4,"source":"MODEL","type":"PLANNER_RESPONSE",`+at+`,"content":"Done."}`),
	}))
}

func TestCoworkTakesItsFolderAndTitleFromTheManifest(t *testing.T) {
	const folder = ".config/Claude/local-agent-mode-sessions/org/space/local_1"
	const line = `{"type":"user","uuid":"u","sessionId":"s","cwd":"/sessions/vm","message":{"content":"Fix it"}}` + "\n"
	a := load(t, "claude-cowork", map[string]string{
		folder + ".json":                               `{"title":"Kettle","userSelectedFolders":["/w"]}`,
		folder + "/.claude/projects/p/s.jsonl":         line,
		folder + "/outputs/.claude/projects/p/x.jsonl": line,
	})
	if s := a.Sessions["s"]; s.Title != "Kettle" || s.Cwd != "/w" || len(a.Cursors) != 1 {
		t.Errorf("%+v from %d files", s, len(a.Cursors))
	}
}

func TestOnlyChatsAreLookedAtInAnEditorsStorage(t *testing.T) {
	p, root := Named("vscode-copilot"), filepath.Join(t.TempDir(), "workspaceStorage")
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

func TestPlacesOnEachSystem(t *testing.T) {
	home := t.TempDir()
	providertest.Write(t, home, "Projects/kettle/"+aiderFile, "")
	providertest.Write(t, home, "elsewhere/"+aiderFile, "")
	providertest.Write(t, home, ".config/systemd/user/nanoclaw-v2-1.service", "[Service]\nWorkingDirectory=%h/bot\n")
	for _, c := range [][3]string{
		{"cursor-ide", "darwin", "Library/Application Support/Cursor/User/globalStorage/state.vscdb"},
		{"vscode-copilot", "windows", "AppData/Roaming/Code - Insiders/User/workspaceStorage"},
		{"claude-cowork", "windows", "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/local-agent-mode-sessions"},
		{"goose", "windows", "AppData/Roaming/Block/goose/data/sessions"},
		{"zed", "darwin", "Library/Application Support/Zed/threads/threads.db"},
		{"warp", "windows", "AppData/Local/warp/Warp/data/warp.sqlite"},
		{"aider", "linux", "Projects/kettle/" + aiderFile},
		{"aider", "linux", "elsewhere/" + aiderFile},
		{"nanoclaw", "linux", "bot/data/v2-sessions"},
	} {
		env := provider.Env{Home: home, GOOS: c[1], Cwd: filepath.Join(home, "elsewhere", "src")}
		if roots := Named(c[0]).Roots(env); !slices.Contains(roots, provider.Under(home, c[2])) {
			t.Errorf("%s on %s lacks %s: %v", c[0], c[1], c[2], roots)
		}
	}
}

func TestAmpKeepsWhatARewindTakesOut(t *testing.T) {
	home, a := t.TempDir(), providertest.New(t)
	for _, prompt := range []string{"kettle", "toaster"} {
		path := providertest.Write(t, home, "threads/T-1.json", `{"messages":[{"role":"user","content":"`+prompt+`"}]}`)
		a.Import(Named("amp"), home)
		if os.Remove(path) != nil {
			t.Fatal("cannot remove the thread")
		}
	}
	if a.One("kettle").Role != record.User || a.One("toaster").Native != "T-1" {
		t.Error(a.Listing("amp"))
	}
}

func TestCursorTextTranscript(t *testing.T) {
	a := load(t, "cursor", map[string]string{".cursor/projects/p/agent-transcripts/s.txt": "user:\n<user_query>\nRead it\n</user_query>\n\n" +
		"assistant:\n[Thinking] Hmm.\n[Tool call] Read\n  path: a.go\n\n[Tool result] Read\n\nassistant:\nDone.\n"})
	if a.One("Read it").Role != record.User || a.One("Hmm.").Type != record.Reasoning || a.One("a.go").Tool != "Read" || len(a.Events) != 4 {
		t.Error(a.Listing("cursor"))
	}
}
