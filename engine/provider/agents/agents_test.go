package agents

import (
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

// samples returns a provider's samples: those in the shared data, and
// testdata/NAME/home with its expect.json for an agent that has none there.
func samples(t testing.TB, p *provider.Provider) []providertest.Sample {
	samples := providertest.Samples(t, p.Name)
	if folder := filepath.Join("testdata", p.Name); vfs.Exists(filepath.Join(folder, "home")) {
		samples = append(samples, providertest.Sample{Home: filepath.Join(folder, "home"), Truth: filepath.Join(folder, "expect.json")})
	}
	return samples
}

func TestEveryProviderKeepsTheRules(t *testing.T) {
	for _, p := range All() {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			if len(samples(t, p)) == 0 {
				t.Errorf("no sample: add testdata/%s/home and its expect.json", p.Name)
			}
			for _, sample := range samples(t, p) {
				t.Run(filepath.Base(filepath.Dir(sample.Truth)), func(t *testing.T) { providertest.Check(t, p, All(), sample) })
			}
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
		chatgptSample, claudeExportSample, `{"kind":2,"k":["requests",-1,{}],"i":-1,"v":7}`, aiderHeader + "x\n> \n>\n#### ",
		claudeSample, codexSample, opencodeExport, claudeSample[:700] + codexSample[200:], "\x00\x00{}", "\xff\xfe{", `[{"type":[]}]`,
		`{"type":"user","message":{"content":[{"type":"tool_result","content":"<persisted-output>"},7,null]}}`,
		`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"McpToolCall"}}}`,
	} {
		f.Add(seed)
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

// load writes files into a new home folder, and imports it.
func load(t *testing.T, name string, files map[string]string) *providertest.Archive {
	t.Helper()
	home := t.TempDir()
	for path, content := range files {
		providertest.Write(t, home, path, content)
	}
	return providertest.New(t).Import(Named(name), home)
}

// golden compares an archive's ids, and what they stand for, with a file in
// testdata. Ids are for ever: a line there may be added, but its id never changed.
func golden(t *testing.T, name string, a *providertest.Archive) {
	t.Helper()
	got, path := a.Listing(name), filepath.Join("testdata", name+".golden")
	if os.Getenv("UPDATE") != "" {
		providertest.Write(t, "", path, got)
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("differs from %s (%v); UPDATE=1 writes it:\n%s", path, err, got)
	}
}
