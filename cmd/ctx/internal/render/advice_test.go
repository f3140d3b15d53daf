package render

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"testing"

	"ctx/engine"
	"ctx/engine/remedy"
)

func TestEveryRemedyHasWords(t *testing.T) {
	source, err := os.ReadFile("../../../../engine/remedy/remedy.go")
	actions := regexp.MustCompile(`Action = "(\w+)"`).FindAllSubmatch(source, -1)
	if len(actions) == 0 {
		t.Fatal("found no actions", err)
	}
	for _, action := range actions {
		if advice(remedy.Action(action[1]).On("x")) == "" {
			t.Errorf("%s has none", action[1])
		}
	}
}

func TestAFailureEndsWithItsRemedy(t *testing.T) {
	err := remedy.ListLatest.On("event").For(errors.Join(engine.ErrNotFound))
	want := Failure{"not_found", "show: not found; `ctx list events` shows the latest"}
	if got := Explain(fmt.Errorf("show: %w", err), ""); got != want {
		t.Errorf("got %+v", got)
	}
}
