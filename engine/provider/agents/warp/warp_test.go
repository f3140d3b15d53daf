package warp

import (
	"testing"

	"ctx/engine/provider/providertest"
)

func TestWarpGolden(t *testing.T) {
	field := providertest.ProtoField
	message := func(id, body string) string { return field(5, field(1, id), body) }
	root := field(2, "Descale") + message("m1", field(2, field(1, "Fix the kettle"))) +
		message("m2", field(4, field(1, "c1"), field(2, field(1, "descale")))) +
		message("m3", field(5, field(1, "c1"), field(2, field(5, field(1, "no vinegar"), "\x10\x02")))) +
		message("m4", field(4, field(1, "c2"), field(6, field(2, field(1, "a.go"), field(2, "x"), field(3, "y")), field(3, field(1, "b.go"), field(2, "z"))))) +
		message("m5", field(5, field(1, "c2"), field(6, field(1)))) +
		message("m6", field(4, field(1, "c3"), field(12, field(1, "shop"), field(2, field(1, field(1, "item"), field(2, field(3, "vinegar"))))))) +
		message("m7", field(5, field(1, "c3"), field(16, field(1, field(1, field(1, field(1, "sold out")))))))
	child := field(3, field(1, "root")) + message("m8", field(15, field(1, "Try lemons."))) + "\x2a\x7fcut off"
	home := t.TempDir()
	exec := providertest.LiveDatabase(t, home, ".local/state/warp-terminal/warp.sqlite", `
		CREATE TABLE agent_conversations (conversation_id TEXT UNIQUE, conversation_data, last_modified_at);
		CREATE TABLE agent_tasks (conversation_id TEXT, task_id TEXT UNIQUE, task, last_modified_at)`)
	exec(`INSERT INTO agent_conversations VALUES ('s', '{"server_conversation_token":"hush"}', '2026-06-01 10:00:00')`)
	exec(`INSERT INTO agent_tasks VALUES ('s', 'root', ?, ''), ('s', 'child', ?, '')`, []byte(root), []byte(child))
	a := providertest.New(t).Import(Provider(), home)
	providertest.Golden(t, "warp", a)
	if a.Problems()["damaged task"] != 1 {
		t.Error(a.Problems())
	}
}
