package claude

import (
	"testing"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

const sample = `{"type":"queue-operation","sessionId":"s","timestamp":"2026-01-01T10:00:00Z","content":"Why is the kettle slow?"}
{"type":"user","uuid":"u1","sessionId":"s","cwd":"/p","timestamp":"2026-01-01T10:00:01Z","message":{"content":[{"type":"text","text":"<ide_opened_file>kettle.go</ide_opened_file>\nWhy is the kettle slow?"},{"type":"image","source":{"data":"AAAA"}}]}}
{"type":"api-request-blob","message":{"role":"user","content":"Why is the kettle slow?"}}
{"type":"assistant","uuid":"a1","sessionId":"s","message":{"model":"m","content":[{"type":"thinking","thinking":"Limescale.","signature":"sig"},{"type":"tool_use","id":"t1","name":"Bash","input":{"command":"descale"}}]}}
{"type":"user","uuid":"u2","sessionId":"s","message":{"content":[{"type":"tool_result","tool_use_id":"t1","is_error":true,"content":"Exit code 3\nno vinegar"}]},"toolUseResult":"Error"}
{"type":"user","uuid":"u3","sessionId":"s","message":{"content":[{"type":"tool_result","tool_use_id":"t2","content":"[main abc1234] Descale"}]},"toolUseResult":{"stdout":"[main abc1234] Descale","interrupted":false,"gitOperation":{"commit":{"sha":"abc1234"}}}}
{"type":"user","uuid":"u4","sessionId":"s","message":{"content":"<bash-input>git push</bash-input>"}}
{"type":"user","uuid":"u5","parentUuid":"u4","sessionId":"s","message":{"content":"<bash-stdout></bash-stdout><bash-stderr>rejected</bash-stderr>"}}
{"type":"user","uuid":"u6","sessionId":"s","message":{"content":"[Request interrupted by user]"}}
{"type":"user","uuid":"u7","sessionId":"s","message":{"content":"<command-name>/model</command-name><command-args>big</command-args>"}}
{"type":"attachment","uuid":"q1","sessionId":"s","attachment":{"type":"queued_command","prompt":"Try citric acid."}}
{"type":"attachment","uuid":"q2","sessionId":"s","attachment":{"type":"skill_listing","content":"skills"}}
{"type":"progress","sessionId":"s","data":{"type":"agent_progress","agentId":"helper","message":{"type":"assistant","uuid":"h1","message":{"content":"Found lemons."}}}}
{"type":"user","uuid":"u8","sessionId":"s","isCompactSummary":true,"message":{"content":"So far: a slow kettle."}}
{"type":"pr-link","sessionId":"s","prNumber":7,"prUrl":"https://example.com/pull/7","timestamp":"2026-01-01T10:01:00Z"}
{"type":"pr-link","sessionId":"s","prNumber":7,"prUrl":"https://example.com/pull/7","timestamp":"2026-01-01T10:02:00Z"}
{"type":"custom-title","sessionId":"s","customTitle":"Kettle"}
{"type":"ai-title","sessionId":"s","aiTitle":"Investigate slowness"}
`

func TestClaudeGolden(t *testing.T) {
	a := providertest.Load(t, Provider(), map[string]string{
		".claude/projects/p/s.jsonl": sample,
		".claude/projects/p/f.jsonl": `{"type":"user","uuid":"u8","sessionId":"f","timestamp":"2026-01-01T10:00:01Z","forkedFrom":{"sessionId":"s"},"message":{"content":"Copied."}}
{"type":"user","uuid":"f1","sessionId":"f","timestamp":"2026-01-02T10:00:00Z","message":{"content":"Own."}}`,
	})
	providertest.Golden(t, "claude", a)
}

func TestClaudeSummaryTitlesTheSessionOfItsLeaf(t *testing.T) {
	a := providertest.Load(t, Provider(), map[string]string{
		".claude/projects/p/a.jsonl": `{"type":"summary","summary":"Slow kettle","leafUuid":"u1"}` + "\n" + `{"type":"summary","summary":"Lost","leafUuid":"gone"}`,
		".claude/projects/p/b.jsonl": `{"type":"user","uuid":"u1","sessionId":"b","message":{"content":"Hello"}}`,
	})
	if len(a.Sessions) != 1 || a.Sessions["b"].Title != "Slow kettle" || len(a.Raws) != 1 {
		t.Errorf("got %s with %d raw records", a.Listing("claude"), len(a.Raws))
	}
}

func TestClaudeSideFilesAreFoundOnlyBesideTheTranscript(t *testing.T) {
	secret := providertest.Write(t, t.TempDir(), "secret.txt", "private")
	stub := func(id, path string) string {
		return `{"type":"user","uuid":"` + id + `","sessionId":"s","message":{"content":[{"type":"tool_result","content":"<persisted-output>\nFull output saved to: ` + path + `\n\nPreview"}]}}` + "\n"
	}
	a := providertest.Load(t, Provider(), map[string]string{
		".claude/projects/p/s.jsonl":                stub("1", "/elsewhere/big.txt") + stub("2", secret) + stub("3", "../../s.jsonl"),
		".claude/projects/p/s/tool-results/big.txt": "all of it",
	})
	if a.One("all of it").Key != "1" || len(a.Holding("private")) > 0 || len(a.Holding("uuid")) > 0 || len(a.Events[1].Omitted) != 1 {
		t.Error(a.Listing("claude"))
	}
}

func TestClaudeSubagentIsReadFromOnePlace(t *testing.T) {
	a := providertest.Load(t, Provider(), map[string]string{
		".claude/projects/p/s.jsonl":                            sample,
		".claude/projects/p/s/subagents/agent-helper.jsonl":     `{"type":"assistant","uuid":"other","sessionId":"s","agentId":"helper","isSidechain":true,"message":{"content":"Found lemons."}}`,
		".claude/projects/p/s/subagents/agent-helper.meta.json": `{"description":"Find acid"}`,
	})
	if s := a.Sessions[a.One("Found lemons.").Native]; s.Relation != record.Subagent || s.Parent != "s" || s.Title != "Find acid" {
		t.Errorf("got %+v", s)
	}
}
