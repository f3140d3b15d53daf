package provider

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFindChangedAgreesWithFind(t *testing.T) {
	root := filepath.Join(t.TempDir(), "storage")
	at := func(name string) string { return filepath.Join(root, filepath.FromSlash(name)) }
	for _, name := range []string{"a/chats/1.log", "a/chats/1.meta", "a/cache/2.log", "b-wal/chats/3.log", "b-wal/chats/4.log"} {
		if err := os.MkdirAll(filepath.Dir(at(name)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(at(name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	p := &Provider{Narrow: []Narrowing{{Root: "storage", To: "*/chats"}}, Formats: []Format{{Files: []string{"*.log"}}}}
	expect := func(changed string, want ...string) {
		t.Helper()
		var got []string
		for _, src := range p.FindChanged(root, []string{at(changed)}) {
			got = append(got, filepath.Base(src.Path))
		}
		if !slices.Equal(got, want) {
			t.Errorf("a change of %s gave %v, want %v", changed, got, want)
		}
	}
	expect("a/chats/1.log", "1.log")
	expect("a/chats/1.log-wal", "1.log")
	expect("b-wal/chats", "3.log", "4.log")
	expect("b-wal", "1.log", "3.log", "4.log")
	expect("a/cache/2.log")
	expect("a/chats/1.meta")
	expect("../elsewhere")
	p.Formats[0].Beside = func(path string) []string { return []string{path[:len(path)-3] + "meta"} }
	expect("a/chats/1.meta", "1.log", "3.log", "4.log")

	if p.Skips(root, at("a")) || p.Skips(root, at("a/chats/old")) || !p.Skips(root, at("a/cache")) {
		t.Error("the wrong folders are skipped")
	}
}
