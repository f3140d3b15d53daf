package ingest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ctx/engine/enginetest"
	"ctx/engine/provider/providertest"
)

func TestHistoryThatNoReaderTakesIsNamed(t *testing.T) {
	const strange = `{"payload":{"kind":"UserTurn","body":"Mirror the herringbone draft"}}
{"payload":{"kind":"AssistantTurn","parts":[{"text":"It is mirrored at shaft five."}]}}
`
	h := enginetest.New(t)
	h.Transcript("s").User("Why is the kettle slow?").Assistant("It is full of limescale.")
	for name, content := range map[string]string{
		".claude/threads/new.ndjson":      strange,
		".claude/threads/old.ndjson":      strange,
		".claude/plugins/x/fixture.jsonl": strange,
		"projects/app/data.jsonl":         strange,
		".claude/history.jsonl":           `{"type":"user","text":"only prompts"}`,
		".claude/checkpoint.json":         `[{"role":"user","content":"Why is the kettle slow?"},{"role":"model","content":"It is full of limescale."}]`,
	} {
		providertest.Write(t, h.Dir, name, content)
	}
	longAgo := time.Now().AddDate(0, -3, 0)
	h.Check(os.Chtimes(filepath.Join(h.Dir, ".claude/threads/old.ndjson"), longAgo, longAgo))
	providertest.LiveDatabase(t, h.Dir, ".local/share/opencode/opencode.db", `
		CREATE TABLE session_v2 (id, time_updated);
		CREATE TABLE session_message (id, session_id, type, seq, time_created, time_updated, data);
		CREATE TABLE "message ""v3" (role, data);
		INSERT INTO "message ""v3" VALUES ('user', '{"text":"Chart the varroa counts"}'), ('assistant', 'I added a chart.')`)
	h.Refresh()

	status, err := h.Status(t.Context())
	h.Check(err)
	var named []string
	for _, source := range status.Refresh.Troubled {
		named = append(named, source.Provider+" "+filepath.Base(source.Path))
	}
	if want := []string{"claude new.ndjson", "opencode opencode.db"}; !slices.Equal(named, want) {
		t.Errorf("the status names %q, want %q", named, want)
	}
	diagnosis, err := h.Doctor(t.Context(), false)
	h.Check(err)
	if text := fmt.Sprint(diagnosis); !strings.Contains(text, "new.ndjson") || !strings.Contains(text, "v3") {
		t.Errorf("the doctor says %s", text)
	}
}
