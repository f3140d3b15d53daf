package provider_test

import (
	"strings"
	"testing"

	"ctx/engine/provider"
	"ctx/engine/record"
)

func TestDeepNestingIsNamed(t *testing.T) {
	nested := func(depth int) string {
		return `{"say":"b","x":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}\n"
	}
	newSource(t, toyLog()).becomes(lines("a")+nested(10_000)+nested(10_001)+lines("c")).
		has("a b c", 3, map[string]uint64{"JSON nested more than 10,000 deep": 1})
}

func TestWhatOneLineGivesIsBounded(t *testing.T) {
	flood := toy(provider.Log(func(_ *struct{}, o *provider.Output, line provider.JSON) {
		for range line.Get("n").Int() {
			o.Event("key", provider.Said(record.Event{}, record.User, record.Message, "a"))
		}
	}), "chats/*.jsonl")
	newSource(t, flood).becomes(`{"n":100002}`+"\n"+`{"n":1}`+"\n").
		has("a", 100_001, map[string]uint64{"a line has more than 100,000 events: the rest were left out": 2})
}

func TestBlankLinesKeepTheirPlace(t *testing.T) {
	start := lines("a") + "\n\n\n\n"
	s := newSource(t, toyLog()).becomes(start + lines("b"))
	s.has("a b", 2, nil)
	if s.One("b").Position != uint64(len(start)) {
		t.Errorf("b is at %d", s.One("b").Position)
	}
}

func TestManyOmissionsAreSummed(t *testing.T) {
	var list []record.Omission
	for range 1000 {
		list = provider.Omit(list, provider.Image, 2)
	}
	var sum uint64
	for _, o := range list {
		sum += o.Bytes
	}
	if len(list) > 100 || sum != 2000 {
		t.Errorf("%d omissions of %d bytes", len(list), sum)
	}
}

func TestALongEventIsCutAndSaysSo(t *testing.T) {
	s := newSource(t, toy(provider.Document(say), "*.json")).becomes(lines("b " + strings.Repeat("€", 11<<20)))
	e := s.One("b ")
	if len(e.Text) != 32<<20 || len(e.Omitted) != 1 || e.Omitted[0].Bytes != 1<<20+2 || len(s.Problems()) != 1 {
		t.Errorf("%d bytes kept, %v left out, problems %v", len(e.Text), e.Omitted, s.Problems())
	}
}

func TestJoinLeavesEarlierResultsAlone(t *testing.T) {
	long := strings.Repeat("a", 5000)
	stem := provider.Join(provider.Join(long, "b"), "c")
	left, right := provider.Join(stem, "left"), provider.Join(stem, "right")
	if stem != long+"\nb\nc" || left != stem+"\nleft" || right != stem+"\nright" {
		t.Errorf("got %q, %q and %q", stem[5000:], left[5000:], right[5000:])
	}
}
