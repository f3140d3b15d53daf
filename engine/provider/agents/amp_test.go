package agents

import (
	"os"
	"testing"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

func TestAmpKeepsWhatARewindTakesOut(t *testing.T) {
	home, a := t.TempDir(), providertest.New(t)
	for _, prompt := range []string{"kettle", "toaster"} {
		path := providertest.Write(t, home, "threads/T-1.json", `{"messages":[{"role":"user","content":"`+prompt+`"}]}`)
		a.Import(Named("amp"), home)
		if os.Remove(path) != nil {
			t.Fatal("cannot remove the thread")
		}
	}
	if a.One("kettle").Role != record.User || a.One("toaster").Native != "T-1" {
		t.Error(a.Listing("amp"))
	}
}
