package integration

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"ctx/engine/provider"
	"ctx/engine/provider/agenthome"
	"ctx/segment/storage/vfs"
)

// agent is where one agent keeps a user's own servers and skills.
type agent struct {
	name, title string
	program     string // its command; empty if other programs have that name too
	home        string
	settings    string
	edit        editor
	skills      string
	otherSkills string // a second folder that it reads, where an earlier ctx put the skill
}

func agentsIn(env provider.Env) []agent {
	in := func(folder agenthome.Folder) string { return folder.Current(env.Home, env.Getenv) }
	join := filepath.Join
	claude, codex, gemini := in(agenthome.Claude), in(agenthome.Codex), in(agenthome.Gemini)
	opencode, cursor, copilot := in(agenthome.OpenCodeConfig), in(agenthome.Cursor), in(agenthome.Copilot)
	qwen, kiro := in(agenthome.Qwen), in(agenthome.Kiro)
	vscode, zed, goose, windsurf := systemConfig(env, "Code/User"), zedFolder(env), gooseFolder(env), windsurfFolder(env)
	shared := env.InHome(".agents/skills") // many agents read it
	servers := []string{"mcpServers"}
	return []agent{{
		name: "claude", title: "Claude Code", program: "claude", home: claude, skills: join(claude, "skills"),
		settings: join(in(agenthome.ClaudeState), ".claude.json"), edit: jsonEntry{parents: servers, kind: "stdio"}.edit,
	}, {
		name: "codex", title: "Codex", program: "codex", home: codex, skills: shared,
		settings: join(codex, "config.toml"), edit: editTOML,
	}, {
		name: "gemini", title: "Gemini CLI", program: "gemini", home: gemini,
		skills: join(filepath.Dir(gemini), ".agents", "skills"), otherSkills: join(gemini, "skills"), // its variable moves both
		settings: join(gemini, "settings.json"), edit: jsonEntry{parents: servers}.edit,
	}, {
		name: "opencode", title: "OpenCode", program: "opencode", home: opencode, skills: join(opencode, "skills"),
		settings: openCodeSettings(opencode), edit: editOpenCode,
	}, {
		name: "cursor", title: "Cursor", program: "cursor", home: cursor, skills: join(cursor, "skills"),
		settings: join(cursor, "mcp.json"), edit: jsonEntry{parents: servers, kind: "stdio", required: true}.edit,
	}, {
		name: "copilot", title: "Copilot CLI", home: copilot, skills: shared,
		settings: join(copilot, "mcp-config.json"), edit: jsonEntry{parents: servers, kind: "local", required: true, allTools: true}.edit,
	}, {
		name: "vscode", title: "VS Code", home: vscode, skills: shared,
		settings: join(vscode, "mcp.json"), edit: jsonEntry{parents: []string{"servers"}, kind: "stdio", required: true}.edit,
	}, {
		name: "qwen", title: "Qwen Code", program: "qwen", home: qwen, skills: shared,
		settings: join(qwen, "settings.json"), edit: jsonEntry{parents: servers}.edit,
	}, {
		name: "kiro", title: "Kiro", program: "kiro-cli", home: kiro, skills: join(kiro, "skills"),
		settings: join(kiro, "settings", "mcp.json"), edit: jsonEntry{parents: servers, required: true}.edit,
	}, {
		name: "zed", title: "Zed", home: zed, skills: shared,
		settings: join(zed, "settings.json"), edit: jsonEntry{parents: []string{"context_servers"}}.edit,
	}, {
		name: "goose", title: "Goose", home: goose, skills: shared,
		settings: join(goose, "config.yaml"), edit: editGoose,
	}, {
		name: "windsurf", title: "Windsurf", program: "windsurf", home: windsurf, skills: shared,
		settings: join(windsurf, "mcp_config.json"), edit: jsonEntry{parents: servers, required: true}.edit,
	}}
}

func (a agent) isPresent() bool {
	_, err := exec.LookPath(a.program)
	return err == nil || vfs.Exists(a.home) || vfs.Exists(a.settings)
}

// systemConfig returns a path in the system's own folder for settings.
func systemConfig(env provider.Env, path string) string {
	places := env.Config(path)
	slices.Reverse(places) // a variable's place comes after the default
	return cmp.Or(places...)
}

// unixConfig is systemConfig for a program that keeps Linux's place on macOS.
func unixConfig(env provider.Env, path, onWindows string) string {
	if env.GOOS == "windows" {
		return systemConfig(env, onWindows)
	}
	return cmp.Or(env.InVar("XDG_CONFIG_HOME", path), env.InHome(".config/"+path))
}

func zedFolder(env provider.Env) string {
	if env.GOOS == "darwin" { // where it ignores XDG_CONFIG_HOME
		return env.InHome(".config/zed")
	}
	return unixConfig(env, "zed", "Zed")
}

func gooseFolder(env provider.Env) string {
	return cmp.Or(env.InVar("GOOSE_PATH_ROOT", "config"), unixConfig(env, "goose", "Block/goose/config"))
}

// windsurfFolder picks the folder of Devin Desktop, as Windsurf is now called, unless there
// is none or our entry is in Windsurf's.
func windsurfFolder(env provider.Env) string {
	older, newer := env.InHome(".codeium/windsurf"), unixConfig(env, "devin", "devin")
	text, _ := os.ReadFile(filepath.Join(older, "mcp_config.json")) // if it is picked, trouble with it is reported later
	if !vfs.Exists(newer) || gjson.GetBytes(pretty.Spec(text), "mcpServers.ctx").Exists() {
		return older
	}
	return newer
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
