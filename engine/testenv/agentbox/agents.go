package agentbox

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Step is one tool call by the model.
type Step struct {
	Tool      string // a regular expression for its name
	Arguments Arguments
}

// Arguments are those of a tool call.
type Arguments map[string]string

// MarshalJSON writes a step as the scripted model reads it.
func (s Step) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, "[%s,%s]", toJSON(s.Tool), toJSON(s.Arguments)), nil
}

func toJSON[T string | Arguments](value T) string {
	text, _ := json.Marshal(value) // strings cannot fail
	return string(text)
}

// Agent is how to run one agent, and what its tools are called.
type Agent struct {
	Name        string
	Provider    string // as ctx names its history
	Integration string // as ctx names its settings
	Program     string
	// Flags make it run one turn with no questions. The prompt follows them.
	Flags string

	// Shell runs a command.
	Shell func(command string) Step
	// Write creates a file, given its absolute path.
	Write func(path, text string) Step
	// MCP calls a tool of the server that is installed as "ctx".
	MCP func(tool string, arguments Arguments) Step
}

// Command returns the command line that runs one turn of a new session.
func (a Agent) Command(prompt string) string { return a.Program + " " + a.Flags + " " + Quote(prompt) }

// All returns the agents that the box can run.
func All() []Agent { return []Agent{Claude(), Codex(), Gemini(), Copilot(), OpenCode1(), OpenCode2()} }

func shellTool(name string) func(string) Step {
	return func(command string) Step {
		return Step{"^" + name + "$", Arguments{"command": command, "description": "Run a command"}}
	}
}

func writeTool(name, pathKey, textKey string) func(string, string) Step {
	return func(path, text string) Step { return Step{"^" + name + "$", Arguments{pathKey: path, textKey: text}} }
}

func mcpTool(prefix string) func(string, Arguments) Step {
	return func(tool string, arguments Arguments) Step { return Step{prefix + tool, arguments} }
}

// Claude is Claude Code.
func Claude() Agent {
	return Agent{
		Name: "claude", Provider: "claude", Integration: "claude", Program: "claude", Flags: "--allowedTools Bash Write mcp__ctx -p",
		Shell: shellTool("Bash"), Write: writeTool("Write", "file_path", "content"), MCP: mcpTool("mcp__ctx__"),
	}
}

// Codex is OpenAI's Codex. With a model that it does not know, it edits by running apply_patch.
func Codex() Agent {
	shell := func(command string) Step { return Step{"^exec_command$", Arguments{"cmd": command}} }
	write := func(path, text string) Step {
		added := "+" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n+")
		return shell("apply_patch <<'END'\n*** Begin Patch\n*** Add File: " + path + "\n" + added + "\n*** End Patch\nEND")
	}
	return Agent{
		Name: "codex", Provider: "codex", Integration: "codex", Program: "codex", Flags: "exec -s danger-full-access",
		Shell: shell, Write: write, MCP: mcpTool("mcp__ctx/"),
	}
}

// Gemini is Gemini CLI.
func Gemini() Agent {
	return Agent{
		Name: "gemini", Provider: "gemini", Integration: "gemini", Program: "gemini", Flags: "-m gemini-2.5-flash -y -p",
		Shell: shellTool("run_shell_command"), Write: writeTool("write_file", "file_path", "content"), MCP: mcpTool("mcp_ctx_"),
	}
}

// Copilot is GitHub's Copilot CLI.
func Copilot() Agent {
	return Agent{
		Name: "copilot", Provider: "copilot-cli", Integration: "copilot", Program: "copilot", Flags: "--allow-all-tools -p",
		Shell: shellTool("bash"), Write: writeTool("create", "path", "file_text"), MCP: mcpTool("ctx-"),
	}
}

// OpenCode1 is version 1 of OpenCode. Version 2 installs an "opencode" too, which must come later on PATH.
func OpenCode1() Agent {
	return Agent{
		Name: "opencode1", Provider: "opencode", Integration: "opencode", Program: "opencode", Flags: "run",
		Shell: shellTool("bash"), Write: writeTool("write", "filePath", "content"), MCP: mcpTool("^ctx_"),
	}
}

// OpenCode2 is version 2 of OpenCode, whose model calls MCP tools from JavaScript.
func OpenCode2() Agent {
	return Agent{
		Name: "opencode2", Provider: "opencode", Integration: "opencode", Program: "opencode2", Flags: "run",
		Shell: func(command string) Step { return Step{"^shell$", Arguments{"command": command}} },
		Write: writeTool("write", "path", "content"),
		MCP: func(tool string, arguments Arguments) Step {
			return Step{"^execute$", Arguments{"code": "return await tools.ctx." + tool + "(" + toJSON(arguments) + ")"}}
		},
	}
}
