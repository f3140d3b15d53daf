package integration

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ctx/engine/provider"
	"ctx/segment/storage/vfs"
)

func envOf(home, goos string, variables map[string]string) provider.Env {
	return provider.Env{Home: home, GOOS: goos, Getenv: func(name string) string { return variables[name] }}
}

func settingsOf(env provider.Env, name string) string {
	all := agentsIn(env)
	return filepath.ToSlash(all[slices.IndexFunc(all, func(a agent) bool { return a.name == name })].settings)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestSettingsOnEachSystem(t *testing.T) {
	variables := map[string]string{"XDG_CONFIG_HOME": "/x", "APPDATA": "/a"}
	for _, c := range [][4]string{ // on Linux, macOS and Windows
		{"vscode", "/x/Code/User/mcp.json", "/h/Library/Application Support/Code/User/mcp.json", "/a/Code/User/mcp.json"},
		{"zed", "/x/zed/settings.json", "/h/.config/zed/settings.json", "/a/Zed/settings.json"},
		{"goose", "/x/goose/config.yaml", "/x/goose/config.yaml", "/a/Block/goose/config/config.yaml"},
	} {
		for i, goos := range []string{"linux", "darwin", "windows"} {
			if got := settingsOf(envOf("/h", goos, variables), c[0]); got != c[i+1] {
				t.Errorf("%s on %s: %s", c[0], goos, got)
			}
		}
	}
}

func TestWindsurfsEntryIsFoundUnderEitherName(t *testing.T) {
	env := envOf(t.TempDir(), "linux", nil)
	expect := func(folder string) {
		t.Helper()
		if got := settingsOf(env, "windsurf"); !strings.HasSuffix(got, folder+"/mcp_config.json") {
			t.Errorf("picked %s", got)
		}
	}
	expect(".codeium/windsurf")
	write(t, env.InHome(".config/devin/config.json"), "{}")
	expect(".config/devin")
	write(t, env.InHome(".codeium/windsurf/mcp_config.json"), apply(t, stdio, "", serve))
	expect(".codeium/windsurf")
}

func TestGeminiGetsTheSkillOnce(t *testing.T) {
	for name, c := range map[string]struct {
		text  string
		stays bool
	}{"ours": {string(skill), false}, "edited": {"my own", true}} {
		env := envOf(t.TempDir(), "linux", nil)
		second := env.InHome(".gemini/skills/ctx/SKILL.md")
		write(t, second, c.text)
		results, err := run(t.Context(), Request{Verb: Install, Kinds: []string{Skills}, Agents: []string{"codex", "gemini"}, Command: serve}, agentsIn(env))
		if err != nil || len(results) != 2 || results[0].Path != results[1].Path || results[1].State != Installed || !results[1].Changed {
			t.Errorf("%s: %+v, %v", name, results, err)
		}
		if vfs.Exists(second) != c.stays || !vfs.Exists(results[0].Path) {
			t.Errorf("%s: the wrong files are left", name)
		}
	}
}

func TestALinkedSkillsFolderKeepsTheSkill(t *testing.T) {
	env := envOf(t.TempDir(), "linux", nil)
	write(t, env.InHome(".gemini/settings.json"), "{}")
	write(t, env.InHome(".agents/skills/other/SKILL.md"), "")
	if err := os.Symlink(env.InHome(".agents/skills"), env.InHome(".gemini/skills")); err != nil {
		t.Skip(err)
	}
	results, err := run(t.Context(), Request{Verb: Install, Agents: []string{"gemini"}, Command: serve}, agentsIn(env))
	if err != nil || !vfs.Exists(results[1].Path) {
		t.Errorf("%+v, %v", results, err)
	}
}

// Goose writes its settings again in its own style, with the user's additions.
func TestGoosesOwnStyleIsUpdatedInPlace(t *testing.T) {
	const before = "extensions:\n  ctx:\n    enabled: false\n    cmd: ctx\n    args:\n    - mcp\n    - serve\n    envs: {}\n  # mine\n  other:\n    cmd: x\nGOOSE_MODE: auto\n"
	want := strings.Replace(before, "cmd: ctx\n    args:\n    - mcp\n    - serve", "cmd: \"/opt/ctx\"\n    args: "+list(moved[1:]), 1)
	if got := apply(t, editGoose, before, moved); got != want {
		t.Error(got)
	}
	if got := apply(t, editGoose, before, nil); got != "extensions:\n  # mine\n  other:\n    cmd: x\nGOOSE_MODE: auto\n" {
		t.Error(got)
	}
}
