package corpus

import (
	"fmt"
	"path/filepath"
	"strings"
)

// claude writes as Claude Code does, with its duplicated output and progress records.
type claude struct {
	s      *session
	parent string
}

func (c *claude) path() string {
	return filepath.Join(".claude", "projects", strings.ReplaceAll(c.s.cwd, "/", "-"), c.s.id+".jsonl")
}

func (c *claude) record(kind, fields string) {
	id := c.s.uuid()
	if c.parent == "" {
		c.parent = "null"
	}
	c.s.line(fmt.Sprintf(`{"parentUuid":%s,"isSidechain":false,"userType":"external","cwd":"%s","sessionId":"%s","version":"2.1.50","gitBranch":"main","type":"%s",%s,"uuid":"%s","timestamp":"%s"}`,
		c.parent, c.s.cwd, c.s.id, kind, fields, id, c.s.tick()))
	c.parent = `"` + id + `"`
}

func (c *claude) assistant(block string) {
	c.record("assistant", fmt.Sprintf(`"message":{"model":"model-1","id":"msg_%s","type":"message","role":"assistant","content":[%s],"stop_reason":null,"stop_sequence":null,`+
		`"usage":{"input_tokens":3,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation":{"ephemeral_5m_input_tokens":0,"ephemeral_1h_input_tokens":%[3]d},"output_tokens":%[5]d,"service_tier":"standard"}},"requestId":"req_%[1]s"`,
		noise(c.s.r, 24), block, c.s.r.IntN(3000), c.s.written/40, c.s.r.IntN(500)))
}

func (c *claude) begin() {
	c.s.line(`{"type":"permission-mode","permissionMode":"default","sessionId":"` + c.s.id + `"}`)
}

func (c *claude) request(text string) {
	c.record("user", `"message":{"role":"user","content":"`+text+`"}`)
}

func (c *claude) inject(text string) {
	c.record("attachment", `"attachment":{"type":"skill_listing","content":"`+text+`"}`)
}

func (c *claude) think(text string) {
	c.assistant(`{"type":"thinking","thinking":"` + text + `","signature":"` + noise(c.s.r, spread{900, 3200, 40e3}.draw(c.s.r)) + `"}`)
}

func (c *claude) answer(text string) { c.assistant(`{"type":"text","text":"` + text + `"}`) }

func (c *claude) use(t call) {
	name, input := "Bash", `"command":"`+t.command+`"`
	again := `"stdout":"` + t.output + `","stderr":"","interrupted":false,"isImage":false`
	file := c.s.cwd + "/" + t.path
	if t.new != "" {
		name, input = "Edit", fmt.Sprintf(`"file_path":"%s","old_string":"%s","new_string":"%s"`, file, t.old, t.new)
		again = fmt.Sprintf(`"filePath":"%s","oldString":"%s","newString":"%s","originalFile":"%s"`, file, t.old, t.new, t.whole)
		t.output = "The file " + file + " has been updated successfully."
	}
	c.assistant(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":"%s","input":{%s}}`, t.id, name, input))
	if c.s.r.IntN(2) == 0 {
		c.record("progress", fmt.Sprintf(`"data":{"type":"bash_progress","output":"","fullOutput":"%s","elapsedTimeSeconds":2},"parentToolUseID":"toolu_%s"`, t.output, t.id))
	}
	c.record("user", fmt.Sprintf(`"message":{"role":"user","content":[{"tool_use_id":"toolu_%s","type":"tool_result","content":"%s","is_error":%t}]},"toolUseResult":{%s}`,
		t.id, t.output, t.exit != 0, again))
}
