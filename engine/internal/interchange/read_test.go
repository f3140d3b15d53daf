package interchange

import (
	"slices"
	"strings"
	"testing"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

const foreign = `{"record_type":"manifest","schema_version":"ctx-history-jsonl-v1","lineage_contract":"provider_native_v1"}
{"record_type":"source","source_id":"a/b","provider_key":"bot","source_format":"x"}
{"record_type":"session","source_id":"a/b","session_id":"s","native_session_id":"S","cwd":"/p","started_at":"2026-01-01T10:00:00Z"}
{"record_type":"event","source_id":"a/b","session_id":"s","event_index":0,"event_id":"e","role":"user","payload":{"text":"Why is the kettle slow?"}}
{"record_type":"event","source_id":"a/b","session_id":"s","event_index":1,"event_type":"command_started","payload":{"command":"descale","call_id":"t"}}
{"record_type":"event","source_id":"a/b","session_id":"s","event_index":18446744073709551615,"event_type":"command_finished","payload":{"call_id":"t","output":"no vinegar","exit_code":3}}
{"record_type":"file_touch","source_id":"a/b","session_id":"s","touch_index":0,"event_index":1,"path":"kettle.go"}
{"record_type":"session","source_id":"a/b","session_id":"f","parent_session_id":"s","session_relationship":"forked","agent_scope":"subagent"}
{"record_type":"event","source_id":"a/b","session_id":"f","event_index":0,"role":"user","payload":"Inherited.","copied_from":{"ancestor_native_session_id":"S","ancestor_event_id":"e"}}
{"record_type":"event","source_id":"a/b","session_id":"f","event_index":1,"role":"unknown","preview":"Unproven.","copied_from":{"ancestor_native_session_id":"S","ancestor_event_id":"none"}}
{"record_type":"session","source_id":"a/b","session_id":"h"}
{"record_type":"edge","source_id":"a/b","from_session_id":"s","to_session_id":"h","relationship":"delegated"}
`

func read(t *testing.T, content string) *providertest.Archive {
	t.Helper()
	return providertest.New(t).Import(Provider(), providertest.Write(t, t.TempDir(), "history.jsonl", content))
}

func TestForeignHistory(t *testing.T) {
	a := read(t, foreign)
	question, inherited, result := a.One("kettle slow"), a.One("Inherited."), a.One("no vinegar")
	fork, helper := a.Sessions["bot/a%2Fb/f"], a.Sessions["bot/a%2Fb/h"]
	for what, holds := range map[string]bool{
		"there are no problems":          len(a.Problems()) == 0,
		"a copy shares its origin":       inherited.Flags == record.Copied && inherited.Origin == question.Origin,
		"a copy of nothing is no copy":   a.One("Unproven.").Flags == 0,
		"a command has its exit code":    a.One("descale").CallID == result.CallID && result.ExitCode == 3 && result.Status == record.Failed,
		"a file record is a call":        a.One("kettle.go").Type == record.ToolCall,
		"a fork has its parent":          fork.Relation == record.Fork && fork.Parent == question.Native,
		"an edge makes a sub-agent":      helper.Relation == record.Subagent && helper.Parent == question.Native,
		"copies need a lineage contract": read(t, strings.Replace(foreign, lineageContract, "", 1)).One("Inherited.").Flags == 0,
	} {
		if !holds {
			t.Errorf("not so: %s\n%s", what, a.Listing("custom"))
		}
	}
}

func TestRecordsComeInAnyOrder(t *testing.T) {
	lines := strings.SplitAfter(foreign, "\n")
	slices.Reverse(lines)
	a := read(t, strings.Join(lines, ""))
	providertest.Equal(t, a, read(t, foreign))
	at := func(phrase string) int { return slices.IndexFunc(a.Events, a.One(phrase).Same) }
	if !slices.IsSorted([]int{at("kettle slow"), at("descale"), at("no vinegar")}) {
		t.Error(a.Listing("custom"))
	}
}

func TestBadRecordsAreReported(t *testing.T) {
	for _, c := range []struct {
		old, new, cause string
		events          int
	}{
		{"jsonl-v1", "jsonl-v2", "needs a manifest", 0},
		{`"bot"`, `"Bot!"`, "provider_key", 0},
		{`"session_id":"f","event_index":1`, `"session_id":"nobody","event_index":1`, "does not declare", 5},
		{`"event_index":18446744073709551615`, `"event_index":-1`, "no event_index", 5},
		{`"event_index":1,"path"`, `"event_index":7,"path"`, "names no event", 5},
		{`"edge"`, `"corner"`, "unknown record", 6},
	} {
		a, found := read(t, strings.Replace(foreign, c.old, c.new, 1)), false
		for cause := range a.Problems() {
			found = found || strings.Contains(cause, c.cause)
		}
		if !found || len(a.Events) != c.events {
			t.Errorf("with %s: %d events and problems %v", c.new, len(a.Events), a.Problems())
		}
	}
}

func TestValuesAsScriptsWriteThem(t *testing.T) {
	loose := strings.NewReplacer(`"event_index":1,`, `"event_index":1.0,`, `"user"`, `" User"`, `"command_started"`, `"COMMAND_STARTED"`)
	if got, want := read(t, loose.Replace(foreign)).Listing("custom"), read(t, foreign).Listing("custom"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if a := read(t, strings.Replace(foreign, `"event_id":"e"`, `"occurred_at":"01/02/2026"`, 1)); len(a.Problems()) != 1 {
		t.Errorf("an ambiguous date gave the problems %v", a.Problems())
	}
}
