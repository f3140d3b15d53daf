package order

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func byKey(a, b Slot) int { return cmp.Compare(a.Key, b.Key) }

func drawEvents(t *rapid.T) (events []Slot) {
	for i, time := range rapid.SliceOf(rapid.Int64Range(1, 5)).Draw(t, "times") {
		events = append(events, Slot{uint64(i + 1), uint64(i+1) * 0x9e3779b97f4a7c15, time})
	}
	return events
}

func drawPart(t *rapid.T, events []Slot) []Slot {
	return slices.DeleteFunc(slices.Clone(events), func(Slot) bool { return rapid.Bool().Draw(t, "lacks") })
}

func TestMergingKeepsBothOrdersWhicheverLeads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := drawEvents(t)
		a, b := drawPart(t, events), drawPart(t, events)
		joined := Merge(a, b, byKey)
		if !slices.Equal(sharedWith(joined, a), a) || !slices.Equal(sharedWith(joined, b), b) {
			t.Fatalf("%v and %v gave %v", a, b, joined)
		}
		if swapped := Merge(b, a, byKey); !slices.Equal(joined, swapped) {
			t.Fatalf("%v, but swapped %v", joined, swapped)
		}
	})
}

func TestTheLeadDecidesDisagreementsAndNothingIsLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := drawEvents(t)
		lead := rapid.Permutation(drawPart(t, events)).Draw(t, "lead")
		joined := Merge(lead, events, byKey)
		if !slices.Equal(sharedWith(joined, lead), lead) || len(joined) != len(events) || len(sharedWith(events, joined)) != len(events) {
			t.Fatalf("%v and %v gave %v", lead, events, joined)
		}
	})
}
