package integration

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

func TestHooksGoAfterTheUsersAndLeaveNoTrace(t *testing.T) {
	const theirs = `{"hooks": [{"type": "command", "command": "ctx hook claude | tee log"}]}`
	file, _ := hookFileOf(agent{name: "claude"})
	serve, moved := []string{"/my bin/ctx", "mcp", "serve"}, []string{"/bin/ctx", "mcp", "serve", "--data-root", "/r"}
	for before, earlier := range map[string]int{
		"{}\n":                                  0,
		"{\r\n\t\"model\": \"m\"\r\n}":          0,
		`{"hooks": {"Stop": [` + theirs + `]}}`: 0,
		`{"a": 1, "hooks": {"SessionStart": [` + theirs + `, ` + theirs + `]}}`:                2,
		"{\"hooks\": {\"SessionStart\": [\n  " + theirs + " // mine\n]}}\n":                    1,
		"{\"hooks\": {\"SessionStart\": [\n  // mine\n  " + theirs + ", /* too */\n  ],\n}}\n": 1,
	} {
		edit := func(text string, command []string) string {
			edited, err := file.edit([]byte(text), command)
			if err != nil {
				t.Fatalf("%v:\n%s", err, text)
			}
			return string(edited)
		}
		with := edit(before, serve)
		commands := gjson.GetBytes(pretty.Spec([]byte(with)), "hooks.SessionStart.#.hooks.0.command").Array()
		if len(commands) != earlier+1 || !strings.Contains(commands[earlier].Str, "my bin/ctx") || edit(with, serve) != with {
			t.Errorf("installed:\n%s", with)
		}
		if updated := edit(with, moved); strings.Contains(updated, "my bin") || strings.Count(updated, "hook claude --data-root /r") != 2 {
			t.Errorf("updated:\n%s", updated)
		}
		if without := edit(with, nil); without != before {
			t.Errorf("%q came back as %q", before, without)
		}
	}
	for _, bad := range []string{`{"hooks": []}`, `{"hooks": {"SessionStart": "x"}}`, `{"hooks": `} {
		if _, err := file.edit([]byte(bad), serve); err == nil {
			t.Errorf("%s was changed", bad)
		}
	}
}
