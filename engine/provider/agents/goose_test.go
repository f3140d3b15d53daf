package agents

import (
	"testing"

	"ctx/engine/provider/providertest"
)

func TestGooseSessionInBothStoresIsOne(t *testing.T) {
	const content = `[{"type":"text","text":"Fix it"},
{"type":"toolRequest","id":"c1","toolCall":{"status":"success","value":{"name":"developer__shell","arguments":{"command":"make"}}}},
{"type":"toolResponse","id":"c1","toolResult":{"status":"success","value":[{"type":"text","text":"built","annotations":{"audience":["assistant"]}},
{"type":"text","text":"built","annotations":{"audience":["user"]}}]}},
{"type":"toolResponse","id":"c2","toolResult":{"status":"error","error":"no such tool"}}]`
	providertest.Golden(t, "goose", loadStore(t, "goose", func(home string, exec func(string, ...any)) {
		exec(`INSERT INTO messages VALUES (1, 's', 'assistant', ?, 1780000000)`, content)
		providertest.Write(t, home, ".local/share/goose/sessions/s.jsonl", `{"working_dir":"/w"}`+"\n"+providertest.OneLine(`{"role":"assistant","created":1780000000,"content":`+content+`}`))
	}))
}
