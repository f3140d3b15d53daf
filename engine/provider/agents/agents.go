// Package agents holds a provider for each coding agent whose history ctx reads.
//
// To add one, write a function that returns its [provider.Provider] and list it
// in All. The tests find its samples by its name.
package agents

import (
	"slices"
	"sync"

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
			kilo(),
			mimocode(),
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
