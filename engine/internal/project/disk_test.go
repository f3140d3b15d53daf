package project

import (
	"os"
	"path/filepath"
	"testing"

	"ctx/engine/record"
)

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	dir, _ = filepath.EvalSymlinks(t.TempDir())
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Clean(dir)
}

func TestWhatTheDiskShows(t *testing.T) {
	remote := func(name, url string) string { return "[remote \"" + name + "\"]\n\turl = " + url + "\n" }
	dir := writeFiles(t, map[string]string{
		".git/config":                     "",
		"shop/.git/config":                remote("lib", "git@example.com:x/lib") + remote("origin", "git@example.com:acme/shop.git") + remote("mine", "https://example.com/me/shop") + "[broken",
		"shop/.git/worktrees/w/commondir": "../..\n",
		"shop/sub/file":                   "",
		"tree/.git":                       "gitdir: ../shop/.git/worktrees/w\n",
		"copy/.git/config":                remote("origin", "../shop"),
		"plain/file":                      "",
	})
	const fork = "example.com/me/shop"
	disk := Disk{Home: dir}
	for name, want := range map[string]record.Place{
		"shop/sub":  {Checkout: dir + "/shop", Remote: shop, Also: fork, Flags: record.InRepository},
		"shop/gone": {Checkout: dir + "/shop", Remote: shop, Also: fork, Flags: record.InRepository},
		"tree":      {Checkout: dir + "/tree", Main: dir + "/shop", Remote: shop, Also: fork, Flags: record.InRepository},
		"copy":      {Checkout: dir + "/copy", Main: dir + "/shop", Remote: shop, Flags: record.InRepository},
		"plain":     {Flags: record.PlainFolder}, // although the home is a checkout
		"gone":      {},
	} {
		want.Folder = dir + "/" + name
		if got := disk.Look(want.Folder); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestAMarkFollowsARenameAndNoCopy(t *testing.T) {
	dir := writeFiles(t, map[string]string{"a/.git/description": "x", "b/.git/description": "x"})
	a, b := new(Disk).Look(dir+"/a").Mark, new(Disk).Look(dir+"/b").Mark
	if err := os.Rename(dir+"/a", dir+"/c"); err != nil {
		t.Fatal(err)
	}
	if c := new(Disk).Look(dir + "/c").Mark; a == 0 || a == b || c != a {
		t.Errorf("marks: %d, %d, and %d after the rename", a, b, c)
	}
}
