package integration

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var (
	serve = []string{`C:\bin dir\ctx`, "mcp", "serve"}
	moved = []string{"/opt/ctx", "mcp", "serve", "--data-root", "/d"}
	stdio = jsonEntry{parents: []string{"mcpServers"}, kind: "stdio"}.edit
)

func apply(t *testing.T, edit editor, text string, commands ...[]string) string {
	t.Helper()
	for _, command := range commands {
		edited, err := edit([]byte(text), command)
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		text = string(edited)
	}
	return text
}

func TestRemoveUndoesInstall(t *testing.T) {
	for _, c := range []struct {
		edit editor
		text string
	}{
		{stdio, "{}\n"},
		{stdio, `{"a":1e400,"b":"\u00e9"}`},
		{stdio, "// top\n{\n\t\"mcpServers\": { // mine\n\t\t\"x\": {\"command\": \"y\"}, // why\n\t},\n}\n"},
		{stdio, "{\r\n    \"projects\": {\"/a\": {\"mcpServers\": {\"ctx\": 1}}}\r\n}"},
		{editOpenCode, "{\n  \"mcp\": {\n    \"servers\": {\n      \"x\": {}\n    }\n  }\n}\n"},
		{editOpenCode, "{\n  \"mcp\": {\n    \"x\": {}\n  }\n}\n"},
		{stdio, "{\n  \"a\": 1\n}\n// the end"},
		{stdio, "{\n  \"a\": 1,\n  \"mcpServers\": {}\n}"},
		{jsonEntry{parents: []string{"mcpServers"}, required: true}.edit, "{\n  \"mcpServers\": {}\n}\n"},
		{editGoose, ""},
		{editGoose, "# only a comment"},
		{editGoose, "---\nGOOSE_MODEL: x # mine\n"},
		{editGoose, "extensions: {} # none\r\nGOOSE_MODEL: x\r\n"},
		{editGoose, "note: |\n  extensions:\n    ctx: 1\nextensions:\n    # first\n    ctx2:\n        args:\n        - a\n\nz: 1"},
		{editTOML, ""},
		{editTOML, "# top\r\nmodel = 'x'\r\n\r\n[mcp_servers.other]\r\ncommand = \"y\" # why\r\n"},
		{editTOML, "note = '''\n[mcp_servers.ctx]\n'''\n[mcp_servers.ctx2]\ncommand = 'y'\n"},
	} {
		with := apply(t, c.edit, c.text, serve)
		if !strings.Contains(with, `"C:\\bin dir\\ctx"`) || strings.Contains(c.text, "\r") && strings.Count(with, "\n") != strings.Count(with, "\r\n") {
			t.Errorf("installed as %q", with)
		}
		if again := apply(t, c.edit, with, serve, moved, serve); again != with {
			t.Errorf("installing again gave\n%s\nwant\n%s", again, with)
		}
		if without := apply(t, c.edit, with, nil); without != c.text {
			t.Errorf("removing gave %q, want %q", without, c.text)
		}
	}
}

func TestTheUsersAdditionsStay(t *testing.T) {
	const toml = "[mcp_servers.\"ctx\"]\ncommand = 'ctx' # here\nargs = [\n  'mcp',\n  'serve',\n]\n[mcp_servers.ctx.env]\nA = 'b'\n# about z\n[z]\n"
	if got := apply(t, editTOML, toml, moved); !strings.Contains(got, "command = \"/opt/ctx\" # here\n") || !strings.Contains(got, "A = 'b'") {
		t.Error(got)
	}
	if got := apply(t, editTOML, toml, nil); got != "# about z\n[z]\n" {
		t.Error(got)
	}
	const json = "{\"mcpServers\": {\n \"x\": 1, // about x\n \"ctx\": {\"command\": \"ctx\", \"args\": [\"mcp\", \"serve\"], \"env\": {}}\n}}"
	if got := apply(t, stdio, json, moved); !strings.Contains(got, `"/d"], "env": {}}`) {
		t.Error(got)
	}
	if got := apply(t, stdio, json, nil); got != "{\"mcpServers\": {\n \"x\": 1 // about x\n}}" {
		t.Error(got)
	}
}

func TestWhatIsNotOursIsLeftAlone(t *testing.T) {
	for text, edit := range map[string]editor{
		`{"mcpServers":{"ctx":{"command":"other"}}}`: stdio, "[mcp_servers.ctx]\nurl = 'x'": editTOML, "my own skill": editSkill,
		"extensions:\n  ctx:\n    uri: x\n":                                  editGoose,
		`{"mcpServers":{"ctx":{"command":"claude","args":["mcp","serve"]}}}`: stdio,
	} {
		if _, err := edit([]byte(text), nil); !errors.Is(err, errForeign) {
			t.Errorf("%s: %v", text, err)
		}
	}
	for text, edit := range map[string]editor{
		`{"mcpServers":[]}`: stdio, `[]`: stdio, `{"a"`: stdio, "mcp_servers = {}": editTOML, "a = ": editTOML,
		"extensions: {a: {cmd: b}}": editGoose, "extensions: [a]": editGoose, "a: [": editGoose, "a: 1\n---\nb: 2\n": editGoose, "- a": editGoose,
	} {
		if _, err := edit([]byte(text), serve); err == nil {
			t.Errorf("%s was edited", text)
		}
	}
}

func TestLinkModeAndMarkSurvive(t *testing.T) {
	dir := t.TempDir()
	target, r := filepath.Join(dir, "dotfile"), Result{Path: filepath.Join(dir, "link")}
	if err := errors.Join(os.WriteFile(target, []byte("\ufeff{}"), 0o600), os.Chmod(target, 0o640), os.Symlink(target, r.Path)); err != nil {
		t.Skip(err)
	}
	if err := r.apply(Request{Verb: Install, Command: serve}, stdio); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(target)
	if info, _ := os.Stat(target); !strings.HasPrefix(string(data), "\ufeff{\n  \"mcpServers\"") || info.Mode().Perm() != 0o640 {
		t.Errorf("%v %q", info.Mode(), data)
	}
}

func TestAFileOfCommentsAloneIsEmpty(t *testing.T) {
	if got := apply(t, stdio, "// nothing yet", serve, nil); got != "// nothing yet\n{}" {
		t.Error(got)
	}
}

func TestOpenCodesEntryIsFoundInEitherFile(t *testing.T) {
	dir := t.TempDir()
	plain := filepath.Join(dir, "opencode.json")
	for text, want := range map[string]string{"{}": plain + "c", apply(t, editOpenCode, "", serve): plain} {
		if err := errors.Join(os.WriteFile(plain, []byte(text), 0o600), os.WriteFile(plain+"c", nil, 0o600)); err != nil {
			t.Fatal(err)
		}
		if got := openCodeSettings(dir); got != want {
			t.Errorf("%s: picked %s", text, got)
		}
	}
}
