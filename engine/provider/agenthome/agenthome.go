// Package agenthome says where agents keep their own files. It lists the folders
// that several parts of ctx look into: the readers, the integrations and the
// health checks. A folder that only one reader needs is in that reader's Places.
package agenthome

import (
	"cmp"
	"path/filepath"
	"strings"
)

// Folder is an agent's own folder, and the environment variable that moves it.
// Its paths are written with slashes.
type Folder struct {
	InHome     string // the default, in the user's home folder
	Variable   string // names another place; empty if the folder cannot be moved
	InVariable string // the folder's path in that place; empty if it is that place itself
}

// The agents' folders.
var (
	Claude = Folder{InHome: ".claude", Variable: "CLAUDE_CONFIG_DIR"}
	// ClaudeState holds .claude.json, which by default lies beside Claude's folder.
	ClaudeState = Folder{InHome: ".", Variable: "CLAUDE_CONFIG_DIR"}
	Codex       = Folder{InHome: ".codex", Variable: "CODEX_HOME"}
	Copilot     = Folder{InHome: ".copilot", Variable: "COPILOT_HOME"}
	Cursor      = Folder{InHome: ".cursor"}
	Gemini      = Folder{InHome: ".gemini", Variable: "GEMINI_CLI_HOME", InVariable: ".gemini"}
	Kiro        = Folder{InHome: ".kiro", Variable: "KIRO_HOME"}
	// OpenCodeConfig holds OpenCode's settings and skills, but not its history.
	OpenCodeConfig = Folder{InHome: ".config/opencode", Variable: "XDG_CONFIG_HOME", InVariable: "opencode"}
	Qwen           = Folder{InHome: ".qwen", Variable: "QWEN_HOME"}
)

// WithHistory returns the folders that hold an agent's history.
func WithHistory() []Folder { return []Folder{Claude, Codex, Copilot, Cursor, Gemini, Kiro, Qwen} }

// Default returns where the folder is unless it was moved, or "" if home is "".
func (f Folder) Default(home string) string { return under(home, f.InHome) }

// Moved returns where the variable puts the folder, or "" if it is unset. A
// leading "~" in its value stands for home. Getenv may be nil.
func (f Folder) Moved(home string, getenv func(string) string) string {
	if f.Variable == "" || getenv == nil {
		return ""
	}
	place := getenv(f.Variable)
	if place == "~" || strings.HasPrefix(place, "~/") {
		place = under(home, place[1:])
	}
	return under(place, f.InVariable)
}

// Current returns the folder that the agent uses in this environment.
func (f Folder) Current(home string, getenv func(string) string) string {
	return cmp.Or(f.Moved(home, getenv), f.Default(home))
}

func under(folder, path string) string {
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, filepath.FromSlash(path))
}
