package render

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"ctx/engine"
)

// problemsShown bounds a list of troubled sources in text. JSON has them all.
const problemsShown = 20

// Status prints the state of a data root.
func (p *Printer) Status(s engine.Status) {
	p.Linef("%s in %s (%s in all, %s of history and keyword index)", holdings(s), OneLine(s.DataRoot), Bytes(s.RootBytes), Bytes(s.Bytes))
	p.Index(s)
	p.originalsCoverage(s)
	p.Daemon(s.Daemon)
	p.Linef("sources: %s", humanize.Comma(int64(s.Refresh.Sources)))
	if s.Refresh.Gone > 0 {
		p.Linef("gone from disk, and kept here: %s", Count(s.Refresh.Gone, "source"))
	}
	p.Health(s.Refresh.Troubled)
}

func holdings(s engine.Status) string {
	text := Count(s.Sessions, "session")
	if s.Notes > 0 {
		text += ", " + Count(s.Notes, "note")
	}
	return text + " and " + Count(s.Events, "event")
}

// Index prints the mode, and how far each derived product has come.
func (p *Printer) Index(s engine.Status) {
	p.Linef("generation %d, published %s; %s mode", s.Generation, humanize.Time(s.PublishedAt), s.Mode)
	for _, c := range s.Derived {
		switch {
		case !c.Enabled:
			p.Linef("%s: off; `ctx setup --semantic` switches it on", c.Name)
		case c.Problem != "":
			p.Printf(Alert, "%s: %s; %s\n", c.Name, c.Problem, p.advice(c.Remedy()))
		case c.Complete():
			p.Linef("%s: %s", c.Name, dotted("complete", c.Detail))
		case s.Daemon.Running:
			p.Linef("%s: %s; the daemon is on it, and `ctx index wait` waits", c.Name, dotted(covered(c), c.Detail))
		default:
			p.Linef("%s: %s; `ctx import --all` finishes it", c.Name, dotted(covered(c), c.Detail))
		}
	}
}

func covered(c engine.Coverage) string {
	return fmt.Sprintf("%d%% (%s of %s)", 100*c.Covered/max(c.Total, 1), humanize.Comma(int64(c.Covered)), Count(c.Total, "record"))
}

// Health prints each troubled source with the cause.
func (p *Printer) Health(sources []engine.SourceHealth) {
	for _, s := range sources[:min(len(sources), problemsShown)] {
		if s.Gone {
			p.Printf(Dim, "  %s: gone\n", OneLine(s.Path))
			continue
		}
		causes := make([]string, len(s.Problems))
		for i, problem := range s.Problems {
			causes[i] = problem.Cause
			if problem.Count > 0 {
				causes[i] += fmt.Sprintf(" (%d×, first at %d)", problem.Count, problem.Position)
			}
		}
		p.Printf(Alert, "  %s\n", OneLine(s.Path+": "+strings.Join(causes, "; ")))
	}
	if more := len(sources) - problemsShown; more > 0 {
		p.Linef("  and %d more; `ctx status --json` lists them", more)
	}
}

// Sources prints what was found of each agent. With all, it also prints where nothing was.
func (p *Printer) Sources(agents []engine.AgentSources, all bool) {
	absent := 0
	for _, a := range agents {
		if !a.Found() && !all {
			absent++
			continue
		}
		p.Printf(Bold, "%s (%s)", a.Name, a.Provider)
		p.Linef(": %s, %s", Count(a.Sessions, "session"), Count(a.Events, "event"))
		for _, root := range a.Roots {
			switch {
			case root.Sources > 0:
				p.Linef("  %s: %s, %s, %d to import", OneLine(root.Path), Count(root.Sources, "source"), Bytes(root.Bytes), root.Pending)
			case all:
				p.Printf(Dim, "  %s: nothing\n", OneLine(root.Path))
			}
		}
		if a.Gone > 0 {
			p.Linef("  gone from disk, and kept here: %s", Count(a.Gone, "source"))
		}
		p.Health(a.Skipped)
	}
	if absent > 0 {
		p.Printf(Dim, "No history of %s; `ctx sources --all` shows where ctx looked.\n", Count(absent, "agent"))
	}
}

// Import prints what an import did, and what the store now holds.
func (p *Printer) Import(report engine.ImportReport, s engine.Status) {
	switch {
	case report.Sources == 0 && s.Events == 0:
		p.NoHistory()
		return
	case report.Read == 0:
		p.Linef("Nothing new in %s.", Count(report.Sources, "source"))
	default:
		p.Linef("Imported %s from %s (%s).", Count(report.Added, "new event"), Count(report.Read, "source"), Bytes(report.Bytes))
	}
	p.Linef("ctx holds %s.", holdings(s))
	if n := s.Refresh.Problems(); n > 0 {
		p.Printf(Alert, "Part of %s could not be read; `ctx status` says why.\n", Count(n, "source"))
	}
}

// NoHistory says that an import found nothing, and what to try.
func (p *Printer) NoHistory() {
	p.Linef("Found no agent history. `ctx sources --all` shows where ctx looked, and `ctx import --path PATH` reads another place.")
}
