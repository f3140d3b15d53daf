// Package agents holds a provider for each coding agent whose history ctx reads.
//
// To add one, write a file with a function that returns its [provider.Provider],
// and list that in All. Its reader calls Session on the [provider.Output] and then
// Event, under keys that never change; [provider.Call], [provider.Result],
// [provider.Said] and [provider.Output.Blocks] build the events. It passes over
// the bookkeeping that it knows, and gives all else to Unknown. vibe.go (a log) and
// shelley.go (a database) are short models. What several readers need is in shared_*.go.
//
// The tests hold every provider to the same rules. They find its samples by its
// name, in the shared data or in testdata/NAME/home.
package agents

import (
	"slices"
	"sync"

	"ctx/engine/internal/interchange"
	"ctx/engine/provider"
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
			claude(),
			codex(),
			opencode(),
			mimocode(),
			gemini(),
			pi(),
			copilot(),
			qwen(),
			cline(),
			crush(),
			cursor(),
			cursorIDE(),
			vscodeCopilot(),
			antigravity(),
			claudeCowork(),
			chatgptExport(),
			claudeExport(),
			droid(),
			qoder(),
			nanoclaw(),
			goose(),
			zed(),
			warp(),
			kiro(),
			amazonQ(),
			aider(),
			amp(),
			tabnine(),
			omp(),
			openclaw(),
			roo(),
			withTasks(kilo(), "kilocode.kilo-code"),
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
			interchange.Provider(),
		}
	})
	return registry.providers
}

// Named returns the provider with that name or alias, or nil.
func Named(name string) *provider.Provider {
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
