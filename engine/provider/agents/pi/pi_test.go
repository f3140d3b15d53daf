package pi

import (
	"strings"
	"testing"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

const piSample = `{"type":"session","version":3,"id":"s","timestamp":"2026-01-01T10:00:00Z","cwd":"/p"}
{"type":"message","id":"1","parentId":null,"timestamp":"2026-01-01T10:00:01Z","message":{"role":"user","content":"Why is the kettle slow?"}}
{"type":"message","id":"2","parentId":"1","timestamp":"2026-01-01T10:00:02Z","message":{"role":"assistant","content":[{"type":"thinking","thinking":"Limescale.","thinkingSignature":"sig"},{"type":"text","text":"Descaling."},{"type":"toolCall","id":"t1","name":"bash","arguments":{"command":"descale"}}]}}
{"type":"message","id":"3","parentId":"2","timestamp":"2026-01-01T10:00:03Z","message":{"role":"toolResult","toolCallId":"t1","toolName":"bash","isError":true,"content":[{"type":"text","text":"no vinegar\n\nCommand exited with code 3"}]}}
{"type":"branch_summary","id":"4","parentId":"1","timestamp":"2026-01-01T10:00:04Z","summary":"Vinegar is out."}
{"type":"message","id":"5","parentId":"4","timestamp":"2026-01-01T10:00:05Z","message":{"role":"bashExecution","command":"git push","output":"rejected","exitCode":1}}
{"type":"message","id":"6","parentId":"5","timestamp":"2026-01-01T10:00:06Z","message":{"role":"assistant","content":[],"stopReason":"aborted"}}
{"type":"session_info","id":"7","parentId":"6","name":"Kettle"}
`

func TestPiGolden(t *testing.T) {
	lines := strings.SplitAfter(piSample, "\n")
	providertest.Golden(t, "pi", providertest.Load(t, Provider(), map[string]string{
		".pi/agent/sessions/p/1Z_s.jsonl": piSample,
		".pi/agent/sessions/p/2Z_f.jsonl": `{"type":"session","version":3,"id":"f","timestamp":"2026-01-02T10:00:00Z","parentSession":"C:\\pi\\1Z_s.jsonl"}` + "\n" + lines[1] +
			`{"type":"message","id":"2","parentId":"1","timestamp":"2026-01-02T10:00:01Z","message":{"role":"user","content":"Own."}}`,
	}))
}

func TestPiMigrationDoublesNothing(t *testing.T) {
	const old = `{"type":"session","id":"s","timestamp":"2026-01-01T10:00:00Z","cwd":"/p","thinkingLevel":"off"VERSION}
{"type":"message","timestamp":"2026-01-01T10:00:01Z","message":{"role":"user","content":"Hello"}FIRST}
{"type":"message","timestamp":"2026-01-01T10:00:01Z","message":{"role":"ROLE","content":"Injected"}SECOND}
`
	home, a := t.TempDir(), providertest.New(t)
	for _, format := range []*strings.Replacer{
		strings.NewReplacer("VERSION", "", "FIRST", "", "SECOND", "", "ROLE", "hookMessage"),
		strings.NewReplacer("VERSION", `,"version":3`, "FIRST", `,"id":"a","parentId":null`, "SECOND", `,"id":"b","parentId":"a"`, "ROLE", "custom"),
	} {
		providertest.Write(t, home, ".pi/agent/sessions/p/1Z_s.jsonl", format.Replace(old))
		a.Import(Provider(), home)
	}
	if len(a.Events) != 2 || a.Sent != 4 || a.Changed != 0 {
		t.Error(a.Listing("pi"))
	}
}

func TestOmpHasTitlesAndSubagents(t *testing.T) {
	a := providertest.Load(t, OhMyPi(), map[string]string{
		".omp/agent/sessions/p/1Z_s.jsonl":       `{"type":"title","title":"Kettle","pad":"  "}` + "\n" + strings.SplitAfter(piSample, "\n")[0],
		".omp/agent/sessions/p/1Z_s/Scout.jsonl": strings.Replace(piSample, `"id":"s"`, `"id":"scout"`, 1),
	})
	if scout := a.Sessions["scout"]; a.Sessions["s"].Title != "Kettle" || scout.Parent != "s" || scout.Relation != record.Subagent {
		t.Error(a.Listing("omp"))
	}
}
