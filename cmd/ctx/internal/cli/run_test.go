package cli

import "testing"

func TestEachCommandCanBeMadeAlone(t *testing.T) {
	for _, cmd := range new(app).rootCommand("").Commands() {
		if alone := new(app).rootCommand(cmd.Name()).Commands(); len(alone) != 1 || alone[0].Name() != cmd.Name() {
			t.Errorf("%s gave %d commands", cmd.Name(), len(alone))
		}
	}
}
