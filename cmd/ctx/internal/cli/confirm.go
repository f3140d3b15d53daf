package cli

import (
	"bufio"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/term"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

var errDeclined = errors.New("nothing was changed; answer y at a terminal, or pass --yes")

// confirm says what will happen and, unless yes, asks. Anything but a yes is a no.
func (a *app) confirm(yes bool, answers io.Reader, plan func(*render.Printer)) error {
	if yes {
		a.advise(plan)
		return nil
	}
	if err := a.write(a.stderr, func(p *render.Printer) { plan(p); p.Printf(render.Bold, "Go on? [y/N] ") }); err != nil {
		return err
	}
	answer, _ := bufio.NewReader(io.LimitReader(answers, 100)).ReadString('\n')
	if !isTerminal(a.stderr) || !strings.HasSuffix(answer, "\n") {
		_, _ = io.WriteString(a.stderr, "\n")
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		return errDeclined
	}
	return nil
}

// answersFor is where to read the answer to a merge or a restore. If it erases
// something, only a person may say yes: a script's "y" was not written with that list in view.
func (a *app) answersFor(erases engine.Erasure) io.Reader {
	if f, ok := a.stdin.(*os.File); erases.IsEmpty() || ok && term.IsTerminal(int(f.Fd())) {
		return a.stdin
	}
	return strings.NewReader("")
}

// keyboard is where to read an answer once standard input is spent. It is empty unless a person is watching.
func (a *app) keyboard() io.Reader {
	name := "/dev/tty"
	if runtime.GOOS == "windows" {
		name = "CONIN$"
	}
	if isTerminal(a.stderr) {
		if f, err := os.Open(name); err == nil {
			return f // the process ends soon
		}
	}
	return strings.NewReader("")
}
