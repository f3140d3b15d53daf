package agents

import (
	"os"
	"strings"
	"testing"

	"ctx/engine/provider"
)

func TestManualListsEveryProvider(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/agents.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(manual), "\n| Id |")
	table, _, _ = strings.Cut(table, "\n\n")
	rows := map[string][]string{}
	for _, line := range strings.Split(table, "\n| `")[1:] {
		id, rest, _ := strings.Cut(line, "` |")
		rows[id] = strings.Split(rest, "|")
		if p := Named(id); p == nil || p.Name != id {
			t.Errorf("docs/agents.md lists %s, which is no provider", id)
		}
	}
	for _, p := range All() {
		cells := rows[p.Name]
		if len(cells) != 5 || strings.TrimSpace(cells[0]) != p.Title || strings.TrimSpace(cells[3]) == "" {
			t.Errorf("docs/agents.md needs a whole row for %s, %q", p.Name, p.Title)
			continue
		}
		p.Roots(provider.Env{Home: t.TempDir(), GOOS: "linux", Getenv: func(name string) string {
			if name != "" && !strings.HasPrefix(name, "XDG_") && !strings.Contains(cells[2], "`"+name+"`") {
				t.Errorf("docs/agents.md lacks %s's override %s", p.Name, name)
			}
			return ""
		}})
	}
}
