// Package agents holds a provider for each coding agent whose history ctx reads.
//
// To add one, write a file with a function that returns its [provider.Provider],
// and list that in All. Its reader calls Session on the [provider.Output] and then
// Event, under keys that never change; [provider.Call], [provider.Result],
// [provider.Said] and [provider.Output.Blocks] build the events. It passes over
// the bookkeeping that it knows, and gives all else to Unknown. vibe.go (a log) and
// shelley.go (a database) are short models. A reader that needs several files
// has a folder, and what several readers need is in internal/.
//
// The tests hold every provider to the same rules. They find its samples by its
// name, in the shared data or in testdata/NAME/home.
package agents

import (
	"slices"
	"strings"
	"sync"

	"ctx/engine/internal/interchange"
	"ctx/engine/provider"
	"ctx/engine/provider/agents/aider"
	"ctx/engine/provider/agents/claude"
	"ctx/engine/provider/agents/cline"
	"ctx/engine/provider/agents/codex"
	"ctx/engine/provider/agents/copilot"
	"ctx/engine/provider/agents/cursor"
	"ctx/engine/provider/agents/gemini"
	"ctx/engine/provider/agents/kiro"
	"ctx/engine/provider/agents/opencode"
	"ctx/engine/provider/agents/pi"
	"ctx/engine/provider/agents/vscode"
	"ctx/engine/provider/agents/warp"
)

var registry struct {
	sync.Once
	providers []*provider.Provider
}

// All returns every provider. Where agents share a format, the one that made it
// comes first, and gets the files that nothing else tells apart.
func All() []*provider.Provider {
	registry.Do(func() {
		registry.providers = []*provider.Provider{
			claude.Provider(),
			codex.Provider(),
			opencode.Provider(),
			opencode.MiMo(),
			gemini.Provider(),
			pi.Provider(),
			copilot.Provider(),
			gemini.Qwen(),
			cline.Provider(),
			crush(),
			cursor.Provider(),
			cursor.IDE(),
			vscode.Provider(),
			antigravity(),
			claude.Cowork(),
			chatgptExport(),
			claudeExport(),
			droid(),
			claude.Qoder(),
			claude.NanoClaw(),
			goose(),
			zed(),
			warp.Provider(),
			kiro.Provider(),
			kiro.AmazonQ(),
			aider.Provider(),
			amp(),
			gemini.Tabnine(),
			pi.OhMyPi(),
			pi.OpenClaw(),
			cline.Roo(),
			cline.WithTasks(opencode.Kilo(), "kilocode.kilo-code"),
			hermes(),
			vibe(),
			firebender(),
			astrbot(),
			continueDev(),
			kimi(),
			grok(),
			deepseek(),
			openhands(),
			junie(),
			auggie(),
			codebuddy(),
			forge(),
			deepagents(),
			mux(),
			rovodev(),
			lingma(),
			shelley(),
			devin(),
			interchange.Provider(),
		}
	})
	return registry.providers
}

// Named returns the provider with that name or alias, in any case, or nil.
func Named(name string) *provider.Provider {
	name = strings.ToLower(name)
	for _, p := range All() {
		if p.Name == name || slices.Contains(p.Aliases, name) {
			return p
		}
	}
	return nil
}

// Detect returns the sources in a file or folder, each with the provider that it
// belongs to. The error names what could not be listed, and the sources are good
// even then.
func Detect(path string) ([]provider.Source, error) { return provider.Detect(All(), path) }
