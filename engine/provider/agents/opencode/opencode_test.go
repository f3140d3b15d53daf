package opencode

import (
	"database/sql"
	"fmt"
	"maps"
	"path/filepath"
	"testing"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

const opencodeExport = `{"info":{"id":"ses_1","title":"Kettle","directory":"/p","time":{"created":1700000000000}},"messages":[
{"info":{"id":"m1","role":"user","time":{"created":1700000001000}},"parts":[
	{"id":"p1","type":"text","text":"\"Why is the kettle slow?\""},{"id":"p2","type":"file","mime":"image/png","filename":"k.png","url":"data:AAAA"}]},
{"info":{"id":"m2","role":"assistant","time":{"created":1700000002000}},"parts":[
	{"id":"p3","type":"step-start"},{"id":"p4","type":"reasoning","text":"Limescale."},
	{"id":"p5","type":"tool","tool":"bash","callID":"c1","state":{"status":"completed","input":{"command":"descale"},"output":"no vinegar","metadata":{"exit":3,"output":"no vinegar"}}}]},
{"info":{"id":"m3","role":"user","time":{"created":1700000003000}},"parts":[{"id":"p6","type":"text","synthetic":true,"text":"The following tool was executed by the user"}]},
{"info":{"id":"m4","role":"assistant","parentID":"m3","time":{"created":1700000004000}},"parts":[
	{"id":"p7","type":"tool","tool":"bash","callID":"c2","state":{"status":"completed","input":{"command":"git push"},"output":"pushed"}}]}]}`

func TestOpencodeGolden(t *testing.T) {
	a := providertest.Load(t, Provider(), map[string]string{"saved.json": opencodeExport})
	providertest.Golden(t, "opencode", a)
}

// liveOpencode is a database that its agent has open, in WAL mode.
type liveOpencode struct {
	testing.TB
	db   *sql.DB
	home string
}

func newLiveOpencode(t testing.TB) liveOpencode {
	home := t.TempDir()
	db, err := sql.Open("sqlite", providertest.Write(t, home, ".local/share/opencode/opencode.db", ""))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	live := liveOpencode{t, db, home}
	live.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
		CREATE TABLE session (id text PRIMARY KEY, title, time_created integer, time_updated integer);
		CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer, data);
		CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, time_updated integer, data);
		CREATE INDEX a ON message (session_id, time_created, id); CREATE INDEX b ON part (message_id, id); CREATE INDEX c ON part (session_id);
		INSERT INTO session VALUES ('s', 'Kettle', 1, 1)`)
	return live
}

func (l liveOpencode) exec(statement string, arguments ...any) {
	l.Helper()
	if _, err := l.db.Exec(statement, arguments...); err != nil {
		l.Fatal(err)
	}
}

func (l liveOpencode) add(id, part string) {
	l.Helper()
	l.exec(`INSERT INTO message VALUES (?, 's', 2, '{"role":"assistant","time":{"completed":3}}')`, id)
	l.exec(`INSERT INTO part VALUES (?1, ?1, 's', 2, ?2)`, id, part)
}

func TestOpencodeFollowsALiveDatabase(t *testing.T) {
	live, a := newLiveOpencode(t), providertest.New(t)
	step := func(what string, events int) {
		t.Helper()
		files, sent := providertest.Snapshot(t, live.home), a.Sent
		a.Import(Provider(), live.home)
		if a.Sent-sent != events || len(a.Problems()) > 0 {
			t.Fatalf("%s sent %d events, want %d: %v", what, a.Sent-sent, events, a.Problems())
		}
		// A writer in this process shares its index of the WAL, marks included, with the reader.
		index := filepath.Join(live.home, ".local", "share", "opencode", "opencode.db-shm")
		after := providertest.Snapshot(t, live.home)
		after[index] = files[index]
		if !maps.Equal(after, files) {
			t.Fatalf("reading after %s changed the agent's files", what)
		}
	}
	for i := range 40 {
		live.add(fmt.Sprint("old", i), `{"type":"text","text":"Old."}`)
	}
	step("the start", 40)
	live.add("tool", `{"type":"tool","tool":"bash","callID":"c","state":{"status":"running","input":{"command":"descale"}}}`)
	step("a new row", 1)
	live.exec(`UPDATE part SET data = json_set(data, '$.state.status', 'error', '$.state.error', 'no vinegar') WHERE id = 'tool'`)
	step("the end of a call", 2)
	live.exec(`UPDATE part SET data = '{"type":"text","text":"Edited."}', time_updated = 9 WHERE id = 'old3'`)
	live.exec(`UPDATE session SET title = 'Toaster', time_updated = 9`)
	step("an edit", 1)
	live.exec(`DELETE FROM part WHERE id = 'tool'`)
	live.add("again", `{"type":"text","text":"Took its rowid."}`)
	step("a rewind", 16)

	if a.One("no vinegar").Status != record.Failed || a.One("Edited.").Key != "old3" || a.One("rowid").Key != "again" || a.Sessions["s"].Title != "Toaster" {
		t.Error(a.Listing("opencode"))
	}
}

// BenchmarkAppendedRow picks up one new row in a live database of 1 GB, or of
// 10 MB with -short.
func BenchmarkAppendedRow(b *testing.B) {
	live, messages := newLiveOpencode(b), 250_000
	if testing.Short() {
		messages /= 100
	}
	live.exec(`WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO message SELECT format('m%07d', i), 's' || (i / 100), 1, '{"role":"user"}' FROM n`, messages)
	live.exec(`INSERT INTO session SELECT DISTINCT session_id, '', 0, 0 FROM message;
		INSERT INTO part SELECT id, id, session_id, 1, json_object('type', 'step-start', 'snapshot', hex(zeroblob(1950))) FROM message;
		PRAGMA wal_checkpoint(TRUNCATE)`)
	a := providertest.New(b).Import(Provider(), live.home)
	for b.Loop() {
		sent := a.Sent
		live.add(fmt.Sprint("new", sent), `{"type":"text","text":"New."}`)
		a.Import(Provider(), live.home)
		if a.Sent != sent+1 {
			b.Fatalf("sent %d events: %v", a.Sent-sent, a.Problems())
		}
	}
}
