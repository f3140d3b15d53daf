package project

import "testing"

func TestRemoteSpellings(t *testing.T) {
	for _, url := range []string{"https://example.com/Acme/shop.git", "git@example.com:acme/shop", "ssh://git@example.com:22/acme/shop/", "https://me:pw@example.com/acme/shop"} {
		if got := Remote(url); got != "example.com/acme/shop" {
			t.Errorf("%s gave %s", url, got)
		}
	}
}

func TestFolderSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"c:/work/payroll": {
			`C:\Work\Payroll`, `c:\work\payroll\`, `\\?\C:\Work\Payroll`, "C:/Work/Payroll", "/c:/Work/Payroll",
			"/mnt/c/Work/Payroll", "/c/Work/Payroll", "/cygdrive/c/Work/Payroll", `\\wsl$\Ubuntu\mnt\c\Work\Payroll`,
		},
		"/home/dev/App":   {"/home/dev/App/", "/home/dev/x/../App", `\\wsl$\Ubuntu\home\dev\App`, `\\wsl.localhost\Debian\home\dev\App`, `\\?\UNC\wsl$\Ubuntu\home\dev\App`},
		"/server/share/x": {`\\Server\Share\x`, `\\?\UNC\server\share\X`},
		"/tmp/x":          {"/private/tmp/x"},
		"/mnt/data/X":     {"/mnt/data/X"},
		"":                {"", ".", "./", ".."},
	} {
		for _, spelling := range spellings {
			if got := Key(spelling); got != want {
				t.Errorf("%s gave %q, want %q", spelling, got, want)
			}
		}
	}
}

func TestWorktreeLayouts(t *testing.T) {
	for folder, want := range map[string]layout{
		"/src/shop/.claude/worktrees/a1/web":        {main: "/src/shop"},
		"/src/shop/.worktrees/dev/fix":              {main: "/src/shop"},
		"/src/shop.worktrees/feat/cart":             {main: "/src/shop"},
		"/src/shop-worktrees/cart":                  {main: "/src/shop"},
		"/home/dev/.codex/worktrees/3f2a/shop":      {name: "shop"},
		"/home/dev/.cursor/worktrees/shop/xyz":      {name: "shop"},
		"/home/dev/.worktrees/shop/cart":            {name: "shop"},
		"/Users/dev/.claude-worktrees/shop/calm":    {name: "shop"},
		"/Users/dev/conductor/workspaces/shop/lima": {name: "shop"},
		"/src/wt/shop/cart":                         {name: "shop"},
		"/src/worktrees":                            {},
		"/src/trees/oak":                            {},
	} {
		if got := layoutOf(folder); got != want {
			t.Errorf("%s gave %+v, want %+v", folder, got, want)
		}
	}
}

func TestALongPathIsShownByItsDrive(t *testing.T) {
	if got := FoldersOf([]Site{{Folder: Clean(`\\?\C:\Work`)}}); len(got) != 1 || got[0] != "C:/Work" {
		t.Errorf("got %q", got)
	}
}
