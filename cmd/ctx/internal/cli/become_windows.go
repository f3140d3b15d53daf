package cli

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"

	"ctx/engine"
)

// become runs the agent and exits with its status, since Windows cannot replace a process.
func become(program string, plan engine.ResumePlan) error {
	// Windows runs a batch file through its shell, which would read the brief as commands.
	if kind := strings.ToLower(filepath.Ext(program)); plan.Way == engine.Briefed && (kind == ".cmd" || kind == ".bat") {
		return errors.New("it is a batch file, which cannot be given a brief safely; --json prints the brief, to paste")
	}
	cmd := exec.Command(program, plan.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	// Ctrl-C is the agent's to handle.
	signal.Reset(os.Interrupt)
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	err := cmd.Run()
	if cmd.ProcessState != nil {
		os.Exit(cmd.ProcessState.ExitCode())
	}
	return err
}
