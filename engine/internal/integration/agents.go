package integration

import (
	"bytes"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"ctx/engine/provider/agenthome"
	"ctx/segment/storage/vfs"
)

// agent is where one agent keeps a user's own servers and skills.
type agent struct {
	name, title string // name is also its command
	home        string
	settings    string
	skills      string
	edit        editor
}

func agentsIn(home string) []agent {
	in := func(folder agenthome.Folder) string { return folder.Current(home, os.Getenv) }
	claude, codex, gemini := in(agenthome.Claude), in(agenthome.Codex), in(agenthome.Gemini)
	opencode, cursor := in(agenthome.OpenCodeConfig), in(agenthome.Cursor)
	servers := []string{"mcpServers"}
	return []agent{
		{"claude", "Claude Code", claude, filepath.Join(in(agenthome.ClaudeState), ".claude.json"), filepath.Join(claude, "skills"), jsonEntry{parents: servers, kind: "stdio"}.edit},
		{"codex", "Codex", codex, filepath.Join(codex, "config.toml"), filepath.Join(home, ".agents", "skills"), editTOML},
		{"gemini", "Gemini CLI", gemini, filepath.Join(gemini, "settings.json"), filepath.Join(gemini, "skills"), jsonEntry{parents: servers}.edit},
		{"opencode", "OpenCode", opencode, openCodeSettings(opencode), filepath.Join(opencode, "skills"), editOpenCode},
		{"cursor", "Cursor", cursor, filepath.Join(cursor, "mcp.json"), filepath.Join(cursor, "skills"), jsonEntry{parents: servers, kind: "stdio", required: true}.edit},
	}
}

func (a agent) isPresent() bool {
	_, err := exec.LookPath(a.name)
	return err == nil || vfs.Exists(a.home) || vfs.Exists(a.settings)
}

// openCodeSettings picks one of the two files that OpenCode merges: that which has our entry, if any.
func openCodeSettings(folder string) string {
	plain := filepath.Join(folder, "opencode.json")
	text, _ := os.ReadFile(plain) // if it is picked, trouble with it is reported later
	if mcp := gjson.GetBytes(pretty.Spec(text), "mcp"); mcp.Get("ctx").Exists() || mcp.Get("servers.ctx").Exists() || !vfs.Exists(plain+"c") {
		return plain
	}
	return plain + "c"
}

// editOpenCode follows the file: version 2 puts servers one level further down, and also reads version 1's form.
func editOpenCode(text []byte, command []string) ([]byte, error) {
	entry := jsonEntry{parents: []string{"mcp"}, kind: "local", oneList: true}
	if mcp := gjson.GetBytes(pretty.Spec(text), "mcp"); mcp.Get("servers").IsObject() && !mcp.Get("servers.type").Exists() && !mcp.Get("ctx").Exists() {
		entry.parents = append(entry.parents, "servers")
	}
	return entry.edit(text, command)
}

//go:embed SKILL.md
var skill []byte

func editSkill(text []byte, command []string) ([]byte, error) {
	switch {
	case len(text) > 0 && !bytes.Contains(text, []byte("<!-- Written by `ctx integrations install`")):
		return nil, errForeign
	case command == nil:
		return nil, nil
	default:
		return skill, nil
	}
}
