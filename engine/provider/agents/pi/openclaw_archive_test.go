package pi

import (
	"testing"

	"ctx/engine/provider/providertest"
)

func TestOpenClawsArchives(t *testing.T) {
	for _, name := range []string{
		"sessions/s.jsonl.reset.2026-09-02T10-00-00.000Z",
		"sessions/s.jsonl.deleted.2026-09-02T10-00-00.000Z.c0ffee",
		"session-sqlite-import-archive/archive-tier.s.jsonl.imported-1788343200000",
	} {
		a := providertest.Load(t, OpenClaw(), map[string]string{".openclaw/agents/main/" + name: `{"type":"session","version":3,"id":"s","cwd":"/w"}
{"type":"message","id":"1","message":{"role":"user","content":"Why so slow?"}}
`})
		if len(a.Events) != 1 || a.Events[0].Native != "s" {
			t.Errorf("%s gave %s", name, a.Listing("openclaw"))
		}
	}
}
