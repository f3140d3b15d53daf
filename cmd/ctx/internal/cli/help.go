package cli

import (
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
