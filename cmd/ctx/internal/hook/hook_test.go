package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
	"ctx/engine/enginetest"
)

const (
	token   = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
	refusal = "fatal: the walrus service refused the connection on port 8080"
)

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// ask returns the text that a hook injects. It sets no time limit.
func ask(h *enginetest.Home, dir, session, members string) string {
	hook := Hook{Agent: "claude", Open: func(dir string) (*engine.Engine, error) { return h.Open(engine.Options{Dir: dir}), nil }}
	out, err := hook.answer(context.Background(), strings.NewReader(fmt.Sprintf(`{"cwd":%s,"session_id":%q,%s}`, quote(dir), session, members)))
	h.Check(err)
	return gjson.Get(out, "hookSpecificOutput.additionalContext").Str
}

func TestWhatHooksSay(t *testing.T) {
	h := enginetest.New(t)
	shop, other := h.Repository("shop", ""), h.Repository("other", "")
	long := strings.Repeat("wörd ", 300)
	for _, id := range []string{"a", "b", "c"} {
		h.Transcript(id).In(shop).User("Feed the walrus " + long).Assistant(long).User("More " + long).Assistant("With " + token + " " + long)
	}
	h.Transcript("fixed").In(shop).User("Deploy").Run("make deploy", refusal, false).Run("ls", "", true).
		Run("walrusctl start --token "+token+" "+long, "", true).Run("make deploy", "done", true).Assistant("Deployed.")
	h.Transcript("stuck").In(shop).User("Test").Run("make test", "error: the narwhal module is missing", false).Assistant("I give up.")
	h.Refresh()

	const start = `"hook_event_name":"SessionStart","source":`
	failure := func(output string) string {
		return `"hook_event_name":"PostToolUseFailure","tool_input":{"command":"make deploy"},"error":` + quote("Exit code 2\n"+output)
	}
	after := func(command string) string {
		return `"hook_event_name":"PostToolUse","tool_input":{"command":"` + command + `"},"tool_response":` + quote(refusal)
	}
	gemini := func(end string) string {
		return `"hook_event_name":"AfterTool","tool_input":{"command":"make"},"tool_response":{"llmContent":` + quote("Output: "+refusal+end) + "}"
	}
	for _, c := range []struct {
		name, dir, session, members, want string
		budget                            int
	}{
		{"a start", shop, "new", start + `"startup"`, "I give up.", 1500},
		{"a compaction", shop, "stuck", start + `"compact"`, "Deployed.", 1500},
		{"a resumption", shop, "new", start + `"resume"`, "", 0},
		{"another project's start", other, "new", start + `"clear"`, "", 0},
		{"a start above the projects", h.Dir, "new", start + `"startup"`, "", 0},
		{"the same error", shop, "new", failure(strings.Replace(refusal, "8080", "9090", 1)), "Then ran: walrusctl start", 500},
		{"in another project", other, "new", failure(refusal), "", 0},
		{"above the projects", h.Dir, "new", failure(refusal), "", 0},
		{"in the session that fixed it", shop, "fixed", failure(refusal), "", 0},
		{"another error", shop, "new", failure("fatal: the walrus service refused the password"), "", 0},
		{"one that was never fixed", shop, "new", failure("error: the narwhal module is missing"), "", 0},
		{"Codex", shop, "new", after("make deploy"), "Then worked: the same command", 500},
		{"Codex reading a log", shop, "new", after("cat log"), "", 0},
		{"Gemini", shop, "new", gemini("\nExit Code: 2\nProcess Group PGID: 7"), "same error", 500},
		{"Gemini succeeding", shop, "new", gemini("\nProcess Group PGID: 7"), "", 0},
	} {
		got := ask(h, c.dir, c.session, c.members)
		isMarked := got == "" || strings.HasPrefix(got, render.Quoted)
		if !strings.Contains(got, c.want) || utf8.RuneCountInString(got) > c.budget || !isMarked || strings.Contains(got, token[:12]) {
			t.Errorf("%s: %q", c.name, got)
		}
	}
}

func TestTroubleEndsInSilence(t *testing.T) {
	event := `{"hook_event_name":"SessionStart","cwd":` + quote(t.TempDir()) + "}"
	synctest.Test(t, func(t *testing.T) {
		stalled, never := io.Pipe()
		defer never.Close()
		hook := Hook{Open: func(string) (*engine.Engine, error) { panic("a bug") }}
		for want, in := range map[string]io.Reader{
			"gave up": stalled, "a bug": strings.NewReader(event), "not a hook's": strings.NewReader("[1"), "no cwd": strings.NewReader("{}"),
		} {
			var out strings.Builder
			if err := hook.Run(t.Context(), in, &out); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
				t.Errorf("%s: %v, %q", want, err, &out)
			}
		}
	})
}
