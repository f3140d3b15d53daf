package agents

import (
	"testing"

	"ctx/engine/provider/providertest"
)

func TestZedGolden(t *testing.T) {
	const current = `{"messages":[{"User":{"content":[{"Text":"Fix it"},{"Mention":{"content":"func boil()"}}]}},"Resume",
{"Agent":{"content":[{"Thinking":{"text":"Hmm."}},
{"ToolUse":{"id":"c1","name":"edit_file","input":{"path":"kettle/a.go","mode":"edit"}}},
{"ToolUse":{"id":"c2","name":"terminal","input":{"type":"json","value":{"command":"make","cd":"kettle"}}}}],
"tool_results":{"c1":{"content":{"Text":"Edited"},"output":{"old_text":"a\nb\nc\n","new_text":"a\nB\nc\n"}},
"c2":{"content":[{"Text":"Command \"make\" failed with exit code 2.\n\nno rule"}]}}}}],
"initial_project_snapshot":{"worktree_snapshots":[{"worktree_path":"/w/kettle"}]}}`
	const older = `{"messages":[{"role":"assistant","segments":[{"type":"thinking","text":"Look."},{"type":"text","text":"Looking."}],
"tool_uses":[{"id":"c","name":"grep","input":{"regex":"x"}}],"tool_results":[{"tool_use_id":"c","is_error":true,"content":"none"}]}]}`
	providertest.Golden(t, "zed", loadStore(t, "zed", func(_ string, exec func(string, ...any)) {
		exec(`INSERT INTO threads VALUES ('new', 'New', ?3, 'json', ?1), ('old', 'Old', ?3, 'json', ?2)`, current, older, "2026-06-01T10:00:00+00:00")
	}))
}
