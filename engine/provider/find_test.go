package provider_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ctx/engine/provider"
	"ctx/engine/provider/providertest"
)

func names(sources []provider.Source) string {
	var names []string
	for _, source := range sources {
		names = append(names, source.Provider.Name+":"+filepath.Base(source.Path))
	}
	return strings.Join(names, " ")
}

func TestFindTakesAnyRoot(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{".toy/chats/a.jsonl", ".toy/chats/b.jsonl.zst", "copy/c.jsonl", "copy/F.JSONL", "copy/d.txt", "copy/node_modules/e.jsonl"} {
		providertest.Write(t, home, name, lines("a"))
	}
	providertest.Write(t, home, "copy/other.jsonl", `{"other":1}`)
	for root, want := range map[string]string{
		"": "toy:a.jsonl toy:b.jsonl.zst", ".toy/chats": "toy:a.jsonl toy:b.jsonl.zst", "copy": "toy:F.JSONL toy:c.jsonl",
		"copy/d.txt": "toy:d.txt", "copy/other.jsonl": "toy:other.jsonl", "missing": "",
	} {
		if sources, err := toyLog().Find(filepath.Join(home, root)); err != nil || names(sources) != want {
			t.Errorf("in %q found %q, %v; want %q", root, names(sources), err, want)
		}
	}
}

func TestFindPassesPipesLoopsAndBadLinks(t *testing.T) {
	root := t.TempDir()
	chats := filepath.Dir(providertest.Write(t, root, "chats/a.jsonl", ""))
	elsewhere := filepath.Dir(providertest.Write(t, t.TempDir(), "b.jsonl", lines("b")))
	if err := exec.Command("mkfifo", filepath.Join(chats, "pipe.jsonl")).Run(); err != nil {
		t.Skip("no pipes here:", err)
	}
	for name, target := range map[string]string{"loop": root, "up": filepath.Dir(root), "moved": elsewhere, "dangling": "nowhere", "self": "self"} {
		if err := os.Symlink(target, filepath.Join(chats, name)); err != nil {
			t.Fatal(err)
		}
	}
	sources, err := toyLog().Find(root)
	if names(sources) != "toy:a.jsonl toy:b.jsonl" || err == nil || !strings.Contains(err.Error(), "self") {
		t.Errorf("found %q, %v", names(sources), err)
	}
	if _, err := toyLog().Find(filepath.Join(chats, "pipe.jsonl")); err == nil {
		t.Error("a pipe was taken for a source")
	}
}

func TestDetectPrefersAnAgentsOwnFolder(t *testing.T) {
	home, fork := t.TempDir(), toyLog()
	fork.Name, fork.Places = "fork", func(env provider.Env) []string { return []string{env.InHome(".fork")} }
	providertest.Write(t, home, ".fork/chats/a.jsonl", lines("a"))
	providertest.Write(t, home, "chats/b.jsonl", lines("b"))
	providertest.Write(t, home, "chats/c.jsonl", `{"other":1}`)
	if sources, err := provider.Detect([]*provider.Provider{toyLog(), fork}, home); err != nil || names(sources) != "fork:a.jsonl toy:b.jsonl" {
		t.Errorf("found %q, %v", names(sources), err)
	}
}

func BenchmarkFind(b *testing.B) {
	const files = 18_000
	root := b.TempDir()
	for i := range files {
		providertest.Write(b, root, fmt.Sprintf("%d/chats/%036d.jsonl", i%200, i), "")
	}
	for b.Loop() {
		if sources, _ := toyLog().Find(root); len(sources) != files {
			b.Fatal(len(sources))
		}
	}
}
