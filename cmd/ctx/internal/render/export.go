package render

import "ctx/engine"

// Exported says what an export holds, and which file it went to, if any.
func (p *Printer) Exported(report engine.ExportReport, file string) {
	for _, c := range report.Corrections {
		p.Linef("%q occurs nowhere, so %q was searched for.", c.From, c.To)
	}
	where := ""
	if file != "" && file != "-" {
		where = " to " + p.typed(file)
	}
	p.Linef("Exported %s with %s%s.", Count(report.Sessions, "session"), Count(report.Events, "event"), where)
	if report.Freshness.Refresh == engine.RefreshOff {
		p.Linef("That is what had been imported; the agents' files were not looked at.")
	}
	if report.Masked {
		p.Linef("Credentials are masked; --reveal gives an exact copy.")
	}
}

// ExportGaps says what history an export lacks, if any.
func (p *Printer) ExportGaps(report engine.ExportReport) {
	if pending := report.Gaps.Pending; len(pending) > 0 {
		why := namingRoot("run `ctx import`, then export again", p.DataRoot)
		if report.Freshness.State == engine.Stale {
			why = "the import failed: " + OneLine(report.Freshness.Reason)
		}
		p.Printf(Alert, "The export is incomplete. It lacks what is new in %s; %s\n", Count(len(pending), "source"), why)
		for _, path := range pending[:min(len(pending), problemsShown)] {
			p.Linef("  %s", OneLine(path))
		}
		if more := len(pending) - problemsShown; more > 0 {
			p.Linef("  and %d more", more)
		}
	}
	if unread := report.Gaps.Unread; len(unread) > 0 {
		p.Printf(Alert, "The export lacks what ctx could not import from %s:\n", Count(len(unread), "source"))
		p.Health(unread)
	}
}

// MarkdownMasked tells whoever reads a page that it is not an exact copy.
func (p *Printer) MarkdownMasked() { p.Linef("*Recognised credentials are masked in this export.*\n") }
