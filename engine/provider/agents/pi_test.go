package agents

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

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
	golden(t, "pi", load(t, "pi", map[string]string{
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
		a.Import(Named("pi"), home)
	}
	if len(a.Events) != 2 || a.Sent != 4 || a.Changed != 0 {
		t.Error(a.Listing("pi"))
	}
}

func TestOmpHasTitlesAndSubagents(t *testing.T) {
	a := load(t, "omp", map[string]string{
		".omp/agent/sessions/p/1Z_s.jsonl":       `{"type":"title","title":"Kettle","pad":"  "}` + "\n" + strings.SplitAfter(piSample, "\n")[0],
		".omp/agent/sessions/p/1Z_s/Scout.jsonl": strings.Replace(piSample, `"id":"s"`, `"id":"scout"`, 1),
	})
	if scout := a.Sessions["scout"]; a.Sessions["s"].Title != "Kettle" || scout.Parent != "s" || scout.Relation != record.Subagent {
		t.Error(a.Listing("omp"))
	}
}

// liveDatabase makes a database that stays open, as its agent would keep it, and
// returns a function that runs statements on it.
func liveDatabase(t testing.TB, home, name, schema string) func(statement string, arguments ...any) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.ToSlash(providertest.Write(t, home, name, "")))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	run := func(statement string, arguments ...any) {
		t.Helper()
		if _, err := db.Exec(statement, arguments...); err != nil {
			t.Fatal(err)
		}
	}
	db.SetMaxOpenConns(1)
	run(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;` + schema)
	return run
}

const openclawSchema = `
CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key TEXT, created_at INTEGER, spawned_by TEXT, display_name TEXT);
CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER DEFAULT 1, event_zstd BLOB, PRIMARY KEY (session_id, seq));
CREATE TABLE session_transcript_archives (session_id TEXT, encoding TEXT, archive_blob BLOB, created_at INTEGER DEFAULT 1);
INSERT INTO session_windows VALUES ('s', 'main', 1, NULL, 'Kettle'), ('helper', 'sub', 2, 'main', NULL);`

func TestOpenClawDatabase(t *testing.T) {
	home, lines := t.TempDir(), strings.Split(piSample, "\n")
	run := liveDatabase(t, home, ".openclaw/agents/main/agent/openclaw-agent.sqlite", openclawSchema)
	encoder, _ := zstd.NewWriter(nil)
	run(`INSERT INTO transcript_events (session_id, seq, event_json) VALUES ('s', 0, ?), ('s', 1, ?)`, lines[0], lines[1])
	// The same session as a file, and a copy of it, add nothing.
	providertest.Write(t, home, ".openclaw/agents/main/sessions/s.jsonl.reset.2026", lines[0]+"\n"+lines[1])
	providertest.Write(t, home, ".openclaw/agents/main/sessions/s.checkpoint.1.jsonl", strings.Replace(piSample, `"id":"s"`, `"id":"copy"`, 1))
	a := providertest.New(t).Import(Named("openclaw"), home)
	if len(a.Events) != 1 || len(a.Sessions) != 1 || a.Sessions["s"].Title != "Kettle" {
		t.Fatal(a.Listing("openclaw"))
	}

	sent := a.Sent
	run(`INSERT INTO transcript_events (session_id, seq, event_zstd) VALUES ('s', 2, ?), ('helper', 0, ?)`,
		encoder.EncodeAll([]byte(lines[3]), nil), encoder.EncodeAll([]byte(lines[4]), nil))
	run(`INSERT INTO session_transcript_archives (session_id, encoding, archive_blob) VALUES ('old', 'zstd', ?)`, encoder.EncodeAll([]byte(lines[0]+"\n"+lines[5]), nil))
	a.Import(Named("openclaw"), home)
	if a.Sent-sent != 4 || a.One("no vinegar").Cwd != "/p" || a.One("rejected").Native != "old" || a.Sessions["helper"].Parent != "s" || len(a.Problems()) > 0 {
		t.Error(a.Listing("openclaw"), a.Problems())
	}
}
