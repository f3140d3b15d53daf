package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"ctx/attribution"
)

func TestBlameOfCallsWithoutResults(t *testing.T) {
	const code = "func ferryFare(passengers int) int {\n\treturn passengers * farePerPassenger\n}\n"
	const cursorFile, claudeFile = ".cursor/projects/p/agent-transcripts/c/c.jsonl", ".claude/projects/p/s.jsonl"
	cursor := func(stamp string) string {
		return `{"role":"user","message":{"content":[{"type":"text","text":"` + stamp + `<user_query>Add fares</user_query>"}]}}
{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Write","input":{"path":PATH,"contents":CODE}}]}}
`
	}
	claude := func(n int, role, block string) string {
		return fmt.Sprintf(`{"type":%q,"sessionId":"s","uuid":"u%d","timestamp":"2020-01-01T10:00:0%dZ","message":{"role":%q,"content":[%s]}}`+"\n", role, n, n, role, block)
	}
	call := claude(1, "user", `{"type":"text","text":"Add fares"}`) +
		claude(2, "assistant", `{"type":"tool_use","id":"t","name":"Write","input":{"file_path":PATH,"content":CODE}}`)
	answer := claude(4, "assistant", `{"type":"text","text":"Done."}`)
	refusal := claude(3, "user", `{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"Denied"}`)

	for name, c := range map[string]struct {
		file  string
		parts []string // each is appended and imported in turn
		want  attribution.Outcome
	}{
		"Cursor":                  {cursorFile, []string{cursor("<timestamp>Wednesday, Jan 1, 2020, 9:15 AM (UTC)</timestamp>")}, attribution.Possible},
		"Cursor without times":    {cursorFile, []string{cursor("")}, attribution.Possible},
		"the agent went on":       {claudeFile, []string{call, answer}, attribution.Possible},
		"waiting for permission":  {claudeFile, []string{call}, attribution.None},
		"refused after an import": {claudeFile, []string{call, refusal + answer}, attribution.None},
	} {
		t.Run(name, func(t *testing.T) {
			r := &recording{t: t, home: t.TempDir(), clone: t.TempDir()}
			gitIn(t, r.clone, "init", "-q")
			file, transcript := filepath.Join(r.clone, "fare.go"), filepath.Join(r.home, c.file)
			r.must(os.WriteFile(file, []byte(code), 0o600))
			r.must(os.MkdirAll(filepath.Dir(transcript), 0o700))
			r.open()
			fill, text := strings.NewReplacer("PATH", strconv.Quote(file), "CODE", strconv.Quote(code)), ""
			for _, part := range c.parts {
				text += fill.Replace(part)
				r.must(os.WriteFile(transcript, []byte(text), 0o600))
				r.catchUp()
			}
			m := r.blame(BlameRequest{File: file}).Matches[0]
			if m.Outcome != c.want || c.want == attribution.Possible && !m.WrittenBy[0].Citations[0].Result.IsZero() {
				t.Errorf("got %+v", m)
			}
		})
	}
}
