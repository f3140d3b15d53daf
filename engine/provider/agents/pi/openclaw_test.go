package pi

import (
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"ctx/engine/provider/providertest"
)

const openclawSchema = `
CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key TEXT, created_at INTEGER, spawned_by TEXT, display_name TEXT);
CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER DEFAULT 1, event_zstd BLOB, PRIMARY KEY (session_id, seq));
CREATE TABLE session_transcript_archives (session_id TEXT, encoding TEXT, archive_blob BLOB, created_at INTEGER DEFAULT 1);
INSERT INTO session_windows VALUES ('s', 'main', 1, NULL, 'Kettle'), ('helper', 'sub', 2, 'main', NULL);`

func TestOpenClawDatabase(t *testing.T) {
	home, lines := t.TempDir(), strings.Split(piSample, "\n")
	run := providertest.LiveDatabase(t, home, ".openclaw/agents/main/agent/openclaw-agent.sqlite", openclawSchema)
	encoder, _ := zstd.NewWriter(nil)
	run(`INSERT INTO transcript_events (session_id, seq, event_json) VALUES ('s', 0, ?), ('s', 1, ?)`, lines[0], lines[1])
	// The same session as a file, and a copy of it, add nothing.
	providertest.Write(t, home, ".openclaw/agents/main/sessions/s.jsonl.reset.2026", lines[0]+"\n"+lines[1])
	providertest.Write(t, home, ".openclaw/agents/main/sessions/s.checkpoint.1.jsonl", strings.Replace(piSample, `"id":"s"`, `"id":"copy"`, 1))
	a := providertest.New(t).Import(OpenClaw(), home)
	if len(a.Events) != 1 || len(a.Sessions) != 1 || a.Sessions["s"].Title != "Kettle" {
		t.Fatal(a.Listing("openclaw"))
	}

	sent := a.Sent
	run(`INSERT INTO transcript_events (session_id, seq, event_zstd) VALUES ('s', 2, ?), ('helper', 0, ?)`,
		encoder.EncodeAll([]byte(lines[3]), nil), encoder.EncodeAll([]byte(lines[4]), nil))
	run(`INSERT INTO session_transcript_archives (session_id, encoding, archive_blob) VALUES ('old', 'zstd', ?)`, encoder.EncodeAll([]byte(lines[0]+"\n"+lines[5]), nil))
	a.Import(OpenClaw(), home)
	if a.Sent-sent != 4 || a.One("no vinegar").Cwd != "/p" || a.One("rejected").Native != "old" || a.Sessions["helper"].Parent != "s" || len(a.Problems()) > 0 {
		t.Error(a.Listing("openclaw"), a.Problems())
	}
}
