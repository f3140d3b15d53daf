package agents

import (
	"slices"
	"testing"

	"ctx/engine/provider"
	"ctx/engine/provider/providertest"
)

func TestRovodevSettingsMoveItsSessions(t *testing.T) {
	home := t.TempDir()
	providertest.Write(t, home, ".rovodev/config.yml", "version: 1\r\nsessions:\r\n  # Where they go\r\n  persistenceDir: '~/kept'\r\n")
	if roots := Named("rovodev").Roots(provider.Env{Home: home}); !slices.Contains(roots, provider.Under(home, "kept")) {
		t.Error(roots)
	}
}
