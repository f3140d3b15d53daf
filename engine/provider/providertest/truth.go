package providertest

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"ctx/engine/record"
)

// truth is a recording's truth.json, which has sessions, or a sample's
// expect.json, which has phrases.
type truth struct {
	Sessions []struct {
		Native string `json:"provider_session_id"`
		Parent string
		Kind   string
		Says   []phrase
	}
	Phrases []phrase
	Tokens  *record.Tokens
}

type phrase struct{ Role, Phrase string }

func (p phrase) saidIn(e Event) bool {
	switch p.Role {
	case "user":
		return e.Role == record.User && !e.Flags.Has(record.Injected)
	case "assistant":
		return e.Role == record.Assistant && e.Type != record.ToolCall
	case "tool":
		return e.Type == record.ToolCall || e.Type == record.ToolOutput
	}
	return e.Type.String() == p.Role
}

func checkTruth(t *testing.T, a *Archive, path string) {
	if path == "" {
		return
	}
	var want truth
	content, err := os.ReadFile(path)
	if err = cmp.Or(err, json.Unmarshal(content, &want)); err != nil {
		t.Fatal(err)
	}
	if want.Tokens != nil && a.Tokens() != *want.Tokens {
		t.Errorf("the tokens are %+v, want %+v", a.Tokens(), *want.Tokens)
	}
	for _, p := range want.Phrases {
		if !slices.ContainsFunc(a.Holding(p.Phrase), p.saidIn) {
			t.Errorf("no event is %s saying %q", p.Role, p.Phrase)
		}
	}
	for _, s := range want.Sessions {
		got := a.Sessions[s.Native]
		switch {
		case got == nil:
			t.Errorf("no session %s", s.Native)
		case got.Relation == 0 && s.Kind == "fork": // some forks show only in the origins that they share
		case cmp.Or(got.Relation.String(), "main") != s.Kind || got.Parent != s.Parent:
			t.Errorf("session %s is a %q of %q, want a %q of %q", s.Native, got.Relation, got.Parent, s.Kind, s.Parent)
		}
		for _, p := range s.Says {
			if !slices.ContainsFunc(a.Holding(p.Phrase), func(e Event) bool { return p.saidIn(e) && e.Native == s.Native && a.Original(e) }) {
				t.Errorf("session %s has no event of its own that is %s saying %q", s.Native, p.Role, p.Phrase)
			}
			for _, e := range a.Holding(p.Phrase) {
				if p.saidIn(e) && e.Native != s.Native && a.Original(e) && a.Sessions[e.Native].Relation != record.Subagent && s.Kind != "subagent" {
					t.Errorf("session %s passes for the source of %q, which is %s", e.Native, p.Phrase, s.Native)
				}
			}
		}
	}
}

// Original reports whether an event is no copy: it is not flagged as one, and no
// unflagged event of the same origin is earlier, or as early in an earlier session.
func (a *Archive) Original(e Event) bool {
	return !e.Flags.Has(record.Copied) && !slices.ContainsFunc(a.Events, func(other Event) bool {
		return !e.Origin.IsZero() && other.Origin == e.Origin && !other.Flags.Has(record.Copied) &&
			cmp.Or(cmp.Compare(other.Time, e.Time), cmp.Compare(a.Sessions[other.Native].Started, a.Sessions[e.Native].Started)) < 0
	})
}
