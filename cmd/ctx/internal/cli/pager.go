package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
)

// pager is a writer to $PAGER. The first write starts it, so a command that fails before then opens none.
type pager struct {
	cmd   *exec.Cmd
	input io.WriteCloser
}

func (p *pager) Write(text []byte) (int, error) {
	if p.cmd.Process == nil {
		if err := p.cmd.Start(); err != nil {
			return 0, fmt.Errorf("cannot start $PAGER: %w", err)
		}
		// Ctrl-C is the pager's to handle. Were ctx to end first, the shell and the pager would share the screen.
		// A signal that is ignored, and not caught, would stay so in an agent that ctx starts later.
		signal.Reset(os.Interrupt)
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	n, err := p.input.Write(text)
	if err != nil { // the reader has closed it, which each system reports in its own way
		return n, syscall.EPIPE
	}
	return n, nil
}

// paged runs write on the pager or, if there is none, on stdout.
func (a *app) paged(write func(io.Writer) error) error {
	cmd := pagerCommand(a.staysInPager)
	if cmd == nil {
		return write(a.stdout)
	}
	cmd.Stdout, cmd.Stderr = a.stdout, a.stderr
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	err = write(&pager{cmd, input})
	input.Close()
	_ = cmd.Wait() // how the reader left it is no failure of ours
	return err
}

// pagerCommand returns $PAGER, by default less. It is nil if that is empty or not installed.
func pagerCommand(stays bool) *exec.Cmd {
	line, isSet := os.LookupEnv("PAGER")
	if !isSet {
		line = "less"
	}
	words := strings.Fields(line)
	if len(words) == 0 {
		return nil
	}
	if _, err := exec.LookPath(words[0]); err != nil && !strings.ContainsAny(words[0], `"'$~=`) {
		return nil
	}
	cmd := exec.Command("/bin/sh", "-c", line)
	if runtime.GOOS == "windows" {
		cmd = exec.Command(words[0], words[1:]...)
	}
	// R passes colours. F and X leave a short text on the screen, as if there were no pager.
	options, isSet := os.LookupEnv("LESS")
	if !isSet {
		options = "FX"
	}
	if stays { // these turn F and X off again
		options += " -+F -+X"
	}
	cmd.Env = append(os.Environ(), "LESS=-R "+options)
	return cmd
}
