package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ctx/cmd/ctx/internal/render"
)

// The checks here stand in for cobra's, which count a command's arguments and do not say what they are.

// needs accepts one argument for each description, such as "a session's id".
func needs(what ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < len(what) {
			return fmt.Errorf("%s needs %s", cmd.CommandPath(), strings.Join(what, " and "))
		}
		return mayTake(what...)(cmd, args)
	}
}

// mayTake is needs for arguments that can be left out.
func mayTake(what ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) <= len(what) {
			return nil
		}
		return fmt.Errorf("%s takes only %s, but got %s", cmd.CommandPath(), strings.Join(what, " and "), render.Count(len(args), "argument"))
	}
}

// takesNothing accepts no argument. After a command that holds others, one is taken for a mistyped name.
func takesNothing(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case cmd.HasSubCommands():
		return fmt.Errorf("%s takes nothing, or one of: %s", cmd.CommandPath(), subcommandNames(cmd))
	default:
		return fmt.Errorf("%s takes no arguments, but got %q", cmd.CommandPath(), args[0])
	}
}

// onlyChoices accepts the arguments that the command lists as valid.
func onlyChoices(cmd *cobra.Command, args []string) error {
	for _, arg := range args {
		if !slices.Contains(cmd.ValidArgs, arg) {
			return fmt.Errorf("%q is not one of %s", arg, strings.Join(cmd.ValidArgs, ", "))
		}
	}
	return nil
}

func subcommandNames(cmd *cobra.Command) string {
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return strings.Join(names, ", ")
}
