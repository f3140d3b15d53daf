package agents

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ctx/engine/provider"
	"ctx/engine/provider/providertest"
	"ctx/engine/record"
	"ctx/engine/testenv"
	"ctx/segment/storage/vfs"
)

// ownSample returns a provider's sample in testdata/NAME, which is made up.
func ownSample(p *provider.Provider) (sample providertest.Sample, exists bool) {
	folder := filepath.Join("testdata", p.Name)
	sample = providertest.Sample{Home: filepath.Join(folder, "home"), Truth: filepath.Join(folder, "expect.json")}
	return sample, vfs.Exists(sample.Home)
}

func TestEveryProviderKeepsTheRules(t *testing.T) {
	for _, p := range All() {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			own, hasOwn := ownSample(p)
			if hasOwn {
				t.Run("testdata", func(t *testing.T) { providertest.Check(t, p, All(), own) })
			}
			t.Run("shared", func(t *testing.T) {
				samples := providertest.Samples(t, p.Name)
				if len(samples) == 0 && !hasOwn {
					t.Errorf("no sample: add testdata/%s/home and its expect.json", p.Name)
				}
				for _, sample := range samples {
					t.Run(filepath.Base(filepath.Dir(sample.Truth)), func(t *testing.T) { providertest.Check(t, p, All(), sample) })
				}
			})
		})
	}
}

func TestEveryNameLeadsToItsProvider(t *testing.T) {
	for _, p := range All() {
		for _, name := range append([]string{p.Name}, p.Aliases...) {
			if Named(name) != p {
				t.Errorf("%q does not name %s", name, p.Title)
			}
		}
	}
	if Named("nobody") != nil {
		t.Error("an unknown name has a provider")
	}
}

func TestPublicArchiveHasNoProblems(t *testing.T) {
	t.Parallel()
	home := testenv.Unpack(t, "data", "public-histories.tar.zst")
	sources, err := Detect(home)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]int{}
	for _, source := range sources {
		files[source.Provider.Name]++
		a := providertest.New(t)
		a.Read(source)
		if len(a.Problems()) > 0 {
			t.Errorf("%s: %v", source.Path, a.Problems())
		}
	}
	for name, want := range map[string]int{"claude": 160, "codex": 52, "opencode": 9, "gemini": 10, "pi": 3} {
		if files[name] != want {
			t.Errorf("%s has %d files, want %d", name, files[name], want)
		}
	}
}

func TestRootsAreDefaultsAndOverrides(t *testing.T) {
	variables := map[string]string{"CLAUDE_CONFIG_DIR": "~/work", "CODEX_HOME": "/c", "OPENCODE_DB": "mine.db"}
	env := provider.Env{Home: "/h", GOOS: "linux", Getenv: func(name string) string { return variables[name] }}
	for name, wanted := range map[string][]string{
		"claude":   {"/h/.claude/projects", "/h/work/projects"},
		"codex":    {"/h/.codex/sessions", "/c/sessions", "/c/archived_sessions", "/c/session_index.jsonl"},
		"opencode": {"/h/.local/share/opencode/opencode.db", "/h/.local/share/opencode/mine.db"},
	} {
		for _, want := range wanted {
			if roots := Named(name).Roots(env); !slices.Contains(roots, filepath.FromSlash(want)) {
				t.Errorf("%s lacks %s: %v", name, want, roots)
			}
		}
	}
}

func TestResume(t *testing.T) {
	for want, session := range map[string]record.Session{
		"claude --resume s": {Native: "s", Parent: "p", Relation: record.Fork},
		"claude --resume p": {Native: "s", Parent: "p", Relation: record.Subagent},
		"":                  {Native: "--help"},
	} {
		if got := strings.Join(Named("claude").Resume(&session), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// FuzzReaders gives any bytes to every format but the databases.
func FuzzReaders(f *testing.F) {
	for _, seed := range []string{
		chatgptSample, claudeExportSample, `{"kind":2,"k":["requests",-1,{}],"i":-1,"v":7}`, "# aider chat started at x\n> \n>\n#### ",
		"\x00\x00{}", "\xff\xfe{", `[{"type":[]}]`,
		`{"type":"user","message":{"content":[{"type":"tool_result","content":"<persisted-output>"},7,null]}}`,
		`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"McpToolCall"}}}`,
	} {
		f.Add(seed)
	}
	err := filepath.WalkDir("testdata", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.Contains(filepath.Ext(path), "json") || entry.Name() == "expect.json" {
			return err
		}
		content, err := os.ReadFile(path)
		f.Add(string(content))
		return err
	})
	if err != nil {
		f.Fatal(err)
	}
	path := filepath.Join(f.TempDir(), "source")
	f.Fuzz(func(t *testing.T, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, p := range All() {
			for i, format := range p.Formats {
				if format.Sniff != nil {
					format.Sniff(content)
				}
				if format.Reader.IsDatabase() {
					continue
				}
				a := providertest.New(t)
				a.Read(provider.Source{Provider: p, Format: &p.Formats[i], Path: path, Size: int64(len(content)), Stamp: 1})
				if a.Problems()[provider.ReaderFailed] > 0 {
					t.Errorf("%s panicked", p.Name)
				}
			}
		}
	})
}

func TestPlacesOnEachSystem(t *testing.T) {
	home := t.TempDir()
	providertest.Write(t, home, "Projects/kettle/.aider.chat.history.md", "")
	providertest.Write(t, home, "elsewhere/.aider.chat.history.md", "")
	providertest.Write(t, home, ".config/systemd/user/nanoclaw-v2-1.service", "[Service]\nWorkingDirectory=%h/bot\n")
	for _, c := range [][3]string{
		{"cursor-ide", "darwin", "Library/Application Support/Cursor/User/globalStorage/state.vscdb"},
		{"vscode-copilot", "windows", "AppData/Roaming/Code - Insiders/User/workspaceStorage"},
		{"claude-cowork", "windows", "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/local-agent-mode-sessions"},
		{"goose", "windows", "AppData/Roaming/Block/goose/data/sessions"},
		{"zed", "darwin", "Library/Application Support/Zed/threads/threads.db"},
		{"warp", "windows", "AppData/Local/warp/Warp/data/warp.sqlite"},
		{"aider", "linux", "Projects/kettle/.aider.chat.history.md"},
		{"aider", "linux", "elsewhere/.aider.chat.history.md"},
		{"nanoclaw", "linux", "bot/data/v2-sessions"},
	} {
		env := provider.Env{Home: home, GOOS: c[1], Cwd: filepath.Join(home, "elsewhere", "src")}
		if roots := Named(c[0]).Roots(env); !slices.Contains(roots, provider.Under(home, c[2])) {
			t.Errorf("%s on %s lacks %s: %v", c[0], c[1], c[2], roots)
		}
	}
}
