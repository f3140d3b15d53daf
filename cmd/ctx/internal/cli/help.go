package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// plainSwitches keeps "[=true|false]" from following each flag in help, but for those that are on by default.
func plainSwitches(root *cobra.Command) {
	usage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if f.DefValue == "false" {
				f.Value = struct{ pflag.Value }{f.Value} // hides the method by which pflag tells
			}
		})
		return usage(cmd)
	})
}

// groupCommands puts the commands under headings in help. Cobra lists any other as additional.
func groupCommands(root *cobra.Command) {
	for _, group := range []struct{ title, names string }{
		{"Start:", "setup demo integrations"},
		{"Find and read:", "search grep pick show list recap web"},
		{"Follow up:", "blame changes recover resume locate export"},
		{"Add and organise:", "import notes projects sync team"},
		{"Keep safe:", "db secrets forget"},
		{"Check and maintain:", "status sources stats doctor index daemon"},
		{"For agents:", "mcp hook"},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range root.Commands() {
			if slices.Contains(strings.Fields(group.names), cmd.Name()) {
				cmd.GroupID = group.title
			}
		}
	}
}
