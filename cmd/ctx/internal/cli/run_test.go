package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEachCommandCanBeMadeAlone(t *testing.T) {
	for _, cmd := range new(app).rootCommand("").Commands() {
		if alone := new(app).rootCommand(cmd.Name()).Commands(); len(alone) != 1 || alone[0].Name() != cmd.Name() {
			t.Errorf("%s gave %d commands", cmd.Name(), len(alone))
		}
	}
}

func TestEachCommandSaysWhatArgumentsItNeeds(t *testing.T) {
	var check func(*cobra.Command)
	check = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			for count := range 4 {
				err := cmd.ValidateArgs(slices.Repeat([]string{"x"}, count))
				if err != nil && (strings.Contains(err.Error(), "arg(s)") || strings.Contains(err.Error(), "unknown command")) {
					t.Errorf("%s with %d arguments gave cobra's words: %v", cmd.CommandPath(), count, err)
				}
			}
			check(cmd)
		}
	}
	check(new(app).rootCommand(""))
}
