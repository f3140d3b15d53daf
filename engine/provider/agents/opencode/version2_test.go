package opencode

import (
	"testing"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

const version2Schema = `
	CREATE TABLE session_v2 (id PRIMARY KEY, parent_id, fork_session_id, directory, title, version, time_created, time_updated);
	CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_created, time_updated, data);
	CREATE TABLE session_part (message_id, ordinal, data);
	INSERT INTO session_v2 VALUES ('ses_a', NULL, NULL, '/new', 'Kettle', '2.2.5', 1780000000000, 1780000000000);`

const (
	dataFolder = ".local/share/opencode/"
	addEntry   = `INSERT INTO session_message VALUES (?1, ?2, ?3, ?4, 1780000000000 + ?4, 1780000000000 + ?4, ?5)`
)

func TestVersion2(t *testing.T) {
	home := t.TempDir()
	exec := providertest.LiveDatabase(t, home, dataFolder+"opencode.db", version2Schema)
	providertest.Write(t, home, dataFolder+"shell/global/sh_1.out", "the first line\nthe last line\n")
	exec(addEntry, "m1", "ses_a", "user", 1, `{"text":"\"Why so slow?\""}`)
	exec(addEntry, "m2", "ses_a", "location-switched", 2, `{"location":{"directory":"/new"},"previous":{"location":{"directory":"/old"}}}`)
	exec(addEntry, "m3", "ses_a", "assistant", 3, `{"time":{"completed":1},"content":[{"type":"tool","id":"c","name":"shell","state":{
		"status":"completed","input":{"command":"descale"},"metadata":{"truncated":true,"exit":3},
		"content":[{"type":"text","text":"the last line\n\n[showing lines 2-2 of 2; full output saved to /x/opencode/shell/global/sh_1.out]"}]}}]}`)
	exec(addEntry, "m4", "ses_a", "idle", 4, `{"outcome":"succeeded"}`)
	exec(addEntry, "m5", "ses_a", "assistant", 5, `{"content":[]}`)
	exec(`INSERT INTO session_part VALUES ('m5', 0, '{"type":"text","text":"Lime"}')`)
	a := providertest.New(t).Import(Provider(), home)
	if prompt := a.One("Why so"); prompt.Text != "Why so slow?" || prompt.Cwd != "/old" || a.One("Lime").Cwd != "/new" {
		t.Error(a.Listing("opencode"))
	}
	if result := a.One("the first line"); result.ExitCode != 3 || len(a.Problems()) > 0 {
		t.Error(a.Listing("opencode"), a.Problems())
	}

	exec(`UPDATE session_message SET data = '{"time":{"completed":1},"content":[{"type":"text","text":"Limescale."}]}' WHERE id = 'm5'`)
	exec(`INSERT INTO session_v2 VALUES ('ses_b', NULL, 'ses_a', '/new', 'Fork', '2.2.5', 1780000009000, 1780000009000)`)
	exec(addEntry, "copy", "ses_b", "user", 1, `{"text":"\"Why so slow?\""}`)
	a.Import(Provider(), home)
	fork, prompts := a.Sessions["ses_b"], a.Holding("Why so")
	if a.One("Lime").Text != "Limescale." || fork.Parent != "ses_a" || fork.Relation != record.Fork || a.Original(prompts[1]) {
		t.Error(a.Listing("opencode"))
	}
}

func TestAnUpgradeDoublesNothing(t *testing.T) {
	home := t.TempDir()
	exec := providertest.LiveDatabase(t, home, dataFolder+"opencode.db", `
		CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, version, time_created, time_updated);
		CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
		CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_updated, data);
		INSERT INTO session VALUES ('ses_a', NULL, '/new', 'Old title', '1.19.5', 1780000000000, 1780000000000);
		INSERT INTO message VALUES ('m1', 'ses_a', 1780000000001, '{"role":"user"}');
		INSERT INTO part VALUES ('p1', 'm1', 'ses_a', 1780000000001, '{"type":"text","text":"before the upgrade"}')`)
	following := providertest.New(t).Import(Provider(), home)
	exec(version2Schema)
	exec(addEntry, "m1", "ses_a", "user", 1, `{"text":"before the upgrade"}`)
	exec(addEntry, "m2", "ses_a", "user", 2, `{"text":"a moment after it"}`)
	for _, a := range []*providertest.Archive{following.Import(Provider(), home), providertest.New(t).Import(Provider(), home)} {
		if len(a.Events) != 2 || len(a.Holding("after it")) != 1 || a.Sessions["ses_a"].Title != "Kettle" {
			t.Error(a.Listing("opencode"))
		}
	}
}

func TestAnExportOfVersion2(t *testing.T) {
	a := providertest.Load(t, Provider(), map[string]string{"opencode-export/ses_a.json": `{
		"info":{"id":"ses_a","location":{"directory":"/w"}},
		"messages":[{"id":"m1","type":"user","text":"Why so slow?","time":{"created":1780000000000}}]}`})
	if e := a.One("Why so slow?"); e.Cwd != "/w" || e.Role != record.User {
		t.Error(a.Listing("opencode"))
	}
}
