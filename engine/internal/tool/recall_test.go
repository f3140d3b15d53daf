package tool

import (
	"strconv"
	"testing"
)

func TestRecalls(t *testing.T) {
	for script, want := range map[string]Recall{
		"ctx search foo": WholeRecall,
		"cd /a && ~/bin/ctx --data-root d show event 1 | head": WholeRecall,
		"timeout 5 ctx recap":                                WholeRecall,
		"x=$(A=1 ctx list sessions)":                         WholeRecall,
		"ctx search a --json | jq . | head; echo; ctx recap": WholeRecall,
		"ctx search flaky; go test ./...":                    SomeRecall,
		"ctx list sessions | head && cat report.txt":         SomeRecall,
		"make | tail; ctx recap":                             SomeRecall,
		"ctx locate session 1 | xargs cat":                   SomeRecall,
		"ctx status":                                         NoRecall,
		`grep "ctx search" README.md`:                        NoRecall,
		"cat >a <<EOF\nctx search x\nEOF":                    NoRecall,
		"echo ctx search":                                    NoRecall,
		"kubectx list":                                       NoRecall,
	} {
		if got := Recalls("Bash", `{"command":`+strconv.Quote(script)+`}`); got != want {
			t.Errorf("%q: got %v, want %v", script, got, want)
		}
	}
	for name, want := range map[string]bool{
		"mcp__ctx__search": true, "ctx__show_event": true, "ctx_search": true, "mcp__ctx__ctx_search": true, "user-ctx-recap": true,
		"ctx_index": false, "mcp__kubectx__list": false, "Edit": false, "mcp__context-mode__ctx_search": false,
		"mcp__lean-ctx__search": false, "mcp__ctx-docs__search": false, "mcp__ctx__list_files": false,
	} {
		if got := Recalls(name, `{"new_string":"ctx search"}`); (got == WholeRecall) != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWithoutRecalls(t *testing.T) {
	if got := WithoutRecalls("Bash", `{"command":"ctx search flaky; go test && ctx recap"}`); got != "; go test && \n" {
		t.Errorf("got %q", got)
	}
}

func TestOwnOutputLeavesOtherProgramsAlone(t *testing.T) {
	const others = "1. first step\n   indented\n0123456789ab Fix the parser\n{\n  \"id\": 1\n}\n#3 DONE 0.1s\n# Title\n\nNo results found\n"
	if spans := OwnOutput(others); spans != nil {
		t.Errorf("took %v", spans)
	}
	const pretty = "{\n  \"ctx_event_id\": \"0123456789ab0123\",\n  \"snippet\": \"quokka\"\n}\n"
	if got := ReplaceSpans(others+pretty+others, OwnOutput(others+pretty+others), "*"); got != others+"*"+others {
		t.Errorf("got %q", got)
	}
}
