//go:build unix

package cli

import (
	"os"
	"syscall"

	"ctx/engine"
)

// become replaces this process with the agent, which so gets its signals and gives its exit status.
func become(program string, plan engine.ResumePlan) error {
	return syscall.Exec(program, plan.Command, os.Environ())
}
