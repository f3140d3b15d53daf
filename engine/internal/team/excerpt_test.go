package team

import (
	"testing"

	"ctx/engine/record"
)

func TestAnExcerptTakesNoEventFromAnotherPerson(t *testing.T) {
	id := record.SessionID("claude", "one")
	event := func(person, text string) *document {
		return &document{Kind: kindEvent, Person: person, Session: id, Event: record.NewID(text), Type: record.Message, Text: text}
	}
	found := assemble([]*document{
		{Kind: kindSession, Person: "ada", Session: id, Provider: "claude", Native: "one", Events: 1}, event("ada", "hers"), event("bo", "slipped in"),
	}, asItIs)
	if len(found.Records) != 2 || found.Records[1].Body.(*record.Event).Text != "hers" {
		t.Errorf("%+v", found.Records)
	}
}

func TestWhatCtxCouldNotHaveWrittenIsUnsound(t *testing.T) {
	for _, d := range []document{
		{Kind: kindEvent, Type: record.Note},
		{Kind: kindSession, Events: 1, Provider: "claude", Native: "one", Session: record.SessionID("claude", "two")},
		{Kind: kindSession, Events: 1, Provider: "a\nb", Session: record.SessionID("a\nb", "")},
		{Kind: kindWithdrawn},
	} {
		if d.isSound() {
			t.Errorf("%+v passes", d)
		}
	}
}
