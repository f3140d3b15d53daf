package render

import (
	"github.com/dustin/go-humanize"

	"ctx/engine"
)

// Daemon prints what the daemon is doing, and why.
func (p *Printer) Daemon(d engine.DaemonStatus) {
	if !d.Running {
		p.Linef("daemon: not running")
		return
	}
	p.Linef("daemon: running (pid %d, version %s, started %s)", d.PID, OneLine(d.Version), humanize.Time(d.StartedAt))
	for _, w := range d.Work {
		p.Linef("  %s (%s), begun %s", w.Doing, w.Why, humanize.Time(w.Since))
	}
	if len(d.Work) == 0 {
		p.Linef("  idle, waiting for new history")
	}
	if d.Polled != "" {
		p.Printf(Dim, "  polls for changes: %s\n", OneLine(d.Polled))
	}
	for _, problem := range d.Problems {
		p.Printf(Alert, "  %s failed: %s; `ctx doctor` says more\n", problem.Doing, OneLine(problem.Cause))
	}
}

// DaemonStopped prints the end of a daemon, or that there was none if pid is 0.
func (p *Printer) DaemonStopped(pid int, restarts bool) {
	if pid == 0 {
		p.Linef("No daemon is running.")
		return
	}
	p.Linef("Stopped the daemon (pid %d).", pid)
	if restarts {
		p.Printf(Dim, "The next search or import starts it again; `ctx index mode manual` keeps it off.\n")
	}
}
