package project

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestRemoteSpellings(t *testing.T) {
	for _, url := range []string{"https://example.com/Acme/shop.git", "git@example.com:acme/shop", "ssh://git@example.com:22/acme/shop/", "https://me:pw@example.com/acme/shop"} {
		if got := Remote(url); got != "example.com/acme/shop" {
			t.Errorf("%s gave %s", url, got)
		}
	}
}

func TestAProjectSpansWorktreesAndClones(t *testing.T) {
	dir := t.TempDir()
	const config = "[remote \"origin\"]\n\turl = git@example.com:acme/shop.git\n"
	for name, text := range map[string]string{
		"shop/.git/config": config, "shop/.git/worktrees/w/commondir": "../..\n", "shop/sub/file": "",
		"tree/.git": "gitdir: ../shop/.git/worktrees/w\n", "clone/.git/config": config, "shopping/.git/config": "",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal(name, err)
		}
	}
	local := func(name string) Place { return PlaceOf(filepath.Join(dir, name), "") }
	want := []Place{local("shop/sub"), local("tree"), local("clone"), PlaceOf(`C:\gone`, "https://example.com/acme/shop"), PlaceOf(`C:\gone\web`, "")}
	all := append(slices.Clone(want), local("shopping"), PlaceOf("/other", "https://example.com/acme/site"))
	for _, from := range []string{"shop", "shop/sub", "tree", "clone"} {
		if got := At(all, filepath.Join(dir, from)); !slices.Equal(got, want) {
			t.Errorf("from %s: %v", from, got)
		}
	}
	if got := Named(all, "acme/shop"); !slices.Equal(got, want) {
		t.Errorf("by name: %v", got)
	}
}

func TestRepositoriesThatSharedAFolderStayApart(t *testing.T) {
	const shop, site = "example.com/acme/shop", "example.com/acme/site"
	all := []Place{{"/gone/app", shop}, {"", shop}, {"/gone/app", site}, {"", site}, {"/gone/site", site}, {}}
	if got := Named(all, "shop"); !slices.Equal(got, all[:2]) {
		t.Errorf("by name: %v", got)
	}
	if got := At(all, "/gone/site"); !slices.Equal(got, all[2:5]) {
		t.Errorf("by folder: %v", got)
	}
}

func TestTheOriginIsTheRemoteOrElseTheFirst(t *testing.T) {
	const a, b, origin = "[remote \"a\"]\n\turl = x\n", "[remote \"b\"]\n\turl = y\n", "[Remote \"origin\"]\n\tURL = o\n"
	for settings, want := range map[string]string{"[core]\n\tbare\n": "", a + b: "x", a + origin + b: "o", origin + "[broken": "o"} {
		if got := remoteIn([]byte(settings)); got != want {
			t.Errorf("%q gave %q, want %q", settings, got, want)
		}
	}
}
