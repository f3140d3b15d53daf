package cursor

import (
	"testing"

	"ctx/engine/provider/providertest"
)

func TestCursorIDEGolden(t *testing.T) {
	home := t.TempDir()
	exec := providertest.LiveDatabase(t, home, ".config/Cursor/User/globalStorage/state.vscdb",
		`CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)`)
	for key, value := range map[string]string{
		"composerData:s":     `{"name":"Kettle","createdAt":1780000000000,"fullConversationHeadersOnly":[{"bubbleId":"z"},{"bubbleId":"y"},{"bubbleId":"x"}]}`,
		"composerData:draft": `{"conversation":[]}`,
		"composerData:old":   `{"subagentInfo":{"parentComposerId":"s"},"conversation":[{"type":1,"bubbleId":"b","text":"Inline"}]}`,
		"bubbleId:s:z":       `{"type":1,"text":"Fix it","createdAt":"2026-06-01T10:00:00Z"}`,
		"bubbleId:s:rewound": `{"type":2,"thinking":{"text":"A dead end."},"createdAt":"2026-06-01T10:00:01Z"}`,
		"bubbleId:s:y": `{"type":2,"createdAt":"2026-06-01T10:00:02Z","toolFormerData":{"name":"edit_file_v2","status":"completed",
"params":"{\"relativeWorkspacePath\":\"a.go\"}","result":"{\"beforeContentId\":\"composer.content.1\",\"afterContentId\":\"composer.content.2\"}"}}`,
		"bubbleId:s:x": `{"type":2,"toolFormerData":{"name":"run_terminal_cmd","toolCallId":"c","status":"completed",
"rawArgs":"{\"command\":\"make\"}","result":"{\"output\":\"no rule\",\"exitCodeV2\":2}"}}`,
		"composer.content.1": "a\nb\n", "composer.content.2": "a\nB\n",
	} {
		exec(`INSERT INTO cursorDiskKV VALUES (?, ?)`, key, value)
	}
	exec(`CREATE TABLE ItemTable (key, value); INSERT INTO ItemTable VALUES ('cursorAuth/accessToken', 'hush')`)
	const workspace = ".config/Cursor/User/workspaceStorage/1/"
	providertest.Write(t, home, workspace+"workspace.json", `{"folder":"vscode-remote://ssh-remote%2Bbox/w/my%20kettle"}`)
	providertest.LiveDatabase(t, home, workspace+"state.vscdb", `CREATE TABLE ItemTable (key, value);
			INSERT INTO ItemTable VALUES ('composer.composerData', '{"allComposers":[{"composerId":"s"}]}')`)
	providertest.Golden(t, "cursor-ide", providertest.New(t).Import(IDE(), home))
}
