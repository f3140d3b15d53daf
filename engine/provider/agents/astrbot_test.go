package agents

import (
	"strings"
	"testing"

	"ctx/engine/provider/providertest"
)

func TestAstrbotFollowsARewrittenRow(t *testing.T) {
	home := t.TempDir()
	run := providertest.LiveDatabase(t, home, ".astrbot/data/data_v4.db", `CREATE TABLE conversations (conversation_id TEXT, content TEXT, title TEXT);
		INSERT INTO conversations (rowid, conversation_id, content) VALUES
		(1, 's', '[{"role":"user","content":"Hello."}]'), (100, 'other', '[{"role":"user","content":"Other."}]')`)
	a := providertest.New(t).Import(Named("astrbot"), home)
	run(`UPDATE conversations SET content = '[{"role":"assistant","content":"Later."}]' WHERE rowid = 1; UPDATE conversations SET title = 'Named'`)
	if got := told(a.Import(Named("astrbot"), home)); a.Sent != 3 || !strings.HasSuffix(got, "Later.") || a.Sessions["other"].Title != "Named" {
		t.Errorf("sent %d events:\n%s", a.Sent, got)
	}
}
