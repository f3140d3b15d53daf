package render

import "testing"

func TestCleanKeepsWordsApart(t *testing.T) {
	if got := Clean("10%\r20%\r\na.go\x00b.go\a\u202e"); got != "10% 20%\na.go b.go" {
		t.Errorf("%q", got)
	}
}
