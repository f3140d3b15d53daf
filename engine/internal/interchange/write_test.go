package interchange

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ctx/engine/provider"
	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

type restorer struct {
	*providertest.Archive
	session record.Session
	id      record.ID
	event   record.Event
}

func (r *restorer) Restore(s *record.Session, id record.ID, e *record.Event) {
	r.session = *s
	if e != nil {
		r.id, r.event = id, *e
		r.event.Position = 0
	}
}

// requireFilled fails for a field that was added to a record but not to its export.
func requireFilled(t *testing.T, value reflect.Value, derived ...string) {
	t.Helper()
	for field, content := range value.Fields() {
		if content.IsZero() && !slices.Contains(derived, field.Name) {
			t.Errorf("%s.%s is not covered", value.Type(), field.Name)
		}
	}
}

func TestExportKeepsEveryField(t *testing.T) {
	session := record.Session{
		Provider: "pi", Native: "s", Parent: "p", Relation: record.Fork, Title: "Kettle", Cwd: "/p", Branch: "main", Remote: "r", Commit: "c",
		Model: "m", Version: "1", Path: "/p/a", Started: 1767261600123, Labels: record.JoinLabels([]record.Label{{Name: "docs", File: "a"}}),
		Aliases: record.Aliases("").With(record.Name{Provider: "pi", Native: "earlier"}),
		Resumes: record.NewID("resumed"), ResumedAt: 1767261600000,
		Host: "laptop", Places: record.JoinPlaces([]record.Place{{
			Folder: "/p/q", Checkout: "/p", Main: "/m", Mark: 1<<63 + 1, Remote: "r", Also: "a", Upstream: "u", Commits: "c", Flags: record.InRepository,
		}}),
	}
	id, event := record.NewID("id"), record.Event{
		Model: "m", Tokens: record.Tokens{Input: 1, Output: 2, CacheRead: 3, CacheWrite: 4}, Abandons: record.NewID("first"),
		Origin: record.NewID("origin"), Time: 1767261601001, Role: record.Assistant, Type: record.Reasoning, Flags: record.Copied | record.ByUser,
		Text: "<a>\x00\x1b\u009b\u2028 \"é\"\n", Cwd: "/q", Branch: "b", Tool: "t", CallID: "1", Arguments: `{ "a": 1.0 }`, Result: "{}",
		Status: record.Failed, ExitCode: -1, Omitted: []record.Omission{{What: "image", Bytes: 3}}, Heading: "h", Line: 2, Defines: "f", WorkedIn: "/q/r",
	}
	requireFilled(t, reflect.ValueOf(session), "Request", "Updated", "Events", "Source", "Ends", "Edition", "Outline", "Stamp", "Digest", "Machine", "Cut", "Joined", "Mixed")
	requireFilled(t, reflect.ValueOf(event), "Session", "Sequence", "Source", "Position", "Written", "Reach", "Via")

	var file strings.Builder
	w := NewWriter(&file, strings.Clone, false)
	if err := cmp.Or(w.Session(&session), w.Event(id, &event), w.Flush()); err != nil {
		t.Fatal(err)
	}
	if strings.ContainsAny(file.String(), "\x1b\u009b") {
		t.Error("the export could steer a terminal")
	}
	sources, _ := Provider().Find(providertest.Write(t, t.TempDir(), "export.jsonl", file.String()))
	got := restorer{Archive: providertest.New(t)}
	if _, err := provider.Read(t.Context(), sources[0], record.Cursor{}, &got); err != nil {
		t.Fatal(err)
	}
	if got.session != session || got.id != id || !reflect.DeepEqual(got.event, event) {
		t.Errorf("got\n%+v\n%+v\nfrom\n%s", got.session, got.event, &file)
	}
}
