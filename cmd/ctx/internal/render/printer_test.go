package render

import (
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/record"
)

func TestCleanKeepsWordsApart(t *testing.T) {
	if got := Clean("10%\r20%\r\na.go\x00b.go\a\u202e"); got != "10% 20%\na.go b.go" {
		t.Errorf("%q", got)
	}
}

func TestACommandIsPrintedOnce(t *testing.T) {
	var p Printer
	p.Events([]engine.Event{{Type: record.ToolCall, Call: "$ git log", Text: "git log\nList the commits"}})
	if got := p.String(); strings.Count(got, "git log") != 1 || !strings.Contains(got, "List the commits") {
		t.Error(got)
	}
}
